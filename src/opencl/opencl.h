/* The OpenCL back end. */
#ifndef EP_OPENCL_OPENCL_H
#define EP_OPENCL_OPENCL_H

#include "opencl/state.h"

/* Finds the device that `params` ask for, within the time limit. */
ep_status ep_opencl_find(const ep_params *params, ep_open_mode mode, ep_cl_setup *setup,
                         ep_error *error);

ep_status ep_opencl_open(const ep_cl_setup *setup, const ep_hooks *hooks, ep_backend **backend,
                         ep_error *error);

/* NULL if the back end is another. */
ep_opencl *ep_opencl_of(ep_backend *backend);

/* The lane's queues, which the first call makes. */
ep_status ep_opencl_lane(const ep_opencl *self, ep_lane *lane, ep_cl_lane **queues,
                         ep_error *error);

/* None of its jobs may be under way. */
void ep_opencl_close_lane(ep_backend *backend, ep_lane *lane);

/* How the job's kernels are launched, once its storage has been sent. It records no events. */
ep_cl_launch ep_opencl_launch_of(const ep_opencl *self, const ep_job *job);

#endif
