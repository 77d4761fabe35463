# A user's project around edgepipe, with the pixel test, which needs no test framework.
cmake_minimum_required(VERSION 3.16)
project(user C)
add_subdirectory(../.. edgepipe)

add_executable(pixels ../library/pixels.c
    ../support/guarded.c ../support/reference.c ../support/samples.c)
target_include_directories(pixels PRIVATE ..)
target_compile_options(pixels PRIVATE -O3)
target_link_libraries(pixels edgepipe_inspect m)

add_executable(program ../packaging/program.c)
target_link_libraries(program edgepipe::edgepipe)
