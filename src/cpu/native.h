/* The native back end: vector code on a team of threads. */
#ifndef EP_CPU_NATIVE_H
#define EP_CPU_NATIVE_H

#include "cpu/rows.h"
#include "filter/backend.h"

ep_status ep_native_open(const ep_plan *plan, const ep_row_kernels *kernels, int threads,
                         ep_backend **backend, ep_error *error);

#endif
