/* What the contexts on one device share: its back end, the board, the pool and the flow. */
#ifndef EP_PIPELINE_ENGINE_H
#define EP_PIPELINE_ENGINE_H

#include "board/board.h"
#include "opencl/opencl.h"
#include "pipeline/flow.h"
#include "pipeline/matching.h"
#include "pipeline/pool.h"

struct ep_engine {
    atomic_int references;
    pthread_mutex_t joining; /* guards the next */
    int users;           /* contexts that have not begun to close, and so still want the clocks */
    ep_listing *listing; /* NULL unless contexts may find it by their options */
    int threads;
    ep_board board;
    ep_backend *backend;
    bool is_running; /* the next two are set up */
    ep_pool pool;
    ep_flow flow;
};

/*
 * Opens an engine for one user, together with its first filter: a device is only chosen once it has
 * shown that it can run one. With `share_matching`, it may join an engine that is open instead.
 */
ep_status ep_engine_open(const ep_params *params, const ep_plan *plan, ep_open_mode mode,
                         ep_engine **opened, ep_filter **filter, ep_error *error);

/* Adds a user and a reference, unless the last user has left. */
bool ep_engine_join(ep_engine *engine);

/* Restores the clocks for the last user, so it comes before any wait for a device that may hang. */
void ep_engine_leave(ep_engine *engine, const ep_hooks *hooks);

/* Frees the engine with its last reference. */
void ep_engine_release(ep_engine *engine);

#endif
