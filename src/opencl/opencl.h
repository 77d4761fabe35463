/* The OpenCL back end. */
#ifndef EP_OPENCL_OPENCL_H
#define EP_OPENCL_OPENCL_H

#include "opencl/store.h"

enum {
    EP_CL_MAX_QUEUES = 4
};

typedef enum ep_open_mode {
    EP_OPEN_CHECKED,
    /*
     * Kernels are accepted whatever they make of the known frame. This is for `tune`, which checks
     * each candidate itself, and for counting cycles with a driver that executes nothing.
     */
    EP_OPEN_UNCHECKED,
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
    ep_plan plan;
    ep_hooks hooks;
    ep_cl_store store;
    double build_timeout;
    ep_open_mode mode;

    ep_cl_transport transport;
    bool keeps_inputs; /* for benchmarks, which submit a frame again without filling it */
    cl_context context;
    /* Frames take turns on these, so that a discrete GPU uploads, filters and downloads at once. */
    cl_command_queue queues[EP_CL_MAX_QUEUES];
    int queue_count, next_queue;

    ep_cl_tuning tuning;
    bool is_tuned; /* the tuning came from a file */
    ep_cl_program program;
    ep_error no_binary; /* why none served */

    ep_cl_program textbook; /* for benchmarks */
} ep_opencl;

ep_status ep_opencl_open(const ep_cl_device *device, const ep_plan *plan, const ep_params *params,
                         ep_open_mode mode, ep_backend **backend, ep_error *error);

#endif
