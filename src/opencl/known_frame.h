/*
 * A driver may build invalid code and call it a success, as Mesa does for the RK3399. So kernels
 * are only used once they have filtered a small frame to the same bytes as plain C. On PoCL and
 * two EPYC cores that takes 0.4 ms for the default filter, and 0.8 ms for a blur of 63.
 */
#ifndef EP_OPENCL_KNOWN_FRAME_H
#define EP_OPENCL_KNOWN_FRAME_H

#include "opencl/passes.h"

/*
 * Adds a queue and buffers of its own to `launch`. Wrong pixels are EP_ERROR_DEVICE. Kernels that
 * can make grey get the frame in the `packed` format.
 */
ep_status ep_cl_filter_known_frame(const ep_cl_launch *launch, cl_context context, ep_format packed,
                                   bool ignores_pixels, ep_error *error);

#endif
