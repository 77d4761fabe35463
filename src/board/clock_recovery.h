/* Restoring the clocks that a killed run left changed, from the record that it saved. */
#ifndef EP_BOARD_CLOCK_RECOVERY_H
#define EP_BOARD_CLOCK_RECOVERY_H

#include "board/thermal.h"

/* It never fails: if the clocks cannot be restored, it logs a warning. */
void ep_clocks_recover(const ep_devfreq *gpu, const ep_thermal *thermal, const ep_params *params);

#endif
