cmake_minimum_required(VERSION 3.16)
project(edgepipe_examples C CXX)
find_package(edgepipe 0.3 REQUIRED)

add_executable(one_frame one_frame.c)
target_link_libraries(one_frame edgepipe::edgepipe)

add_executable(pipelined pipelined.c)
target_link_libraries(pipelined edgepipe::edgepipe_static)

find_package(Threads REQUIRED)
add_executable(two_cameras two_cameras.c)
target_link_libraries(two_cameras edgepipe::edgepipe Threads::Threads)

add_executable(live_threshold live_threshold.c)
target_link_libraries(live_threshold edgepipe::edgepipe)

add_executable(find_lines find_lines.c)
target_link_libraries(find_lines edgepipe::edgepipe m)

add_executable(camera camera.c)
target_link_libraries(camera edgepipe::edgepipe)

find_path(OPENCV_HEADERS opencv2/core.hpp PATH_SUFFIXES opencv4 opencv5)
find_library(OPENCV_CORE opencv_core)
if(OPENCV_HEADERS AND OPENCV_CORE)
    add_executable(opencv_mat opencv_mat.cpp)
    target_include_directories(opencv_mat SYSTEM PRIVATE ${OPENCV_HEADERS})
    target_link_libraries(opencv_mat edgepipe::edgepipe ${OPENCV_CORE})
endif()
