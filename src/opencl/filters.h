/* A plan becomes a filter by getting a tuning, and the program for that tuning's variant. */
#ifndef EP_OPENCL_FILTERS_H
#define EP_OPENCL_FILTERS_H

#include "opencl/state.h"

/* Uses the previous filter's tuning if it suits, else a stored one, else the device's default. */
ep_status ep_cl_filter_prepare(ep_backend *backend, const ep_plan *plan, const ep_filter *previous,
                               const ep_hooks *hooks, ep_filter **prepared, ep_error *error);

/* The same without building or loading anything; NULL if that would be needed. */
ep_filter *ep_cl_filter_if_built(ep_backend *backend, const ep_plan *plan,
                                 const ep_filter *previous);

/* Whether two plans differ only in their levels. */
bool ep_cl_share_a_tuning(const ep_plan *a, const ep_plan *b);

ep_status ep_cl_filter_with_tuning(ep_opencl *self, const ep_plan *plan, const ep_cl_tuning *tuning,
                                   const ep_hooks *hooks, ep_filter **prepared, ep_error *error);

void ep_cl_filter_forget(ep_filter *filter);

#endif
