#ifndef EP_PIPELINE_PARAMS_H
#define EP_PIPELINE_PARAMS_H

#include "filter/plan.h"

/* The caller's struct, of any release, with defaults for the fields that it lacks. */
ep_status ep_params_read(const ep_params *given, ep_params *params, ep_error *error);

/* Checks the caller's parameters, and gives them whole with threads and sysfs_root resolved. */
ep_status ep_params_resolve(const ep_params *given, ep_params *params, ep_plan *plan,
                            ep_error *error);

#endif
