/* Frames of any size, bounded in bytes for the device and in number for each context. */
#ifndef EP_PIPELINE_POOL_H
#define EP_PIPELINE_POOL_H

#include "base/wait.h"
#include "pipeline/frame_record.h"
#include "pipeline/waiters.h"

/* One context's part in the pool, whose monitor guards it. */
typedef struct ep_quota {
    struct ep_pool *pool;
    int max_frames;
    ep_frame_list out;
    int out_count, direct_count;
} ep_quota;

typedef struct ep_frame_request {
    ep_quota *quota;
    const ep_hooks *hooks;
    const ep_job *job; /* which has no storage yet */
    uint64_t extra_bytes;
    bool is_direct;
    double timeout;
} ep_frame_request;

typedef struct ep_pool {
    uint64_t budget; /* set before the first frame is taken */

    pthread_mutex_t freeing; /* held while evicted frames are freed */
    ep_monitor monitor;      /* guards the rest, and is never held in a call to the device */
    ep_waiters waiters;
    ep_frame_list idle;    /* most recently used first */
    ep_frame_list evicted; /* no longer counted, and not yet freed */
    int64_t max_frames;    /* over all quotas, as are the counts */
    int idle_count, out_count, direct_count;
    uint64_t idle_bytes, out_bytes;
    uint64_t created, peak_bytes;
} ep_pool;

void ep_pool_init(ep_pool *pool);

/* Every quota must have been closed. */
void ep_pool_destroy(ep_pool *pool);

void ep_pool_open_quota(ep_pool *pool, ep_quota *quota, int max_frames);

/* Its frames must have been returned. */
void ep_pool_close_quota(ep_pool *pool, ep_quota *quota);

/* Reserves all that a frame needs at once, so that whoever holds one never waits for more. */
ep_status ep_pool_take(ep_pool *pool, const ep_frame_request *request, ep_frame_record **taken,
                       ep_error *error);

void ep_pool_return(ep_frame_record *record);

void ep_pool_free_idle(ep_pool *pool);

/* Fills in the budget and what has been used of it. */
void ep_pool_report(ep_pool *pool, ep_info *info);

#endif
