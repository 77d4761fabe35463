/* The benchmark's baseline, kernels/textbook.cl, which never gives anyone's output. */
#ifndef EP_INSPECT_TEXTBOOK_H
#define EP_INSPECT_TEXTBOOK_H

#include "opencl/opencl.h"

/* Gives a new reference. */
ep_status ep_textbook_program(ep_opencl *self, const ep_plan *plan, const ep_hooks *hooks,
                              ep_cl_shared_program **program, ep_error *error);

/* Leaves the job's result in its storage's scratch. */
ep_status ep_launch_textbook(const ep_opencl *self, const ep_cl_shared_program *program,
                             const ep_job *job, ep_error *error);

#endif
