/* Running a task over and over on frames that stay on the device. */
#ifndef EP_INSPECT_RESIDENT_H
#define EP_INSPECT_RESIDENT_H

#include "base/error.h"

typedef enum ep_task {
    EP_TASK_FILTER,
    EP_TASK_COPY,     /* of the input to the output, which no filter can beat */
    EP_TASK_TEXTBOOK, /* the baseline, on OpenCL */
} ep_task;

typedef struct ep_resident_run {
    ep_context *context;
    ep_frame *const *frames;
    int frame_count;
    ep_task task;
    int launches;
} ep_resident_run;

ep_status ep_run_resident(const ep_resident_run *run, double *seconds, ep_error *error);

#endif
