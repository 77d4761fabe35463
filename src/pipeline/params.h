#ifndef EP_PIPELINE_PARAMS_H
#define EP_PIPELINE_PARAMS_H

#include "filter/plan.h"

ep_params ep_params_or_defaults(const ep_params *given);

/* Checks the caller's parameters, and gives them whole with threads and sysfs_root resolved. */
ep_status ep_params_resolve(const ep_params *given, ep_params *params, ep_plan *plan,
                            ep_error *error);

#endif
