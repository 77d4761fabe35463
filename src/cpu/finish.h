/* The last steps of a job, which run on the host whichever back end did the rest. */
#ifndef EP_CPU_FINISH_H
#define EP_CPU_FINISH_H

#include "cpu/rows.h"
#include "filter/backend.h"

/*
 * Brings the job's result into `output`: its own, or the caller's for which that stands in. The
 * work memory is used up. It runs on one thread, and must be under no mutex.
 */
void ep_finish_on_host(const ep_job *job, const ep_row_kernels *kernels, const ep_image *output);

#endif
