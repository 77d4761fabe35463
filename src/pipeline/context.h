#ifndef EP_PIPELINE_CONTEXT_H
#define EP_PIPELINE_CONTEXT_H

#include "filter/plan.h"
#include "pipeline/flow.h"

struct ep_context {
    ep_plan plan;
    int threads;
    ep_board board;
    ep_backend *backend;
    bool is_flowing; /* the next two are set up */
    ep_pool pool;
    ep_flow flow;
};

#endif
