/* The OpenCL back end. */
#ifndef EP_OPENCL_OPENCL_H
#define EP_OPENCL_OPENCL_H

#include "opencl/program_cache.h"
#include "opencl/store.h"

enum {
    EP_CL_MAX_QUEUES = 4
};

typedef enum ep_open_mode {
    EP_OPEN_CHECKED,
    EP_OPEN_UNCHECKED, /* kernels are accepted whatever they make of the known frame */
} ep_open_mode;

/* How a frame's pixels get to the device and back. */
typedef enum ep_cl_transport {
    EP_CL_MAPPED, /* the device shares the host's memory, so nothing is copied */
    EP_CL_PINNED, /* copied from and to host memory that the driver allocated */
    /*
     * Copied from and to plain memory. Mesa reports shared memory, but it answers every map with a
     * new copy on the heap, and frees the last one late. This way there is one, and it is counted.
     */
    EP_CL_HEAP,
} ep_cl_transport;

typedef struct ep_opencl {
    ep_backend base;
    ep_cl_device device;
    ep_cl_store store;
    double build_timeout;
    ep_open_mode mode;

    ep_cl_transport transport;
    bool keeps_inputs; /* for benchmarks, which submit a frame again without filling it */
    cl_context context;
    /* Frames take turns on these, so that a discrete GPU uploads, filters and downloads at once. */
    cl_command_queue queues[EP_CL_MAX_QUEUES];
    int queue_count, next_queue;

    ep_cl_program_cache programs;
} ep_opencl;

typedef struct ep_cl_filter {
    ep_filter base;
    ep_cl_tuning tuning;
    ep_cl_shared_program *program;
} ep_cl_filter;

ep_status ep_opencl_open(const ep_cl_device *device, const ep_params *params, ep_open_mode mode,
                         ep_backend **backend, ep_error *error);

/* NULL if the back end is another. */
ep_opencl *ep_opencl_of(ep_backend *backend);

/* How the job's kernels are launched, once its storage has been sent. It records no events. */
ep_cl_launch ep_opencl_launch_of(const ep_opencl *self, const ep_job *job);

/* Enqueues the job's kernels. `events` may be NULL. */
ep_status ep_opencl_run_filter(const ep_opencl *self, const ep_job *job, ep_cl_events *events,
                               ep_error *error);

#endif
