/* Measurements through the public calls, from host memory back to host memory. */
#ifndef EP_CLI_BENCH_HOST_H
#define EP_CLI_BENCH_HOST_H

#include "cli/bench/frame_set.h"

#include <jansson.h>

typedef enum host_style {
    HOST_QUEUE_FULL, /* frames are already filled, and all are in flight */
    HOST_ONE_POOLED, /* one at a time, filled by a copy */
    HOST_ONE_FRESH,  /* the same, in a frame that is allocated each time */
    HOST_PLAIN_CALL, /* ep_process() on the caller's own buffers */
} host_style;

/* Stops at `frames` or `seconds`; 0 is no limit. Adds the rate over time to `rates`, if given. */
ep_status time_host(frame_set *set, host_style style, int frames, double seconds, timing *timing,
                    json_t *rates, ep_error *error);

#endif
