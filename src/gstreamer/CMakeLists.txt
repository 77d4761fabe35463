# Not through pkg-config, which would also ask the sysroot for all that GStreamer depends on.
add_library(edgepipe_gstreamer INTERFACE)
foreach(entry gstreamer-1.0:gst/gst.h gstbase-1.0:gst/base/base.h gstvideo-1.0:gst/video/video.h
        gstallocators-1.0:gst/allocators/allocators.h gobject-2.0:glib-object.h glib-2.0:glib.h)
    string(REPLACE ":" ";" entry ${entry})
    list(POP_FRONT entry name header)
    find_path(${name}_INCLUDE_DIR ${header} PATH_SUFFIXES gstreamer-1.0 glib-2.0)
    find_library(${name}_LIBRARY ${name})
    if(NOT ${name}_INCLUDE_DIR OR NOT ${name}_LIBRARY)
        message(STATUS "The GStreamer element is left out: ${name} or its headers are missing")
        return()
    endif()
    target_include_directories(edgepipe_gstreamer SYSTEM INTERFACE ${${name}_INCLUDE_DIR})
    target_link_libraries(edgepipe_gstreamer INTERFACE ${${name}_LIBRARY})
endforeach()
get_filename_component(glib_folder ${glib-2.0_LIBRARY} DIRECTORY)
target_include_directories(edgepipe_gstreamer SYSTEM INTERFACE ${glib_folder}/glib-2.0/include)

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
