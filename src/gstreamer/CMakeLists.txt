# Not through pkg-config, which would also ask the sysroot for all that GStreamer depends on.
find_path(GSTREAMER_INCLUDE_DIR gst/video/video.h PATH_SUFFIXES gstreamer-1.0)
find_path(GLIB_INCLUDE_DIR glib.h PATH_SUFFIXES glib-2.0)
find_library(GLIB_LIBRARY glib-2.0)
if(NOT GSTREAMER_INCLUDE_DIR OR NOT GLIB_INCLUDE_DIR OR NOT GLIB_LIBRARY)
    message(STATUS "The GStreamer element is left out: GStreamer's or GLib's headers are missing")
    return()
endif()
get_filename_component(glib_folder ${GLIB_LIBRARY} DIRECTORY)

add_library(edgepipe_gstreamer INTERFACE)
target_include_directories(edgepipe_gstreamer SYSTEM INTERFACE
    ${GSTREAMER_INCLUDE_DIR} ${GLIB_INCLUDE_DIR} ${glib_folder}/glib-2.0/include)
target_link_libraries(edgepipe_gstreamer INTERFACE
    gstreamer-1.0 gstbase-1.0 gstvideo-1.0 gstallocators-1.0 gobject-2.0 glib-2.0)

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
