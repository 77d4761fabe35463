# The sysroot has too little of GStreamer to link a program, and ThreadSanitizer cannot see GLib's
# locks.
if(NOT TARGET gstedgepipe OR NOT EDGEPIPE_INSTALL OR CMAKE_CROSSCOMPILING
        OR EDGEPIPE_SANITIZE MATCHES thread)
    return()
endif()
find_library(GSTCHECK_LIBRARY gstcheck-1.0 REQUIRED)
find_library(GSTCONTROLLER_LIBRARY gstcontroller-1.0 REQUIRED)

add_library(element_rig STATIC rig.c)
target_link_libraries(element_rig PUBLIC
    test_support edgepipe_gstreamer ${GSTCHECK_LIBRARY} ${GSTCONTROLLER_LIBRARY} ${CMOCKA_LIBRARY})
foreach(name element_frames element_properties element_waits element_imports element_refusals)
    add_executable(${name} ${name}.c)
    target_link_libraries(${name} PRIVATE element_rig)
endforeach()
get_filename_component(libraries ${GSTCHECK_LIBRARY} DIRECTORY)
target_compile_definitions(element_rig INTERFACE SYSTEM_PLUGINS="${libraries}/gstreamer-1.0")
add_executable(element_overhead element_overhead.c)
target_link_libraries(element_overhead PRIVATE
    edgepipe edgepipe_settings edgepipe_gstreamer ${GSTCHECK_LIBRARY})
add_dependencies(element_overhead gstedgepipe)

# Not the prefix that was configured, so the plug-in has to find the library from its own place.
set(prefix ${PROJECT_BINARY_DIR}/installed)
check(element_install ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties(element_install PROPERTIES FIXTURES_SETUP installed)

function(check_element name)
    check(${name} ${ARGN} EDGEPIPE_PREFIX=${prefix}
        GST_PLUGIN_PATH=${prefix}/${EDGEPIPE_PLUGIN_DIR}
        GST_REGISTRY=${CMAKE_CURRENT_BINARY_DIR}/${name}.registry)
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED installed)
endfunction()

# GStreamer's own plug-in scanner cannot load a sanitized plug-in, so these programs do it.
set(alone GST_PLUGIN_SYSTEM_PATH= GST_REGISTRY_FORK=no G_SLICE=always-malloc
    G_DEBUG=fatal-warnings)
# AddressSanitizer must be the first library in the process.
set(preload $<TARGET_FILE:fake_dmabuf>)
if(EDGEPIPE_SANITIZE MATCHES address)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so
        OUTPUT_VARIABLE asan OUTPUT_STRIP_TRAILING_WHITESPACE)
    set(preload ${asan}:${preload})
endif()
check_element(element_frames element_frames ENVIRONMENT ${alone})
check_element(element_properties element_properties ENVIRONMENT ${alone})
check_element(element_refusals element_refusals ENVIRONMENT ${alone})
check_element(element_waits element_waits ENVIRONMENT ${alone} ${on_mali})
check_element(element_imports_cpu element_imports cpu ENVIRONMENT ${alone} LD_PRELOAD=${preload})
check_element(element_imports_mali element_imports gpu ENVIRONMENT ${alone} LD_PRELOAD=${preload}
    ${on_mali})

# gst-launch-1.0 is not built with the sanitizers.
if(NOT EDGEPIPE_SANITIZE)
    foreach(name launch any_frame recipes)
        check_element(${name} /usr/bin/python3 -m pytest -q -rs -p no:cacheprovider
            ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py ENVIRONMENT)
    endforeach()
endif()
