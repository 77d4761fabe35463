/*
 * What the pipeline asks of anything that can run a plan. A back end extends each struct here by
 * putting it first in one of its own.
 */
#ifndef EP_FILTER_BACKEND_H
#define EP_FILTER_BACKEND_H

#include "base/hooks.h"
#include "filter/dmabuf.h"
#include "filter/plan.h"
#include "filter/view.h"

#include <stdatomic.h>

typedef struct ep_backend ep_backend;

/* A plan that is ready to run. It never changes, and each frame holds a reference to its own. */
typedef struct ep_filter {
    atomic_int references;
    ep_backend *backend;
    ep_plan plan;
    const char *variant, *kernel_origin, *kernel_reason; /* as in ep_info */
    bool is_tuned;
} ep_filter;

/* The parts of a frame's memory. A job may need any of them, or none. */
typedef enum ep_block {
    EP_BLOCK_INPUT,
    EP_BLOCK_OUTPUT,
    EP_BLOCK_WORK,    /* the operation's */
    EP_BLOCK_SCRATCH, /* the back end's own, which the host never needs */
    EP_BLOCK_PICTURE, /* a pooled input that the host must read; no device needs it, or the next */
    EP_BLOCK_LEVELS,  /* a byte for each value of a deep sample */
    EP_BLOCK_COUNT,
} ep_block;

/* The memory that the pool keeps for one frame. It also tracks the job that is using it. */
typedef struct ep_storage {
    ep_backend *backend;
    size_t capacity[EP_BLOCK_COUNT];
    uint8_t *blocks[EP_BLOCK_COUNT]; /* host addresses, which may change with every job */
    double sharpness;                /* a score's result */
} ep_storage;

/* How a back end gets at a frame's input or output. */
typedef enum ep_route {
    EP_ROUTE_POOLED, /* it lies in the storage */
    EP_ROUTE_COPIED, /* it is the caller's, and has a stand-in in the storage */
    EP_ROUTE_HANDED, /* the same, but the driver copies its rows, straight to or from the device */
    EP_ROUTE_ADDRESS,
    EP_ROUTE_IMPORT, /* the CPU never touches it */
} ep_route;

static inline bool ep_is_in_storage(ep_route route)
{
    return route == EP_ROUTE_POOLED || route == EP_ROUTE_COPIED || route == EP_ROUTE_HANDED;
}

/* What the back ends keep for a context, so that its jobs never wait behind all of another's. */
typedef struct ep_lane {
    uint64_t served; /* by the native team, in pixels */
    void *queues;    /* OpenCL's; NULL until its first job */
} ep_lane;

/* One frame's work. */
typedef struct ep_job {
    ep_lane *lane;
    ep_filter *filter;
    ep_storage *storage;
    ep_image input, output; /* as the back end sees them; no band writes what another reads */
    ep_route input_route, output_route;
    bool keeps_colour; /* otherwise `input` has one plane, which is grey or is to be made so */
    ep_image picture;  /* the whole input, as the host has it */
    const ep_image *callers_input, *callers_output; /* as the caller knows them */
    size_t needs[EP_BLOCK_COUNT];                   /* bytes of the storage */
    bool is_awaited; /* the starting thread calls wait() next, and may do work there */
} ep_job;

/* One thread at a time calls start() for a lane. Otherwise any threads may make calls at once. */
typedef struct ep_backend_calls {
    /* Gives a filter with one reference. It reuses what it can of `previous`, which may be NULL. */
    ep_status (*prepare)(ep_backend *backend, const ep_plan *plan, const ep_filter *previous,
                         const ep_hooks *hooks, ep_filter **filter, ep_error *error);
    void (*forget)(ep_filter *filter);

    /* For the job's input or output, unless it is pooled. */
    ep_route (*route)(const ep_job *job, bool is_output);

    size_t (*scratch_bytes)(const ep_job *job);
    /* How much memory blocks of these sizes take. */
    uint64_t (*cost)(const ep_backend *backend, const size_t sizes[EP_BLOCK_COUNT]);
    ep_status (*create)(ep_backend *backend, const size_t sizes[EP_BLOCK_COUNT],
                        ep_storage **storage, ep_error *error);
    void (*destroy)(ep_storage *storage);

    /* The job must not move or change between these two. Only the second blocks. */
    ep_status (*start)(const ep_job *job, ep_error *error);
    ep_status (*wait)(const ep_job *job, ep_error *error);
    /* What is left after a successful wait, on the thread that gets the frame. */
    void (*complete)(const ep_job *job);

    /*
     * Copies the pooled input of a job that has failed, or never started, to a block like its own.
     * It is NULL where no job can fail.
     */
    ep_status (*salvage)(const ep_job *job, uint8_t *block);

    /* Every filter, lane and storage must be gone. */
    void (*close)(ep_backend *backend);
} ep_backend_calls;

struct ep_backend {
    const ep_backend_calls *calls;
    const char *name, *kind, *type; /* as in ep_info */
};

/* Both ignore NULL. */
ep_filter *ep_filter_retain(ep_filter *filter);
void ep_filter_release(ep_filter *filter);

/* Whether the back end has to make the input grey as it reads it. */
static inline bool ep_job_converts(const ep_job *job)
{
    return !job->keeps_colour && job->input.format != EP_FORMAT_GREY;
}

static inline const ep_backend_calls *ep_calls_of(const ep_job *job)
{
    return job->filter->backend->calls;
}

/* From the filter and the caller's images: the routes, the images, and what the job needs. */
void ep_job_route(ep_job *job);

/* Packs the images that are to lie in the storage, and sets what the job needs but for scratch. */
void ep_job_lay_out(ep_job *job);

/* Points those images at where the storage now is. */
void ep_job_place(ep_job *job);

#endif
