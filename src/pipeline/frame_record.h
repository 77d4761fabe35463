/* What the library keeps about a frame, beside the part that the caller sees. */
#ifndef EP_PIPELINE_FRAME_RECORD_H
#define EP_PIPELINE_FRAME_RECORD_H

#include "base/list.h"
#include "filter/backend.h"
#include "pipeline/borrowing.h"

typedef enum ep_frame_stage {
    EP_FRAME_IN_POOL,
    EP_FRAME_ACQUIRED,
    EP_FRAME_SUBMITTED,
    EP_FRAME_RETURNED, /* received, or refused by the device */
} ep_frame_stage;

typedef struct ep_frame_record {
    ep_frame frame;         /* first, so that the caller's pointer is the record's */
    ep_image input, output; /* as the caller knows them */
    ep_loans loans;
    ep_job job;
    bool is_to_be_judged; /* its samples have 16 bits, of which a camera may use few */
    ep_frame_stage stage; /* written by whichever thread has the frame */

    /* The pool's. */
    struct ep_quota *quota;
    uint64_t cost, extra_bytes;
    bool is_direct;  /* taken by ep_process(), which gives it back without the caller's help */
    bool is_rescued; /* its storage is no longer the one that it was charged for */
    EP_LINK_OF(ep_frame_record) in_pool;

    /* The flow's. */
    bool has_ended; /* the back end's wait() has returned */
    bool is_done;   /* and so has that of every earlier frame in its queue */
    bool is_lost;
    EP_LINK_OF(ep_frame_record) on_device, to_receive;
} ep_frame_record;

typedef EP_LIST_OF(ep_frame_record) ep_frame_list;

#endif
