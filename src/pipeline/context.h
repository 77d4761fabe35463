/* A context: one ordered queue of frames, its current filter, and its caller's callbacks. */
#ifndef EP_PIPELINE_CONTEXT_H
#define EP_PIPELINE_CONTEXT_H

#include "pipeline/engine.h"
#include "pipeline/selection.h"

struct ep_context {
    ep_engine *engine;
    ep_hooks hooks;
    ep_quota quota;
    ep_queue queue;
    atomic_uint_fast64_t copied_frames;
    ep_selection selection;
    bool are_stills;
    atomic_bool has_judged_depth;
};

ep_status ep_open_as(const ep_params *given, ep_open_mode mode, ep_context **opened,
                     ep_error *error);

/* Returns a frame to its pool at any stage, provided that it is not on the device. */
void ep_return_frame(ep_frame_record *record);

#endif
