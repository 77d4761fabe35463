#include "pipeline/engine.h"

#include "board/budget.h"
#include "cpu/native.h"

#include <stdlib.h>

typedef struct opening {
    const ep_params *params;
    const ep_plan *plan;
    ep_open_mode mode;
    ep_hooks hooks;
    ep_engine *engine;
    ep_filter *filter;
} opening;

/* If it fails, the engine is left without a back end. */
static ep_status prepare_first_filter(opening *opening, ep_error *error)
{
    ep_backend *backend = opening->engine->backend;
    const ep_status status = backend->calls->prepare(backend, opening->plan, NULL, &opening->hooks,
                                                     &opening->filter, error);
    if (status != EP_OK) {
        backend->calls->close(backend);
        opening->engine->backend = NULL;
    }
    return status;
}

static ep_status open_opencl(opening *opening, const ep_cl_device *device, ep_error *error)
{
    EP_TRY(
        ep_opencl_open(device, opening->params, opening->mode, &opening->engine->backend, error));
    return prepare_first_filter(opening, error);
}

static ep_status open_backend(opening *opening, ep_error *error)
{
    const ep_params *params = opening->params;
    const bool may_go_native = params->device == EP_DEVICE_AUTO;
    ep_engine *engine = opening->engine;
    ep_cl_device device;
    ep_error cause;

    bool has_device = params->device != EP_DEVICE_CPU;
    if (has_device && ep_cl_choose_device(params, &device, &cause) != EP_OK) {
        const bool is_absent = cause.status == EP_ERROR_NO_DEVICE;
        if (!may_go_native || (!is_absent && cause.status != EP_ERROR_HUNG))
            return ep_pass_on(error, &cause);
        ep_log(&opening->hooks, is_absent ? EP_LOG_NOTICE : EP_LOG_WARNING,
               "using native code on the CPU: %s; `edgepipe doctor` says more", cause.message);
        has_device = false;
    }
    EP_TRY(ep_board_claim(&engine->board, params, has_device && device.type == CL_DEVICE_TYPE_GPU,
                          error));
    if (has_device) {
        if (open_opencl(opening, &device, &cause) == EP_OK)
            return EP_OK;
        if (!may_go_native || (cause.status != EP_ERROR_DEVICE && cause.status != EP_ERROR_MEMORY))
            return ep_pass_on(error, &cause);
        ep_log(&opening->hooks, EP_LOG_WARNING,
               "using native code on the CPU, because %s failed: %s", device.facts.name,
               cause.message);
        ep_board_leave_gpu(&engine->board, params);
    }
    EP_TRY(ep_native_open(&engine->threads, &engine->backend, error));
    return prepare_first_filter(opening, error);
}

static ep_status start(opening *opening, ep_error *error)
{
    ep_engine *engine = opening->engine;
    EP_TRY(open_backend(opening, error));
    ep_flow_init(&engine->flow, &engine->board.gate);
    ep_pool_init(&engine->pool, ep_frame_budget(opening->params, engine->backend->memory_bytes));
    engine->is_running = true;
    /* Last, so that no driver can hang between changing the clocks and the caller's knowing. */
    return ep_board_set_clocks(&engine->board, opening->params, error);
}

/* Takes over the listing. */
static ep_status open_anew(opening *opening, ep_listing *listing, ep_error *error)
{
    ep_engine *engine = opening->engine = calloc(1, sizeof *engine);
    if (!engine) {
        ep_listing_remove(listing);
        return ep_out_of_memory(error);
    }
    engine->references = engine->users = 1;
    pthread_mutex_init(&engine->joining, NULL);
    engine->listing = listing;
    engine->threads = ep_affordable_threads(opening->params);
    ep_board_init(&engine->board, opening->params);
    ep_listing_publish(listing, engine, false);
    EP_TRY(start(opening, error));
    ep_listing_publish(listing, engine, true);
    return EP_OK;
}

static ep_match try_joining(ep_engine *engine, bool is_open)
{
    if (is_open && ep_engine_join(engine))
        return EP_MATCH_SETTLED;
    return engine->board.lock.is_awaited ? EP_MATCH_AWAITS_LOCK : EP_MATCH_IS_BUSY;
}

static ep_status join_or_open(opening *opening, ep_error *error)
{
    ep_listing *listing = NULL;
    if (opening->params->share_matching)
        EP_TRY(ep_join_or_list(opening->params, try_joining, &opening->engine, &listing, error));
    if (!opening->engine)
        return open_anew(opening, listing, error);
    ep_backend *backend = opening->engine->backend;
    EP_TRY(ep_flow_check(&opening->engine->flow, error));
    return backend->calls->prepare(backend, opening->plan, NULL, &opening->hooks, &opening->filter,
                                   error);
}

ep_status ep_engine_open(const ep_params *params, const ep_plan *plan, ep_open_mode mode,
                         ep_engine **opened, ep_filter **filter, ep_error *error)
{
    opening opening = {params, plan, mode, ep_hooks_of(params), NULL, NULL};
    const ep_status status = join_or_open(&opening, error);
    if (status == EP_OK) {
        *opened = opening.engine;
        *filter = opening.filter;
    } else if (opening.engine) {
        ep_engine_leave(opening.engine, &opening.hooks);
        ep_filter_release(opening.filter);
        ep_engine_release(opening.engine);
    }
    return status;
}

/* Under the mutex, so that no user can leave and drop the last reference between the two counts. */
bool ep_engine_join(ep_engine *engine)
{
    pthread_mutex_lock(&engine->joining);
    const bool is_open = engine->users > 0;
    engine->users += is_open;
    atomic_fetch_add(&engine->references, is_open);
    pthread_mutex_unlock(&engine->joining);
    return is_open;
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
    if (engine->is_running) {
        ep_flow_destroy(&engine->flow);
        ep_pool_destroy(&engine->pool);
    }
    if (engine->backend)
        engine->backend->calls->close(engine->backend);
    ep_board_close(&engine->board);
    /* Only now, so that whoever waits to open a match finds the lock free. */
    ep_listing_remove(engine->listing);
    pthread_mutex_destroy(&engine->joining);
    free(engine);
}
