/* One filter on an OpenCL device and on native code, by each way in. `auto` goes by the result. */
#ifndef EP_CLI_MEASURING_CONTEST_H
#define EP_CLI_MEASURING_CONTEST_H

#include "base/files.h"
#include "cli/measuring/host.h"

#define ALL_WAYS ((1U << EP_WAY_COUNT) - 1)
#define CONTEST_SECONDS 0.5 /* for each way on each device */

typedef struct contest_rules {
    unsigned ways;  /* as bits. Dma-bufs are left out where no heap can be opened */
    int frames;     /* or 0, as for load_of_style() */
    double seconds; /* for each way on each device */
    double rate;    /* frames a second, or 0 for flat out */
} contest_rules;

typedef struct contest {
    timing gpu[EP_WAY_COUNT], native[EP_WAY_COUNT];
    bool gpu_copies_dmabufs; /* so to `auto` they are plain memory */
} contest;

/* If the set's context is native code, that runs alone. `params` has the same filter. */
ep_status contest_hold(frame_set *set, const ep_params *params, const contest_rules *rules,
                       contest *result, ep_error *error);

/* Stores the result for the device and filter of a context on OpenCL. */
ep_status contest_save(ep_context *context, const contest *result, ep_path *saved, ep_error *error);

/* What `auto` will make of it, as a sentence. */
void contest_describe(const contest *result, char *text, size_t size);

/* "the queue", for a sentence. */
const char *way_in_words(ep_way way);

#endif
