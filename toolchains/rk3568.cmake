# RK3568 and RK3566: four Cortex-A55, with a Mali-G52.
set(EDGEPIPE_BOARD rk3568)
set(BOARD_CPU cortex-a55)
include("${CMAKE_CURRENT_LIST_DIR}/aarch64.cmake")
