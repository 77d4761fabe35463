/* Getting a program: one that is built already, else from a stored binary, else from source. */
#ifndef EP_OPENCL_PROGRAMS_H
#define EP_OPENCL_PROGRAMS_H

#include "opencl/state.h"

/* Each gives a new reference. A recipe's options tell it from every other. */
ep_status ep_cl_program_of(ep_opencl *self, const ep_cl_recipe *recipe, const ep_hooks *hooks,
                           ep_cl_shared_program **found, ep_error *error);
ep_status ep_cl_filter_program(ep_opencl *self, const ep_plan *plan, const ep_cl_tuning *tuning,
                               const ep_hooks *hooks, ep_cl_shared_program **program,
                               ep_error *error);

#endif
