/* Frames of any size, bounded in bytes and in number. */
#ifndef EP_PIPELINE_POOL_H
#define EP_PIPELINE_POOL_H

#include "base/wait.h"
#include "filter/backend.h"

#include <sys/queue.h>

typedef enum ep_slot_state {
    EP_SLOT_IDLE,
    EP_SLOT_FILLING,
    EP_SLOT_RUNNING,
    EP_SLOT_DONE,
    EP_SLOT_RECEIVED,
} ep_slot_state;

/* A frame as the library sees it. */
typedef struct ep_slot {
    ep_frame frame; /* first, so that the caller's pointer is the slot's */
    ep_buffer *buffer;
    ep_geometry made_for;
    uint64_t cost, extra_bytes;
    bool is_direct; /* taken by ep_process() */
    ep_slot_state state;
    bool is_lost;
    TAILQ_ENTRY(ep_slot) in_pool, on_device, to_receive;
} ep_slot;

typedef TAILQ_HEAD(ep_slot_list, ep_slot) ep_slot_list;

typedef struct ep_frame_request {
    int width, height;
    uint64_t extra_bytes;
    bool is_direct;
    double timeout;
} ep_frame_request;

typedef struct ep_pool {
    ep_backend *backend;
    ep_hooks hooks;
    uint64_t budget;
    int max_frames;

    pthread_mutex_t freeing; /* held while evicted frames are freed */
    ep_monitor monitor;      /* guards the rest, and is never held in a call to the device */
    ep_slot_list idle, out;  /* idle: most recently used first */
    ep_slot_list evicted;    /* no longer counted, and not yet freed */
    int idle_count, out_count, direct_count;
    uint64_t idle_bytes, out_bytes;
    uint64_t created, peak_bytes;
} ep_pool;

void ep_pool_init(ep_pool *pool, ep_backend *backend, const ep_hooks *hooks, uint64_t budget,
                  int max_frames);

/* Frees every frame, in the pool or out of it. None may be on the device. */
void ep_pool_destroy(ep_pool *pool);

/* Reserves all that a frame needs at once, so that whoever holds one never waits for more. */
ep_status ep_pool_take(ep_pool *pool, const ep_frame_request *request, ep_slot **taken,
                       ep_error *error);

void ep_pool_return(ep_pool *pool, ep_slot *slot);

void ep_pool_free_idle(ep_pool *pool);

#endif
