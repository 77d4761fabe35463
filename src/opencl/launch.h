/* Launching a kernel over a plane. */
#ifndef EP_OPENCL_LAUNCH_H
#define EP_OPENCL_LAUNCH_H

#include "filter/backend.h"
#include "opencl/events.h"
#include "opencl/variants.h"

typedef struct ep_cl_kernel {
    const char *name; /* NULL if the program has no such kernel */
    cl_kernel handle;
    size_t max_group; /* this kernel's own limit, which may be below the device's */
} ep_cl_kernel;

/* What is the same for all of a job's kernels. */
typedef struct ep_cl_launch {
    const ep_cl_device *device;
    cl_command_queue queue;
    const ep_plan *plan;
    const ep_cl_tuning *tuning;
    const ep_cl_kernel *kernels; /* the program's */
    const cl_mem *buffers;       /* for each ep_block */
    ep_cl_events *events;        /* or NULL */
    int work_per_sample;         /* in taps */
} ep_cl_launch;

/* Where a plane lies on the device, in bytes. */
typedef struct ep_cl_rows {
    cl_mem buffer;
    size_t origin, stride;
} ep_cl_rows;

/* One kernel on one plane. */
typedef struct ep_cl_pass {
    const ep_cl_kernel *kernel;
    const ep_view *plane; /* for its size */
    ep_cl_rows from, to;
    size_t columns;    /* work-items across the plane */
    int rows_per_item; /* rows that each of them covers */
    int extra_count;
    cl_int extras[3]; /* its arguments after those that every kernel takes */
} ep_cl_pass;

/* Enqueues the pass in as many strips as keep each launch short. */
ep_status ep_cl_run_pass(const ep_cl_launch *launch, const ep_cl_pass *pass, ep_error *error);

#endif
