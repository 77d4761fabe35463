/* Which kernels a plan needs, and the order in which they run. */
#ifndef EP_OPENCL_PASSES_H
#define EP_OPENCL_PASSES_H

#include "opencl/launch.h"

enum {
    EP_KERNEL_SUM_COLUMNS,
    EP_KERNEL_FILTER,
    EP_KERNEL_OPERATION, /* its own, after the blur */
    EP_KERNEL_CHANNELS_ACROSS,
    EP_KERNEL_CHANNELS_DOWN,
    EP_KERNEL_COUNT,
};

/*
 * A frame's buffers, for what is not imported. Canny leaves the blurred frame in `output`, and its
 * bitmaps in `marks`.
 */
typedef struct ep_cl_buffers {
    cl_mem input, output, marks;
    cl_mem between; /* what a first pass leaves for the second */
} ep_cl_buffers;

/* The macro that builds the operation's own kernel; NULL if it has none. */
const char *ep_cl_operation_macro(const ep_plan *plan);

/* For an operation that finishes on the host: how much of the work memory the host needs back. */
size_t ep_cl_result_bytes(const ep_plan *plan, int width, int height);

void ep_cl_name_kernels(const ep_plan *plan, const ep_cl_variant *variant,
                        ep_cl_kernel kernels[EP_KERNEL_COUNT]);

/* 0 if every plane of this input takes one pass. */
size_t ep_cl_between_bytes(const ep_cl_variant *variant, const ep_picture *input);

/* Enqueues every pass, for every plane. */
ep_status ep_cl_run_filter(const ep_cl_launch *launch, const ep_plan *plan, const ep_picture *input,
                           const ep_picture *output, const ep_cl_buffers *buffers, ep_error *error);

#endif
