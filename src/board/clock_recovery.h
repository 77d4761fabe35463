/* Restoring the clocks from the record of a run that did not. */
#ifndef EP_BOARD_CLOCK_RECOVERY_H
#define EP_BOARD_CLOCK_RECOVERY_H

#include "board/thermal.h"

/* Whatever stands in the way is only a warning. */
void ep_clocks_recover(const ep_devfreq *gpu, const ep_thermal *thermal, const ep_params *params);

#endif
