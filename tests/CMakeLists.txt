find_library(CMOCKA_LIBRARY cmocka REQUIRED)

add_library(test_support STATIC support/guarded.c support/reference.c
    support/samples.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC edgepipe_inspect m)
# It is no part of the product, and with sanitizers it would take most of a pixel test's time.
set_source_files_properties(support/reference.c PROPERTIES COMPILE_OPTIONS -fno-sanitize=all)

add_library(test_driver MODULE support/test_driver.c support/test_import.c)
target_link_libraries(test_driver PRIVATE test_support)
add_library(fake_dmabuf MODULE support/fake_dmabuf.c)
target_link_libraries(fake_dmabuf PRIVATE test_support)
add_library(hanging_vendor MODULE support/hanging_vendor.c)

add_executable(edgepipe_rigged support/rigging.c support/fake_dmabuf.c)
target_include_directories(edgepipe_rigged PRIVATE .)
target_link_libraries(edgepipe_rigged PRIVATE edgepipe_command_objects)
foreach(call malloc calloc realloc aligned_alloc strdup pthread_create open64 write)
    target_link_options(edgepipe_rigged PRIVATE LINKER:--wrap=${call})
endforeach()

foreach(name wrong_pixels row_overruns)
    add_executable(${name} library/${name}.c)
    target_link_libraries(${name} PRIVATE test_support)
endforeach()
foreach(name scarce_memory stuck_pool lost_device slow_leak unreadable_formats forked_child
        stray_bytes stale_filter needless_builds tangled_contexts endless_waits data_races
        stale_marks stray_planes broken_chains saturated_bytes)
    add_executable(${name} library/${name}.c)
    target_link_libraries(${name} PRIVATE test_support ${CMOCKA_LIBRARY})
endforeach()
foreach(name stray_dmabufs unsynced_dmabufs reread_dmabufs)
    add_executable(${name} library/${name}.c support/fake_dmabuf.c)
    target_link_libraries(${name} PRIVATE test_support ${CMOCKA_LIBRARY})
endforeach()
target_link_options(reread_dmabufs PRIVATE LINKER:--wrap=memcpy)
# For the virtual board.
add_executable(vgem_frames EXCLUDE_FROM_ALL library/stray_dmabufs.c board/vgem.c)
add_executable(camera_frames EXCLUDE_FROM_ALL board/camera_frames.c board/vgem.c)
add_executable(camera_example EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/docs/examples/camera.c)
foreach(name vgem_frames camera_frames camera_example)
    target_link_libraries(${name} PRIVATE test_support ${CMOCKA_LIBRARY})
