/* Launching a kernel over a frame. */
#ifndef EP_OPENCL_KERNEL_H
#define EP_OPENCL_KERNEL_H

#include "filter/backend.h"
#include "opencl/events.h"
#include "opencl/variants.h"

typedef struct ep_cl_kernel {
    const char *name;
    cl_kernel handle;
    size_t max_group; /* this kernel's own limit, which may be below the device's */
    bool slides;      /* its work-items cover several rows; it takes that count, and the levels */
} ep_cl_kernel;

typedef struct ep_cl_launch {
    const ep_cl_device *device;
    cl_command_queue queue;
    const ep_cl_tuning *tuning;
    ep_cl_events *events; /* or NULL */
    const ep_plan *plan;
    const ep_view *plane; /* the shape of the input, and of the output */
    int work_per_pixel;   /* in taps */
} ep_cl_launch;

/* Enqueues `columns` work-items across the frame, in as many strips as keep each launch short. */
ep_status ep_cl_run_kernel(const ep_cl_launch *launch, const ep_cl_kernel *kernel, size_t columns,
                           cl_mem from, cl_mem to, ep_error *error);

/* The size of the buffer in which a first pass leaves its sums; 0 if the variant has one pass. */
size_t ep_cl_between_bytes(const ep_cl_variant *variant, const ep_view *plane);

/* Enqueues every pass of the tuning's variant. */
ep_status ep_cl_run_filter(const ep_cl_launch *launch, const ep_cl_kernel *kernels, cl_mem input,
                           cl_mem between, cl_mem output, ep_error *error);

#endif
