# RK3588: four Cortex-A76 and four A55, with a Mali-G610.
set(EDGEPIPE_BOARD rk3588)
set(BOARD_CPU cortex-a76.cortex-a55)
include("${CMAKE_CURRENT_LIST_DIR}/aarch64.cmake")
