/* Timings that only OpenCL can give, for benchmarks. The buffers must be at home. */
#ifndef EP_OPENCL_PROFILE_H
#define EP_OPENCL_PROFILE_H

#include "opencl/opencl.h"

typedef struct ep_cl_stage {
    const char *name;
    double queued, submitted, started, ended; /* seconds since the frame's first command */
} ep_cl_stage;

typedef struct ep_cl_timeline {
    int count;
    ep_cl_stage stages[16]; /* the first, if a frame has more */
} ep_cl_timeline;

/* Takes one frame through the filter alone, and reads its commands' events. */
ep_status ep_cl_profile_frame(ep_opencl *self, ep_buffer *planes, ep_cl_timeline *timeline,
                              ep_error *error);

/* On a discrete GPU: `count` uploads beside as many downloads, with no kernel between them. */
ep_status ep_cl_run_transfers(ep_opencl *self, ep_buffer *planes, int count, ep_error *error);

#endif
