/*
 * What `bench`, `tune`, `precompile`, `doctor` and the tests need beyond the public header. It is
 * not installed and may change. Its calls are for one thread, with no frame submitted.
 */
#ifndef EP_PIPELINE_INTERNAL_H
#define EP_PIPELINE_INTERNAL_H

#include "cpu/rows.h"
#include "opencl/profile.h"
#include "opencl/programs.h"

ep_status ep_open_as(const ep_params *given, ep_open_mode mode, ep_context **opened,
                     ep_error *error);

/* NULL on the native back end. */
ep_opencl *ep_context_opencl(ep_context *context);

/* Switches kernels. No frame may be out of the pool. */
ep_status ep_context_tune(ep_context *context, const ep_cl_tuning *tuning, ep_error *error);

/* From now on, a frame's input keeps its pixels when the frame has been to the device. */
void ep_context_keep_inputs(ep_context *context);

/* Frees the pool's idle frames, so that the next acquire allocates. */
void ep_context_empty_pool(ep_context *context);

/*
 * Sends acquired frames to the device, launches a task `launches` times on them in turn and brings
 * them back with both planes readable. *seconds covers the launches alone.
 */
ep_status ep_time_resident(ep_context *context, ep_frame *const *frames, int frame_count,
                           ep_task task, int launches, double *seconds, ep_error *error);

/* These two need OpenCL and an acquired frame; see opencl/profile.h. */
ep_status ep_time_transfers(ep_context *context, ep_frame *frame, int count, double *seconds,
                            ep_error *error);
ep_status ep_time_stages(ep_context *context, ep_frame *frame, ep_cl_timeline *timeline,
                         ep_error *error);

/* What the frame's output should be, from portable C on this thread. `output` has its stride. */
ep_status ep_expected_output(const ep_context *context, const ep_frame *frame, uint8_t *output,
                             ep_error *error);

#endif
