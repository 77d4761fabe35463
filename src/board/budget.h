/* Shares out what memory there is: most to frames, and a reserve to threads and the driver. */
#ifndef EP_BOARD_BUDGET_H
#define EP_BOARD_BUDGET_H

#include "edgepipe.h"

/* What the system, this process's cgroups and the device can all spare, less the reserve. */
uint64_t ep_spare_memory(const char *sysfs_root, uint64_t device_bytes);

/* The caller's budget, or else what can be spared, as far as the address space allows. */
uint64_t ep_frame_budget(const ep_params *params, uint64_t device_bytes);

/* As many of the caller's threads as the reserve holds, and at least one. */
int ep_affordable_threads(const ep_params *params);

#endif
