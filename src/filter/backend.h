/*
 * What the pipeline asks of anything that can run a plan. A back end extends each struct here by
 * putting it first in one of its own.
 */
#ifndef EP_FILTER_BACKEND_H
#define EP_FILTER_BACKEND_H

#include "base/hooks.h"
#include "filter/dmabuf.h"
#include "filter/picture.h"
#include "filter/plan.h"

#include <stdatomic.h>

/* A plan that is ready to run. It never changes, and each frame holds a reference to its own. */
typedef struct ep_filter {
    atomic_int references;
    ep_plan plan;
    const char *variant, *kernel_origin, *kernel_reason; /* as in ep_info */
    bool is_tuned;
} ep_filter;

/* In bytes. Any may be 0. */
typedef struct ep_capacity {
    size_t input, output;
    size_t marks;   /* Canny's bitmaps */
    size_t scratch; /* for the back end's own use */
} ep_capacity;

/* The memory that the pool keeps for one frame. It also tracks the job that is using it. */
typedef struct ep_storage {
    ep_capacity capacity;
    uint8_t *input, *output, *marks; /* host addresses, which may change with every job */
    uint8_t *scratch;                /* NULL if it is on a device */
} ep_storage;

/* One frame's work. */
typedef struct ep_job {
    ep_filter *filter;
    ep_storage *storage;
    ep_picture input, output; /* those that are packed lie in the storage */
    bool is_awaited;          /* the starting thread calls wait() next, and may do work there */
} ep_job;

typedef struct ep_backend ep_backend;

/* How a back end can use one of the caller's pictures. */
typedef enum ep_reach {
    EP_REACH_NONE, /* its job needs a packed picture instead */
    EP_REACH_BY_ADDRESS,
    EP_REACH_BY_IMPORT, /* the CPU never touches it */
} ep_reach;

/* One thread at a time calls start(). The other calls may come from any threads at once. */
typedef struct ep_backend_calls {
    /* Gives a filter with one reference. It reuses what it can of `previous`, which may be NULL. */
    ep_status (*prepare)(ep_backend *backend, const ep_plan *plan, const ep_filter *previous,
                         const ep_hooks *hooks, ep_filter **filter, ep_error *error);
    void (*forget)(ep_backend *backend, ep_filter *filter);

    /* Sets memory->import if the device can use the buffer directly. It may be NULL. */
    void (*import)(ep_backend *backend, ep_memory *memory, const ep_hooks *hooks);
    ep_reach (*reach)(const ep_backend *backend, const ep_plan *plan, const ep_picture *picture,
                      bool is_output);

    /* The storage that a job needs, and how much memory that takes. */
    ep_capacity (*needs)(const ep_job *job);
    uint64_t (*cost)(const ep_backend *backend, ep_capacity capacity);
    ep_status (*create)(ep_backend *backend, ep_capacity capacity, ep_storage **storage,
                        ep_error *error);
    void (*destroy)(ep_backend *backend, ep_storage *storage);

    /* The job must not move or change between these two. Only the second blocks. */
    ep_status (*start)(ep_backend *backend, const ep_job *job, ep_error *error);
    ep_status (*wait)(ep_backend *backend, const ep_job *job, ep_error *error);
    /*
     * What is left after a successful wait, on the thread that gets the frame. `output` is the
     * job's own, or the caller's for which that stands in.
     */
    void (*complete)(const ep_job *job, const ep_picture *output);

    /* Every filter and all storage must be gone. */
    void (*close)(ep_backend *backend);
} ep_backend_calls;

struct ep_backend {
    const ep_backend_calls *calls;
    const char *name, *kind, *type; /* as in ep_info */
    uint64_t memory_bytes;          /* the most that the device can hold */
};

static inline ep_filter *ep_filter_retain(ep_filter *filter)
{
    atomic_fetch_add(&filter->references, 1);
    return filter;
}

/* NULL is ignored. */
static inline void ep_filter_release(ep_backend *backend, ep_filter *filter)
{
    if (filter && atomic_fetch_sub(&filter->references, 1) == 1)
        backend->calls->forget(backend, filter);
}

/* Points the job's packed pictures at where its storage now is. */
static inline void ep_job_place(ep_job *job)
{
    ep_picture_place(&job->input, job->storage->input);
    ep_picture_place(&job->output, job->storage->output);
}

#endif
