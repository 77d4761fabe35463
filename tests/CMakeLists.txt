find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(test_support STATIC support/guarded.c support/reference.c
    support/samples.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC edgepipe_inspect m)
# It is no part of the product, and with sanitizers it would take most of a pixel test's time.
set_source_files_properties(support/reference.c PROPERTIES COMPILE_OPTIONS "-O3;-fno-sanitize=all")

add_library(test_driver MODULE support/test_driver.c support/test_import.c)
target_link_libraries(test_driver PRIVATE test_support)
add_library(fake_dmabuf MODULE support/fake_dmabuf.c)
target_link_libraries(fake_dmabuf PRIVATE test_support)
add_library(hanging_vendor MODULE support/hanging_vendor.c)

add_executable(edgepipe_rigged support/rigging.c support/fake_dmabuf.c)
target_include_directories(edgepipe_rigged PRIVATE .)
target_link_libraries(edgepipe_rigged PRIVATE edgepipe_command_objects)
foreach(call malloc calloc realloc aligned_alloc strdup pthread_create open64 write flock
        ep_filter_band)
    target_link_options(edgepipe_rigged PRIVATE LINKER:--wrap=${call})
endforeach()

foreach(name pixels row_kernels)
    add_executable(${name} library/${name}.c)
    target_link_libraries(${name} PRIVATE test_support)
endforeach()
foreach(name pool pool_memory lost_device soak stored_formats fork caller_memory live_filter
        kernel_builds sharing waits concurrent_calls canny_marks planes hysteresis saturation
        lock_queue pacing wake_ups fairness team grey_kernel)
    add_executable(${name} library/${name}.c)
    target_link_libraries(${name} PRIVATE test_support ${CMOCKA_LIBRARY})
endforeach()
foreach(name dmabufs dmabuf_syncs dmabuf_reads automatic rescue any_format)
    add_executable(${name} library/${name}.c support/fake_dmabuf.c)
    target_link_libraries(${name} PRIVATE test_support ${CMOCKA_LIBRARY})
endforeach()
target_link_options(dmabuf_reads PRIVATE LINKER:--wrap=memcpy)
target_link_options(waits PRIVATE LINKER:--wrap=clock_gettime)
foreach(call clock_gettime clock_nanosleep ep_thermal_celsius ep_devfreq_read)
    target_link_options(pacing PRIVATE LINKER:--wrap=${call})
endforeach()
foreach(call ep_filter_band pthread_cond_wait pthread_cond_timedwait pthread_cond_signal
        pthread_cond_broadcast)
    target_link_options(wake_ups PRIVATE LINKER:--wrap=${call})
endforeach()
target_link_options(fairness PRIVATE LINKER:--wrap=ep_filter_band)
foreach(call ep_filter_band ep_trace_seams ep_dilate ep_spin_on ep_default_threads
        pthread_cond_wait)
    target_link_options(team PRIVATE LINKER:--wrap=${call})
endforeach()
# This copy calls the test at each of its basic blocks, so that its work is counted and not timed.
target_sources(hysteresis PRIVATE ../src/cpu/hysteresis.c)
set_source_files_properties(../src/cpu/hysteresis.c PROPERTIES
    COMPILE_OPTIONS -fsanitize-coverage=trace-pc)
# For the virtual board.
add_executable(vgem_frames EXCLUDE_FROM_ALL library/dmabufs.c board/vgem.c)
add_executable(camera_frames EXCLUDE_FROM_ALL board/camera_frames.c board/vgem.c)
add_executable(camera_example EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/camera.c)
foreach(name vgem_frames camera_frames camera_example)
    target_link_libraries(${name} PRIVATE test_support ${CMOCKA_LIBRARY})