endforeach()
foreach(name unreadable_formats needless_builds)
    target_compile_definitions(${name} PRIVATE FORMATS_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/formats")
endforeach()
add_executable(bad_deflate library/bad_deflate.c)
target_link_libraries(bad_deflate PRIVATE test_support edgepipe_image ${CMOCKA_LIBRARY})
add_executable(lucky_winners command/lucky_winners.c ${PROJECT_SOURCE_DIR}/src/cli/bench/duel.c)
target_link_libraries(lucky_winners PRIVATE test_support ${CMOCKA_LIBRARY})
add_executable(wrong_verdicts command/wrong_verdicts.c
    ${PROJECT_SOURCE_DIR}/src/cli/bench/verdict.c)
target_link_libraries(wrong_verdicts PRIVATE test_support ${CMOCKA_LIBRARY})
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
check(rows row_overruns)
check(bytes saturated_bytes ENVIRONMENT TEST_DEVICE=cpu)
check(pixels_cpu wrong_pixels cpu 120)
check(pixels_pocl wrong_pixels opencl 7)
check(pixels_mali wrong_pixels gpu 7 ENVIRONMENT ${driver} DRIVER_CORES=1)
check(pixels_discrete wrong_pixels gpu 7 ENVIRONMENT ${driver} DRIVER_PLATFORMS=discrete)
check(pool_cpu stuck_pool ENVIRONMENT TEST_DEVICE=cpu)
check(pool_pocl stuck_pool)
check(pool_mali stuck_pool ENVIRONMENT ${driver})
check(pool_discrete stuck_pool ENVIRONMENT ${driver} DRIVER_PLATFORMS=discrete)
check(own_planes_cpu stray_bytes ENVIRONMENT TEST_DEVICE=cpu)
check(own_planes_pocl stray_bytes)
check(own_planes_mali stray_bytes ENVIRONMENT ${driver})
check(own_planes_discrete stray_bytes ENVIRONMENT ${driver} DRIVER_PLATFORMS=discrete)
check(live_filter_cpu stale_filter ENVIRONMENT TEST_DEVICE=cpu)
check(live_filter_mali stale_filter ENVIRONMENT ${driver})
check(planes_cpu stray_planes ENVIRONMENT TEST_DEVICE=cpu)
check(planes_mali stray_planes ENVIRONMENT ${driver})
check(planes_discrete stray_planes ENVIRONMENT ${driver} DRIVER_PLATFORMS=discrete)
check(marks_cpu stale_marks ENVIRONMENT TEST_DEVICE=cpu)
check(marks_mali stale_marks ENVIRONMENT ${driver})
check(marks_discrete stale_marks ENVIRONMENT ${driver} DRIVER_PLATFORMS=discrete)
check(dmabufs_cpu stray_dmabufs ENVIRONMENT TEST_DEVICE=cpu)
check(dmabufs_mali stray_dmabufs ENVIRONMENT ${driver})
check(dmabufs_discrete stray_dmabufs ENVIRONMENT ${driver} DRIVER_PLATFORMS=discrete)
check(syncs_cpu unsynced_dmabufs ENVIRONMENT TEST_DEVICE=cpu)
check(syncs_mali unsynced_dmabufs ENVIRONMENT ${driver})
check(hysteresis broken_chains)
check(builds needless_builds ENVIRONMENT ${driver})
check(sharing_cpu tangled_contexts ENVIRONMENT TEST_DEVICE=cpu)
check(sharing_mali tangled_contexts ENVIRONMENT ${driver})
check(waits_cpu endless_waits ENVIRONMENT TEST_DEVICE=cpu)
check(races_cpu data_races ENVIRONMENT TEST_DEVICE=cpu)
check(races_mali data_races ENVIRONMENT ${driver})
check(lost_device lost_device ENVIRONMENT ${driver})
check(fork forked_child ENVIRONMENT TEST_DEVICE=cpu)
check(deflate bad_deflate)
check(formats unreadable_formats)
check(duel lucky_winners)
check(verdicts wrong_verdicts)
# Sanitizers hold on to freed memory, and the rest is not what they can check.
if(NOT EDGEPIPE_SANITIZE)
    check(scarce_memory scarce_memory)
    check(rereads reread_dmabufs ENVIRONMENT TEST_DEVICE=cpu)
    check(soak_cpu slow_leak ENVIRONMENT TEST_DEVICE=cpu)
    check(soak_mali slow_leak ENVIRONMENT ${driver})
    check(oclgrind ${CMAKE_CURRENT_SOURCE_DIR}/library/races_and_overruns.sh
        $<TARGET_FILE:wrong_pixels>)
    set_tests_properties(oclgrind PROPERTIES SKIP_RETURN_CODE 77)
    set(packaging_tests packaging/test_*.py)
endif()

# Debian's OpenCV belongs to /usr/bin/python3, whichever Python is first on the PATH.
file(GLOB python_tests CONFIGURE_DEPENDS command/test_*.py scripts/test_*.py ${packaging_tests})
foreach(file IN LISTS python_tests)
    get_filename_component(name ${file} NAME_WE)
    string(REPLACE "test_" "" name ${name})
    check(${name} /usr/bin/python3 -m pytest -q -rs -p no:cacheprovider ${file})
endforeach()
add_subdirectory(gstreamer)
add_subdirectory(python)
