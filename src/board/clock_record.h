/*
 * The record (base/record.h) from which a later run restores the clocks of one that was killed. Its
 * owner holds an flock on it. Version 2 has:
 *
 *     boot_id, devfreq      the boot and the GPU for which it holds
 *     governor              to restore; empty if it was not changed
 *     min_freq, max_freq    to restore, in Hz; 0 for one that was not changed
 *     min_unconfirmed,      1 while the run is still checking that this value was the user's.
 *     max_unconfirmed       A replay then makes that check itself
 *     set_freq              the userspace governor's setting, if that was in use; otherwise 0
 *
 * Version 1 has no `unconfirmed` keys, and holds either both limits or neither.
 */
#ifndef EP_BOARD_CLOCK_RECORD_H
#define EP_BOARD_CLOCK_RECORD_H

#include "board/devfreq.h"

#include <stdio.h>

typedef struct ep_clock_record {
    char boot_id[40];
    char devfreq[NAME_MAX + 1]; /* only ever compared with the name found in sysfs */
    ep_clocks clocks;
    bool is_unconfirmed[EP_LIMIT_COUNT]; /* it may be a driver's limit, not the user's */
} ep_clock_record;

ep_path ep_clock_record_path(const ep_params *params);

/* A record for this boot and GPU, with nothing to restore yet. */
ep_clock_record ep_clock_record_of(const ep_devfreq *gpu);

void ep_clock_record_write(FILE *file, const ep_clock_record *record);
ep_status ep_clock_record_parse(const void *bytes, size_t size, ep_clock_record *record,
                                ep_error *error);

#endif
