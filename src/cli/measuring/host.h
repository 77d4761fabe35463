/* Measurements through the public calls, from host memory back to host memory. */
#ifndef EP_CLI_MEASURING_HOST_H
#define EP_CLI_MEASURING_HOST_H

#include "cli/measuring/own_frames.h"

#include <jansson.h>

enum {
    MAX_RIVALS = 2
};

typedef enum host_style {
    HOST_QUEUE = EP_WAY_QUEUE,   /* frames are already filled, and all are in flight */
    HOST_PLAIN = EP_WAY_PLAIN,   /* one plain call at a time, on the caller's memory */
    HOST_DMABUF = EP_WAY_DMABUF, /* the same from one dma-buf to another */
    HOST_ONE_POOLED,             /* one at a time, filled by a copy */
    HOST_ONE_FRESH,              /* the same, in a frame that is allocated each time */
} host_style;

typedef struct host_load {
    host_style style;
    int frames;     /* it ends at this many, */
    double seconds; /* or after this long on each device; 0 is no limit */
    double rate;    /* frames a second, whose wall time is then their latency; 0 is flat out */
    int heap;       /* for HOST_DMABUF */
    json_t *rates;  /* or NULL. It gets the rate and the temperature, about once a second */
} host_load;

/*
 * Flat out for `seconds` or, if they are given, for `frames`. Only the queue is then sure to get
 * them all, so that a slow extra cannot make a large number take minutes.
 */
host_load load_of_style(host_style style, int frames, double seconds);

/*
 * Times the set's pictures on each of `count` contexts, of which the first is the set's. They take
 * turns, so that heat and other programs slow them alike. Each turn has other pictures in its
 * buffers than the last, and its final frames are checked.
 */
ep_status time_host(frame_set *set, ep_context *const *contexts, int count, const host_load *load,
                    timing *timings, ep_error *error);

#endif