endforeach()
foreach(name stored_formats kernel_builds)
    target_compile_definitions(${name} PRIVATE FORMATS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/formats")
endforeach()
add_executable(deflate library/deflate.c)
target_link_libraries(deflate PRIVATE test_support edgepipe_image ${CMOCKA_LIBRARY})
add_library(png_files OBJECT support/png_files.c support/guarded.c)
target_include_directories(png_files PRIVATE .)
target_link_libraries(png_files PUBLIC edgepipe_image)
target_link_options(png_files INTERFACE LINKER:--wrap=png_read_row)
foreach(name png_reading png_writing)
    add_executable(${name} library/${name}.c)
    target_link_libraries(${name} PRIVATE png_files test_support ${CMOCKA_LIBRARY})
endforeach()
add_executable(duel command/duel.c ${PROJECT_SOURCE_DIR}/src/cli/bench/duel.c)
target_link_libraries(duel PRIVATE test_support ${CMOCKA_LIBRARY})
add_executable(verdict command/verdict.c ${PROJECT_SOURCE_DIR}/src/cli/bench/verdict.c)
target_link_libraries(verdict PRIVATE test_support ${CMOCKA_LIBRARY})
add_subdirectory(fuzz)

# OpenCL is PoCL alone, so that no test takes a real GPU's lock; caches stay in the build folder.
file(GLOB pocl_icd /etc/OpenCL/vendors/pocl.icd)
file(COPY ${pocl_icd} DESTINATION ${PROJECT_BINARY_DIR}/vendors)
set(environment
    EDGEPIPE_BUILD=${PROJECT_BINARY_DIR}
    EDGEPIPE_SANITIZE=${EDGEPIPE_SANITIZE}
    OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors
    XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/cache
    POCL_CACHE_DIR=${PROJECT_SOURCE_DIR}/build/pocl-cache
    ASAN_OPTIONS=exitcode=99:detect_stack_use_after_return=0:intercept_tls_get_addr=0
    UBSAN_OPTIONS=exitcode=99
    TSAN_OPTIONS=halt_on_error=1:atexit_sleep_ms=0
    LSAN_OPTIONS=print_suppressions=0:suppressions=${CMAKE_CURRENT_SOURCE_DIR}/support/driver-leaks.lsan
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}/support
    PYTHONDONTWRITEBYTECODE=1)

# check(NAME COMMAND... [ENVIRONMENT NAME=VALUE...])
function(check name)
    cmake_parse_arguments(PARSE_ARGV 1 given "" "" ENVIRONMENT)
    add_test(NAME ${name} COMMAND ${given_UNPARSED_ARGUMENTS})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${environment};${given_ENVIRONMENT}" TIMEOUT 600)
endfunction()

set(driver EDGEPIPE_OPENCL_LIBRARY=$<TARGET_FILE:test_driver>)
set(on_cpu TEST_DEVICE=cpu)
set(on_pocl "")
set(on_mali ${driver})
set(on_mesa ${driver} DRIVER_PLATFORMS=panfrost DRIVER_RELEASE=25.0)
set(on_discrete ${driver} DRIVER_PLATFORMS=discrete)

# check_on(PROGRAM DEVICE...) runs it as PROGRAM_DEVICE on each.
function(check_on program)
    foreach(device IN LISTS ARGN)
        check(${program}_${device} ${program} ENVIRONMENT ${on_${device}})
    endforeach()
endfunction()

foreach(program row_kernels hysteresis deflate png_reading png_writing stored_formats pacing duel
        verdict)
    check(${program} ${program})
endforeach()
check(pixels_cpu pixels cpu 120)
check(pixels_pocl pixels opencl 10)
check(pixels_mali pixels gpu 10 ENVIRONMENT ${on_mali} DRIVER_CORES=1)
check(pixels_discrete pixels gpu 10 ENVIRONMENT ${on_discrete})
# They build the same kernels, which only the first has to if they take turns at PoCL's cache.
set_tests_properties(pixels_pocl pixels_mali pixels_discrete PROPERTIES RESOURCE_LOCK pocl_cache)
check_on(saturation cpu)
check_on(pool cpu pocl mali discrete)
check_on(caller_memory cpu pocl mali mesa discrete)
check_on(live_filter cpu mali)
check_on(any_format cpu mali mesa)
check_on(planes cpu mali discrete)
check_on(canny_marks cpu mali discrete)
check_on(dmabufs cpu mali discrete)
check_on(dmabuf_syncs cpu mali)
check_on(kernel_builds mali)
check_on(sharing cpu mali)
check(fairness fairness ENVIRONMENT ${on_mesa})
check_on(waits cpu)
check_on(wake_ups cpu)
check_on(team cpu)
check_on(concurrent_calls cpu mali)
check_on(lost_device mali)
check_on(automatic mali)
check_on(rescue mali mesa)
check_on(fork cpu)
check_on(lock_queue cpu)
# Sanitizers hold on to freed memory, and the rest is not what they can check.
if(NOT EDGEPIPE_SANITIZE)
    check(pool_memory pool_memory)
    check_on(dmabuf_reads cpu)
    check_on(soak cpu mali)
    check(oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/library/oclgrind.sh $<TARGET_FILE:pixels>
        $<TARGET_FILE:grey_kernel>)
    set_tests_properties(oclgrind PROPERTIES SKIP_RETURN_CODE 77)
    set(unsanitized_tests packaging/test_*.py scripts/test_*.py)
endif()

# Debian's OpenCV belongs to /usr/bin/python3, whichever Python is first on the PATH.
file(GLOB python_tests CONFIGURE_DEPENDS command/test_*.py ${unsanitized_tests})
foreach(file IN LISTS python_tests)
    get_filename_component(name ${file} NAME_WE)
    string(REPLACE "test_" "" name ${name})
    check(${name} /usr/bin/python3 -m pytest -q -rs -p no:cacheprovider ${file})
endforeach()
add_subdirectory(gstreamer)
add_subdirectory(python)
