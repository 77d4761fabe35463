/*
 * What the pipeline asks of anything that can run a plan. A back end extends each struct here by
 * putting it first in one of its own.
 */
#ifndef EP_FILTER_BACKEND_H
#define EP_FILTER_BACKEND_H

#include "base/hooks.h"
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
} ep_storage;

/* One frame's work. */
typedef struct ep_job {
    ep_filter *filter;
    ep_storage *storage;
    ep_picture input, output; /* those that are packed lie in the storage */
    bool is_awaited;          /* the starting thread calls wait() next, and may do work there */
} ep_job;

typedef struct ep_backend ep_backend;

/* One thread at a time calls start(). The other calls may come from any threads at once. */
typedef struct ep_backend_calls {
    /* Gives a filter with one reference. It reuses what it can of `previous`, which may be NULL. */
    ep_status (*prepare)(ep_backend *backend, const ep_plan *plan, const ep_filter *previous,
                         const ep_hooks *hooks, ep_filter **filter, ep_error *error);
    void (*forget)(ep_backend *backend, ep_filter *filter);

    /* The storage that a job needs, and how much memory that takes. */
    ep_capacity (*needs)(const ep_job *job);
    uint64_t (*cost)(const ep_backend *backend, ep_capacity capacity);
    ep_status (*create)(ep_backend *backend, ep_capacity capacity, ep_storage **storage,
                        ep_error *error);
    void (*destroy)(ep_backend *backend, ep_storage *storage);

    /* The job must not move or change between these two. Only the second blocks. */
    ep_status (*start)(ep_backend *backend, const ep_job *job, ep_error *error);
    ep_status (*wait)(ep_backend *backend, const ep_job *job, ep_error *error);
    /* What is left for the host after a successful wait, on the thread that gets the frame. */
    void (*complete)(const ep_job *job);

    /* Every filter and all storage must be gone. */
    void (*close)(ep_backend *backend);
} ep_backend_calls;

struct ep_backend {
    const ep_backend_calls *calls;
    const char *name, *kind, *type; /* as in ep_info */
    bool reaches_any_memory;        /* otherwise a job's pictures must be packed */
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
