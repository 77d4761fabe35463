/* Under `auto`, a frame that the GPU cannot do moves to native code, unseen by its holder. */
#ifndef EP_PIPELINE_RESCUE_H
#define EP_PIPELINE_RESCUE_H

#include "pipeline/backends.h"

/* A new filter like this one, for native code; NULL unless that is to make up for `status`. */
ep_filter *ep_fallback_for(ep_backends *backends, const ep_filter *failed, ep_status status,
                           const ep_hooks *hooks);

/*
 * Gives a submitted frame, which is not on the device, a native job that is yet to be started. If
 * it gives false, the frame is as it was.
 */
bool ep_rescue(ep_backends *backends, ep_frame_record *record, ep_status status,
               const ep_hooks *hooks);

#endif
