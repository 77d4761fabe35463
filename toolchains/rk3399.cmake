# RK3399: two Cortex-A72 and four A53, with a Mali-T860.
set(EDGEPIPE_BOARD rk3399)
set(BOARD_CPU cortex-a72.cortex-a53)
include("${CMAKE_CURRENT_LIST_DIR}/aarch64.cmake")
