# Real fuzzers only with clang and -DEDGEPIPE_SANITIZE=fuzzer-no-link,address,undefined.
add_library(fuzz_settings INTERFACE)
target_include_directories(fuzz_settings INTERFACE ..)
target_link_libraries(fuzz_settings INTERFACE edgepipe_settings)
if(NOT EDGEPIPE_SANITIZE MATCHES fuzzer)
    add_library(fuzz_parsers OBJECT parsers.c)
    target_compile_definitions(fuzz_parsers PRIVATE TARGET=PNM)
    target_link_libraries(fuzz_parsers PRIVATE fuzz_settings)
    return()
endif()

set(EDGEPIPE_FUZZ_SEED 1 CACHE STRING "The fuzzers' random seed")
set(EDGEPIPE_FUZZ_EFFORT 1 CACHE STRING "A factor for the number of inputs")
set(formats ${PROJECT_SOURCE_DIR}/tests/formats)
foreach(pair KERNELS:${formats}/kernels-1.bin TUNING:${formats}/tuning-1.tuning
        CLOCKS:${formats}/clocks-1,${formats}/clocks-2
        PNM:${formats}/note-1.pgm Y4M:${CMAKE_CURRENT_SOURCE_DIR}/seed.y4m
        BMP:${CMAKE_CURRENT_SOURCE_DIR}/seed.bmp PNG:${formats}/note-2.png)
    string(REPLACE ":" ";" pair ${pair})
    list(POP_FRONT pair target seed)
    add_executable(fuzz_${target} parsers.c)
    target_compile_definitions(fuzz_${target} PRIVATE TARGET=${target})
    target_link_libraries(fuzz_${target} PRIVATE fuzz_settings png_files)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
    set(runs 100000)
    if(target MATCHES "BMP|PNM")
        set(runs 40000) # an input that decodes costs far more than a header
    elseif(target STREQUAL PNG)
        set(runs 10000) # each is decoded six times
    endif()
    math(EXPR runs "${runs} * ${EDGEPIPE_FUZZ_EFFORT}")
    add_test(NAME fuzz_${target} COMMAND fuzz_${target}
        -seed=${EDGEPIPE_FUZZ_SEED} -runs=${runs} -max_len=1024 -seed_inputs=${seed})
endforeach()
