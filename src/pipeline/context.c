#include "pipeline/context.h"

#include "base/text.h"
#include "pipeline/params.h"

#include <stdlib.h>
#include <string.h>

/* Beyond one frame for each thread to work on: those that keep the device's queues full. */
enum {
    FRAMES_ON_DEVICE = 4
};

/* Makes a filter on the device of `beside`, from what it can reuse of that context's own. */
static ep_status prepare_beside(ep_context *beside, const ep_plan *plan, const ep_hooks *hooks,
                                ep_filter **filter, ep_error *error)
{
    ep_backend *backend = beside->engine->backend;
    EP_TRY(ep_flow_check(&beside->engine->flow, error));
    ep_filter *current = ep_context_filter(beside);
    const ep_status status = backend->calls->prepare(backend, plan, current, hooks, filter, error);
    ep_filter_release(current);
    return status;
}

static ep_status share_engine(ep_context *context, ep_context *other, const ep_plan *plan,
                              ep_error *error)
{
    if (ep_board_is_inherited(&other->engine->board))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "a context that was inherited through fork() cannot be shared");
    EP_TRY(prepare_beside(other, plan, &context->hooks, &context->filter, error));
    context->engine = other->engine;
    ep_engine_join(context->engine);
    return EP_OK;
}

ep_status ep_open_as(const ep_params *given, ep_open_mode mode, ep_context **opened,
                     ep_error *error)
{
    ep_params params;
    ep_plan plan;
    *opened = NULL;
    EP_TRY(ep_params_resolve(given, &params, &plan, error));
    ep_context *context = calloc(1, sizeof *context);
    if (!context)
        return ep_out_of_memory(error);
    context->hooks = ep_hooks_of(&params);
    const ep_status status = params.share ? share_engine(context, params.share, &plan, error)
                                          : ep_engine_open(&params, &plan, mode, &context->engine,
                                                           &context->filter, error);
    if (status != EP_OK) {
        free(context);
        return status;
    }
    ep_engine *engine = context->engine;
    if (ep_queue_open(&context->queue, &engine->flow, error) != EP_OK) {
        ep_engine_leave(engine, &context->hooks);
        ep_filter_release(context->filter);
        ep_engine_release(engine);
        free(context);
        return EP_ERROR_MEMORY;
    }
    context->kernel_origin = context->filter->kernel_origin;
    ep_append(context->kernel_reason, sizeof context->kernel_reason, "%s",
              context->filter->kernel_reason);
    pthread_mutex_init(&context->mutex, NULL);
    ep_pool_open_quota(&engine->pool, &context->quota,
                       params.max_frames ? params.max_frames : engine->threads + FRAMES_ON_DEVICE);
    *opened = context;
    return EP_OK;
}

ep_status ep_open(const ep_params *params, ep_context **context, ep_error *error)
{
    return ep_open_as(params, EP_OPEN_CHECKED, context, error);
}

void ep_return_frame(ep_frame_record *record)
{
    ep_filter *filter = record->job.filter;
    ep_loans loans = record->loans;
    ep_end_cpu_access(&loans, NULL);
    record->frame = (ep_frame){0};
    record->stage = EP_FRAME_IN_POOL;
    ep_pool_return(record);
    /* Only now is the device sure to be done with a lost frame's memory. */
    ep_give_back_memory(&loans);
    ep_filter_release(filter);
}

void ep_close(ep_context **closed)
{
    ep_context *context = *closed;
    *closed = NULL;
    /* After fork() the threads are gone, and any mutex may be held for good. */
    if (!context || ep_board_is_inherited(&context->engine->board))
        return;
    ep_engine *engine = context->engine;
    ep_engine_leave(engine, &context->hooks);
    ep_queue_close(&context->queue);
    while (!TAILQ_EMPTY(&context->quota.out))
        ep_return_frame(TAILQ_FIRST(&context->quota.out));
    ep_pool_close_quota(&engine->pool, &context->quota);
    if (engine->backend->calls->close_lane)
        engine->backend->calls->close_lane(engine->backend, &context->queue.lane);
    ep_filter_release(context->filter);
    ep_engine_release(engine);
    pthread_mutex_destroy(&context->mutex);
    free(context);
}

ep_filter *ep_context_filter(ep_context *context)
{
    pthread_mutex_lock(&context->mutex);
    ep_filter *filter = ep_filter_retain(context->filter);
    pthread_mutex_unlock(&context->mutex);
    return filter;
}

void ep_context_replace_filter(ep_context *context, ep_filter *filter)
{
    pthread_mutex_lock(&context->mutex);
    ep_filter *replaced = context->filter;
    context->filter = filter;
    pthread_mutex_unlock(&context->mutex);
    ep_filter_release(replaced);
}

ep_status ep_set_filter(ep_context *context, const ep_params *given, ep_error *error)
{
    const ep_params params = ep_params_or_defaults(given);
    ep_plan plan;
    ep_filter *filter;
    EP_TRY(ep_plan_make(&params, &plan, error));
    EP_TRY(prepare_beside(context, &plan, &context->hooks, &filter, error));
    ep_context_replace_filter(context, filter);
    return EP_OK;
}

ep_status ep_import_dmabuf(ep_context *context, int descriptor, ep_memory **memory, ep_error *error)
{
    ep_backend *backend = context->engine->backend;
    EP_TRY(ep_memory_open(descriptor, memory, error));
    if (backend->calls->import)
        backend->calls->import(backend, *memory, &context->hooks);
    return EP_OK;
}

void ep_restore_clocks(ep_context *context)
{
    ep_board_restore_clocks(&context->engine->board, &context->hooks);
}

void ep_get_info(ep_context *context, ep_info *info)
{
    ep_engine *engine = context->engine;
    *info = (ep_info){.device_name = engine->backend->name,
                      .backend = engine->backend->kind,
                      .device_type = engine->backend->type,
                      .kernel_origin = context->kernel_origin,
                      .kernel_reason = context->kernel_reason,
                      .governor = engine->board.governor,
                      .threads = engine->threads,
                      .max_frames = context->quota.max_frames,
                      .device_seconds = ep_flow_busy_seconds(&engine->flow),
                      .copied_frames = context->copied_frames};
    pthread_mutex_lock(&context->mutex);
    info->variant = context->filter->variant;
    info->is_tuned = context->filter->is_tuned;
    pthread_mutex_unlock(&context->mutex);
    ep_pool_report(&engine->pool, info);
    ep_gate_report(&engine->board.gate, info);
}
