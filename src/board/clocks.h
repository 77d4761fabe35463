/* Setting the GPU's clocks so that they are always put back, even after kill -9. */
#ifndef EP_BOARD_CLOCKS_H
#define EP_BOARD_CLOCKS_H

#include "base/hooks.h"
#include "board/clock_record.h"
#include "board/lock.h"
#include "board/thermal.h"

/* All zero until a change is made. */
typedef struct ep_clock_change {
    const ep_devfreq *gpu;
    const ep_thermal *thermal;
    ep_hooks hooks;         /* only used while the change is being made */
    ep_clock_record record; /* what to restore; saved before each write that it undoes */
    ep_path record_path;
    ep_lock record_lock; /* tells other runs that the record's owner is alive */
} ep_clock_change;

bool ep_wants_clocks(const ep_params *params);

/* Checks that the board offers the frequencies in `params`, and that this user may set them. */
ep_status ep_clocks_check(const ep_devfreq *gpu, const ep_params *params, ep_error *error);

/* Call ep_clocks_restore() afterwards, even if this fails. */
ep_status ep_clocks_change(const ep_devfreq *gpu, const ep_thermal *thermal,
                           const ep_params *params, ep_clock_change *change, ep_error *error);

/* On failure, the record stays for the next run. */
ep_status ep_clocks_restore(ep_clock_change *change, ep_error *error);

#endif
