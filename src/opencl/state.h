/* What the OpenCL back end keeps about an open device, and about a filter. */
#ifndef EP_OPENCL_STATE_H
#define EP_OPENCL_STATE_H

#include "opencl/program_cache.h"
#include "opencl/store.h"

enum {
    EP_CL_MAX_QUEUES = 4
};

typedef enum ep_open_mode {
    EP_OPEN_CHECKED,
    EP_OPEN_UNCHECKED, /* kernels are accepted whatever they make of the known frame */
} ep_open_mode;

/* All that it takes to open a device, which `auto` may do late or never. */
typedef struct ep_cl_setup {
    ep_cl_device device;
    ep_cl_store store;
    double build_timeout;
    ep_open_mode mode;
    bool keeps_inputs;
} ep_cl_setup;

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

/* Its frames take turns on these, so that a discrete GPU uploads, filters and downloads at once. */
typedef struct ep_cl_lane {
    cl_command_queue queues[EP_CL_MAX_QUEUES];
    int count, next;
} ep_cl_lane;

typedef struct ep_opencl {
    ep_backend base;
    ep_cl_device device;
    ep_cl_store store;
    double build_timeout;
    ep_open_mode mode;

    ep_cl_transport transport;
    bool keeps_inputs; /* so that a frame can be salvaged, or a benchmark submit it again */
    cl_context context;
    cl_command_queue idle_queue; /* for making and freeing storage, which no frame holds up there */
    pthread_mutex_t launching;   /* guards the kernels' arguments */

    ep_cl_program_cache programs;
} ep_opencl;

typedef struct ep_cl_filter {
    ep_filter base;
    ep_cl_tuning tuning;
    ep_cl_shared_program *program;
} ep_cl_filter;

#endif
