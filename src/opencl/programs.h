/* Getting the filter's kernels ready: from a stored binary if one serves, else from source. */
#ifndef EP_OPENCL_PROGRAMS_H
#define EP_OPENCL_PROGRAMS_H

#include "opencl/opencl.h"

/* Uses the stored tuning result, or the device's default. */
ep_status ep_opencl_load_kernels(ep_opencl *self, ep_error *error);

/* Buffers that were made for another variant cannot be used afterwards. */
ep_status ep_opencl_use_tuning(ep_opencl *self, const ep_cl_tuning *tuning, ep_error *error);

ep_status ep_opencl_load_textbook(ep_opencl *self, ep_error *error);

/* Each saves what is in use, to `folder` or, if that is NULL, to the cache. */
ep_status ep_opencl_save_binary(const ep_opencl *self, const char *folder, ep_path *saved,
                                ep_error *error);
ep_status ep_opencl_save_tuning(const ep_opencl *self, const char *folder, ep_path *saved,
                                ep_error *error);

#endif
