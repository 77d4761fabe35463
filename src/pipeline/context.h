/* A context: one ordered queue of frames, its current filter, and its caller's callbacks. */
#ifndef EP_PIPELINE_CONTEXT_H
#define EP_PIPELINE_CONTEXT_H

#include "pipeline/engine.h"

struct ep_context {
    ep_engine *engine;
    ep_hooks hooks;
    ep_quota quota;
    ep_queue queue;
    atomic_uint_fast64_t copied_frames;
    const char *kernel_origin; /* at open, as is the next */
    char kernel_reason[sizeof((ep_error *)0)->message];

    pthread_mutex_t mutex; /* guards the next */
    ep_filter *filter;
};

ep_status ep_open_as(const ep_params *given, ep_open_mode mode, ep_context **opened,
                     ep_error *error);

/* A new reference to the current filter. */
ep_filter *ep_context_filter(ep_context *context);

/* Takes over the caller's reference. */
void ep_context_replace_filter(ep_context *context, ep_filter *filter);

/* Returns a frame to its pool at any stage, provided that it is not on the device. */
void ep_return_frame(ep_frame_record *record);

#endif
