#include "pipeline/engine.h"

#include "board/budget.h"

#include <stdlib.h>

/* Takes over the listing. */
static ep_status open_anew(const ep_params *params, ep_open_mode mode, ep_listing *listing,
                           ep_engine **opened, ep_error *error)
{
    ep_engine *engine = *opened = calloc(1, sizeof *engine);
    if (!engine) {
        ep_listing_remove(listing);
        return ep_out_of_memory(error);
    }
    engine->references = engine->users = 1;
    pthread_mutex_init(&engine->joining, NULL);
    engine->listing = listing;
    engine->threads = ep_affordable_threads(params);
    ep_board_init(&engine->board, params);
    ep_flow_init(&engine->flow, &engine->board.gate);
    ep_backends_init(&engine->backends, &engine->board, &engine->flow);
    ep_pool_init(&engine->pool);
    ep_listing_publish(listing, engine, false);
    return ep_backends_start(&engine->backends, params, mode, &engine->threads, error);
}

/* Under the mutex, so that no user can leave and drop the last reference between the two counts. */
static bool join(ep_engine *engine)
{
    pthread_mutex_lock(&engine->joining);
    const bool is_open = engine->users > 0;
    engine->users += is_open;
    atomic_fetch_add(&engine->references, is_open);
    pthread_mutex_unlock(&engine->joining);
    return is_open;
}

static ep_match try_joining(ep_engine *engine, bool is_open)
{
    if (is_open && join(engine))
        return EP_MATCH_SETTLED;
    return engine->board.lock.is_awaited ? EP_MATCH_AWAITS_LOCK : EP_MATCH_IS_BUSY;
}

ep_status ep_engine_open(const ep_params *params, ep_engine *share, ep_open_mode mode,
                         ep_engine **engine, ep_error *error)
{
    ep_listing *listing = NULL;
    if (share && ep_board_is_inherited(&share->board))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "a context that was inherited through fork() cannot be shared");
    if (share && join(share))
        *engine = share;
    else if (params->share_matching)
        EP_TRY(ep_join_or_list(params, try_joining, engine, &listing, error));
    return *engine ? EP_OK : open_anew(params, mode, listing, engine, error);
}

ep_status ep_engine_settle(ep_engine *engine, const ep_params *params, ep_error *error)
{
    const ep_backends *backends = &engine->backends;
    if (engine->is_settled)
        return EP_OK;
    /* What is spare is best judged once the driver has taken its share. */
    engine->pool.budget = ep_frame_budget(
        params, backends->opencl ? backends->setup.device.facts.memory_bytes : UINT64_MAX);
    EP_TRY(ep_board_set_clocks(&engine->board, params, error));
    engine->is_settled = true;
    ep_listing_publish(engine->listing, engine, true);
    return EP_OK;
}

void ep_engine_leave(ep_engine *engine, const ep_hooks *hooks)
{
    pthread_mutex_lock(&engine->joining);
    const bool is_last = --engine->users == 0;
    pthread_mutex_unlock(&engine->joining);
    if (is_last)
        ep_board_restore_clocks(&engine->board, hooks);
}

void ep_engine_release(ep_engine *engine)
{
    if (atomic_fetch_sub(&engine->references, 1) != 1)
        return;
    ep_pool_destroy(&engine->pool);
    ep_backends_destroy(&engine->backends);
    ep_flow_destroy(&engine->flow);
    ep_board_close(&engine->board);
    /* Only now, so that whoever waits to open a match finds the lock free. */
    ep_listing_remove(engine->listing);
    pthread_mutex_destroy(&engine->joining);
    free(engine);
}
