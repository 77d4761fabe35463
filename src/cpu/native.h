/* The native back end: vector code on a team of threads. */
#ifndef EP_CPU_NATIVE_H
#define EP_CPU_NATIVE_H

#include "cpu/rows.h"
#include "filter/backend.h"

/* Lowers *threads if the system will not start that many. */
ep_status ep_native_open(int *threads, const char *sysfs_root, ep_backend **backend,
                         ep_error *error);

/* For tests: switches the instruction set while no frame is in flight. */
void ep_native_use(ep_backend *backend, const ep_row_kernels *kernels);

#endif
