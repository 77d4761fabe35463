/*
 * Timings that the public calls cannot give. These calls are for one thread, with no frame
 * submitted. They take acquired frames from the pool, and leave both images readable.
 */
#ifndef EP_INSPECT_MEASURE_H
#define EP_INSPECT_MEASURE_H

#include "base/error.h"

typedef enum ep_task {
    EP_TASK_FILTER,
    EP_TASK_COPY,     /* of the input to the output, which no filter can beat */
    EP_TASK_TEXTBOOK, /* the baseline, on OpenCL */
} ep_task;

typedef struct ep_stage {
    const char *name;
    double queued, submitted, started, ended; /* seconds since the frame's first command */
} ep_stage;

typedef struct ep_timeline {
    int count;
    ep_stage stages[16]; /* the first, if a frame has more */
} ep_timeline;

/* From now on, a frame's input keeps its pixels when the frame has been to the device. */
void ep_keep_inputs(ep_context *context);

/* Frees the pool's idle frames, so that the next acquire allocates. */
void ep_empty_pool(ep_context *context);

/*
 * Sends the frames to the device, runs a task `launches` times on them in turn, and fetches them.
 * *seconds covers the launches alone, so on OpenCL it leaves out Canny's hysteresis.
 */
ep_status ep_time_resident(ep_context *context, ep_frame *const *frames, int frame_count,
                           ep_task task, int launches, double *seconds, ep_error *error);

/* On a discrete GPU: `count` uploads beside as many downloads, with no kernel between them. */
ep_status ep_time_transfers(ep_context *context, ep_frame *frame, int count, double *seconds,
                            ep_error *error);

/* On OpenCL: takes one frame through the filter alone, and reads its commands' events. */
ep_status ep_time_stages(ep_context *context, ep_frame *frame, ep_timeline *timeline,
                         ep_error *error);

#endif
