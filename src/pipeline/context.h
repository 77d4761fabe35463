#ifndef EP_PIPELINE_CONTEXT_H
#define EP_PIPELINE_CONTEXT_H

#include "opencl/opencl.h"
#include "pipeline/flow.h"

struct ep_context {
    ep_plan plan;
    ep_open_mode mode;
    ep_hooks hooks;
    int threads;
    ep_board board;
    ep_backend *backend;
    bool is_flowing; /* the next two are set up */
    ep_pool pool;
    ep_flow flow;
};

#endif
