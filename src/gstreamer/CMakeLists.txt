file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(gstedgepipe MODULE ${sources})
# The shared library, so that the element and the program around it have one list of open devices.
target_link_libraries(gstedgepipe PRIVATE edgepipe edgepipe_settings edgepipe_gstreamer)
# Newer GLib headers would otherwise call functions that a board's older GLib lacks.
target_compile_definitions(gstedgepipe PRIVATE
    GLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_56 GLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_56)
# A folder of its own, as GStreamer loads every library under GST_PLUGIN_PATH.
set_target_properties(gstedgepipe PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/gstreamer-1.0)
