/* Which kernels a plan needs, and the order in which they run. */
#ifndef EP_OPENCL_PASSES_H
#define EP_OPENCL_PASSES_H

#include "opencl/launch.h"

enum {
    EP_KERNEL_TO_GREY,
    EP_KERNEL_SUM_COLUMNS,
    EP_KERNEL_FILTER,
    EP_KERNEL_OPERATION, /* its own, after the blur */
    EP_KERNEL_CHANNELS_ACROSS,
    EP_KERNEL_CHANNELS_DOWN,
    EP_KERNEL_COUNT,
};

/* The macro that builds the operation's own kernel; NULL if it has none. */
const char *ep_cl_operation_macro(const ep_plan *plan);

/* For an operation that finishes on the host: how much of the work memory the host needs back. */
size_t ep_cl_result_bytes(const ep_job *job);

void ep_cl_name_kernels(const ep_plan *plan, const ep_cl_variant *variant,
                        ep_cl_kernel kernels[EP_KERNEL_COUNT]);

/* Only the variants for GPUs have that kernel, as no other device imports a dma-buf. */
static inline bool ep_cl_has_to_grey(const ep_cl_variant *variant)
{
    return variant->tile_width == 8;
}

/* What earlier passes leave for later ones; 0 if every plane of this job takes one pass. */
size_t ep_cl_scratch_bytes(const ep_cl_variant *variant, const ep_job *job);

/* Enqueues every pass, for every plane. An operation's own kernel reads what the blur wrote. */
ep_status ep_cl_run_filter(const ep_cl_launch *launch, const ep_job *job, ep_error *error);

#endif
