/*
 * A context's current filter on each back end, and which of them gets a frame. Under `auto`, native
 * code does every frame that the GPU cannot do at once, so only ep_open() ever waits for the GPU.
 */
#ifndef EP_PIPELINE_SELECTION_H
#define EP_PIPELINE_SELECTION_H

#include "opencl/choice.h"
#include "pipeline/backends.h"

/* One plan, made ready. A named device has only its own filter, and needs none of the rest. */
typedef struct ep_candidates {
    ep_filter *native, *opencl;
    ep_choice choice;
    char obstacle[sizeof((ep_info *)0)->reason]; /* what keeps `opencl` from being made; or "" */
} ep_candidates;

typedef struct ep_selection {
    ep_backends *backends;
    const ep_hooks *hooks;
    atomic_uint ways;
    int threads;

    ep_monitor monitor; /* guards the rest */
    ep_candidates current;
    ep_way latest_way;
    bool was_refused;          /* the latest frame, by the GPU */
    const char *kernel_origin; /* of the first filter on OpenCL, as is the next */
    char kernel_reason[sizeof((ep_error *)0)->message];

    pthread_t builder; /* makes `current.opencl` while frames go on */
    bool has_builder, is_building, is_closing;
    atomic_bool abandons_build;
} ep_selection;

/* `ways` are as in ep_params, and `threads` are native code's. Close it even on failure. */
ep_status ep_selection_open(ep_selection *selection, ep_backends *backends, const ep_hooks *hooks,
                            unsigned ways, int threads, const ep_plan *plan, ep_error *error);

/* Lets a build end, so that it reaches the cache and no compiler is running at exit. */
void ep_selection_close(ep_selection *selection);

ep_status ep_selection_change(ep_selection *selection, const ep_plan *plan, ep_error *error);

/* A new reference to the filter that is to do this input, which must have been checked. */
ep_filter *ep_selection_pick(ep_selection *selection, const ep_image *input);

void ep_selection_note_refusal(ep_selection *selection);

/* Fills in the device, the kernels and the reason. */
void ep_selection_report(ep_selection *selection, ep_info *info);

/* For `inspect/`, on one thread: a named device's filter, and a way to put another in its place. */
ep_filter *ep_selection_only(const ep_selection *selection);
void ep_selection_replace(ep_selection *selection, ep_filter *opencl);

#endif
