/* A context's OpenCL kernels, for `tune` and `precompile`. The calls are for one thread. */
#ifndef EP_INSPECT_TUNING_H
#define EP_INSPECT_TUNING_H

#include "base/files.h"
#include "base/timings.h"

enum {
    EP_MAX_VARIANTS = 4
};

typedef struct ep_tuning {
    const char *variant;
    int rows_per_item;
    int group_width, group_height; /* in work-items */
} ep_tuning;

typedef struct ep_kernel_facts {
    bool has_own_memory; /* so frames are uploaded and downloaded */
    ep_tuning untuned;
    int variant_count;
    const char *variants[EP_MAX_VARIANTS]; /* those that this device may use for this filter */
} ep_kernel_facts;

/*
 * As ep_open(), but kernels are accepted whatever they make of the known frame. This is for `tune`,
 * which checks each candidate itself, and for counting cycles with a driver that executes nothing.
 */
ep_status ep_open_unchecked(const ep_params *params, ep_context **context, ep_error *error);

/* Whether these parameters give a folder in which to cache binaries. */
bool ep_has_kernel_cache(const ep_params *params);

/* The rest needs a context on OpenCL. */
ep_kernel_facts ep_describe_kernels(ep_context *context);

/* The rows to which a frame of this size cuts the tiles of the tuning's variant. */
int ep_tallest_tile(ep_context *context, const ep_tuning *tuning, int width, int height);

/* For frames that are acquired from now on. */
ep_status ep_use_tuning(ep_context *context, const ep_tuning *tuning, ep_error *error);

/* Each saves what is in use, to `folder` or, if that is NULL, to the cache. */
ep_status ep_save_binary(ep_context *context, const char *folder, ep_path *saved, ep_error *error);
ep_status ep_save_tuning(ep_context *context, const char *folder, ep_path *saved, ep_error *error);

/* Saves them in the cache, for the context's device and filter. */
ep_status ep_save_timings(ep_context *context, const ep_timings *timings, ep_path *saved,
                          ep_error *error);

#endif
