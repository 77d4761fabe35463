/* What the contexts on one device share: its back ends, the board, the pool and the flow. */
#ifndef EP_PIPELINE_ENGINE_H
#define EP_PIPELINE_ENGINE_H

#include "pipeline/backends.h"
#include "pipeline/matching.h"
#include "pipeline/pool.h"

struct ep_engine {
    atomic_int references;
    pthread_mutex_t joining; /* guards the next */
    int users;           /* contexts that have not begun to close, and so still want the clocks */
    ep_listing *listing; /* NULL unless contexts may find it by their options */
    bool is_settled;
    int threads;
    ep_board board;
    ep_flow flow;
    ep_backends backends;
    ep_pool pool;
};

/*
 * Gives an engine to one more user: that of `share`, one that matches, or a new one. Whenever it
 * sets *engine, even on failure, the caller is to leave and release that.
 */
ep_status ep_engine_open(const ep_params *params, ep_engine *share, ep_open_mode mode,
                         ep_engine **engine, ep_error *error);

/*
 * Ends the opening of a new one, once its first filter is ready: it sets the clocks, and lets
 * others join. It is last, so that no driver can hang between changing the clocks and the caller's
 * knowing.
 */
ep_status ep_engine_settle(ep_engine *engine, const ep_params *params, ep_error *error);

/* Restores the clocks for the last user, so it comes before any wait for a device that may hang. */
void ep_engine_leave(ep_engine *engine, const ep_hooks *hooks);

/* Frees the engine with its last reference. */
void ep_engine_release(ep_engine *engine);

#endif
