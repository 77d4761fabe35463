add_library(test_support STATIC support/reference.c)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC edgepipe_settings edgepipe_static m)

add_executable(wrong_pixels library/wrong_pixels.c)
target_link_libraries(wrong_pixels PRIVATE test_support)
