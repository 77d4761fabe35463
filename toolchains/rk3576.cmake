# RK3576: four Cortex-A72 and four A53, with a Mali-G52.
set(EDGEPIPE_BOARD rk3576)
set(BOARD_CPU cortex-a72.cortex-a53)
include("${CMAKE_CURRENT_LIST_DIR}/aarch64.cmake")
