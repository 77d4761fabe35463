/* Setting the GPU's clocks so that they are always put back, even after kill -9. */
#ifndef EP_BOARD_CLOCKS_H
#define EP_BOARD_CLOCKS_H

#include "board/devfreq.h"

typedef struct ep_clock_change {
    bool is_made;
    ep_clocks original;
    ep_path record_path;
    int record_lock; /* tells other runs that the record's owner is alive */
} ep_clock_change;

bool ep_wants_clocks(const ep_params *params);

/* Restores the clocks of a run that was killed. Whatever stands in the way is only a warning. */
void ep_clocks_recover(const ep_devfreq *gpu, const ep_params *params);

/* Checks that the board offers what `params` ask for, and that this user may set it. */
ep_status ep_clocks_check(const ep_devfreq *gpu, const ep_params *params, ep_error *error);

/* ep_clocks_restore() is due whether or not this succeeds. */
ep_status ep_clocks_change(const ep_devfreq *gpu, const ep_params *params, ep_clock_change *change,
                           ep_error *error);

void ep_clocks_restore(const ep_devfreq *gpu, ep_clock_change *change, const ep_hooks *hooks);

#endif
