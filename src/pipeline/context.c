#include "pipeline/context.h"

#include "opencl/import.h"
#include "pipeline/params.h"

#include <stdlib.h>

/* Beyond one frame for each thread to work on: those that keep the device's queues full. */
enum {
    FRAMES_ON_DEVICE = 4
};

static ep_status start_queue(ep_context *context, const ep_params *params, ep_error *error)
{
    ep_engine *engine = context->engine;
    EP_TRY(ep_queue_open(&context->queue, &engine->flow, error));
    const ep_status status = ep_engine_settle(engine, params, error);
    if (status == EP_OK)
        ep_pool_open_quota(&engine->pool, &context->quota,
                           params->max_frames ? params->max_frames
                                              : engine->threads + FRAMES_ON_DEVICE);
    else
        ep_queue_close(&context->queue);
    return status;
}

static ep_status start(ep_context *context, const ep_params *params, const ep_plan *plan,
                       ep_open_mode mode, ep_error *error)
{
    EP_TRY(ep_engine_open(params, params->share ? params->share->engine : NULL, mode,
                          &context->engine, error));
    ep_status status =
        ep_selection_open(&context->selection, &context->engine->backends, &context->hooks,
                          params->ways, context->engine->threads, plan, error);
    if (status == EP_OK)
        status = start_queue(context, params, error);
    if (status != EP_OK)
        ep_selection_close(&context->selection);
    return status;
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
    context->are_stills = params.are_stills;
    const ep_status status = start(context, &params, &plan, mode, error);
    if (status == EP_OK) {
        *opened = context;
        return EP_OK;
    }
    if (context->engine) {
        ep_engine_leave(context->engine, &context->hooks);
        ep_engine_release(context->engine);
    }
    free(context);
    return status;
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
    while (context->quota.out.first)
        ep_return_frame(context->quota.out.first);
    ep_pool_close_quota(&engine->pool, &context->quota);
    ep_selection_close(&context->selection);
    ep_backends_close_lane(&engine->backends, &context->queue.lane);
    ep_engine_release(engine);
    free(context);
}

ep_status ep_set_filter(ep_context *context, const ep_params *given, ep_error *error)
{
    const ep_params params = ep_params_or_defaults(given);
    ep_plan plan;
    EP_TRY(ep_plan_make(&params, &plan, error));
    return ep_selection_change(&context->selection, &plan, error);
}

ep_status ep_import_dmabuf(ep_context *context, int descriptor, ep_memory **memory, ep_error *error)
{
    ep_backend *opencl = context->engine->backends.opencl;
    EP_TRY(ep_memory_open(descriptor, memory, error));
    if (opencl)
        ep_cl_import(opencl, *memory, &context->hooks);
    return EP_OK;
}

void ep_restore_clocks(ep_context *context)
{
    ep_board_restore_clocks(&context->engine->board, &context->hooks);
}

void ep_get_info(ep_context *context, ep_info *info)
{
    ep_engine *engine = context->engine;
    *info = (ep_info){.governor = engine->board.governor,
                      .threads = engine->threads,
                      .max_frames = context->quota.max_frames,
                      .copied_frames = context->copied_frames,
                      .holds_lock = engine->board.lock.is_held};
    ep_selection_report(&context->selection, info);
    ep_flow_report(&engine->flow, info);
    ep_pool_report(&engine->pool, info);
    ep_gate_report(&engine->board.gate, info);
}
