/* Opening and closing: the one place that joins a back end, the board and the pool. */
#include "pipeline/context.h"

#include "board/memory.h"
#include "cpu/native.h"
#include "pipeline/internal.h"
#include "pipeline/params.h"

#include <stdlib.h>
#include <string.h>

/* Beyond one frame for each thread to work on: those that keep the device's queues full. */
enum {
    FRAMES_ON_DEVICE = 4
};

static ep_status open_backend(ep_context *context, const ep_params *params, ep_error *error)
{
    const bool may_go_native = params->device == EP_DEVICE_AUTO;
    const ep_hooks *hooks = &context->hooks;
    ep_cl_device device;
    ep_error cause;

    bool has_device = params->device != EP_DEVICE_CPU;
    if (has_device && ep_cl_choose_device(params, &device, &cause) != EP_OK) {
        const bool is_absent = cause.status == EP_ERROR_NO_DEVICE;
        if (!may_go_native || (!is_absent && cause.status != EP_ERROR_HUNG))
            return ep_pass_on(error, &cause);
        ep_log(hooks, is_absent ? EP_LOG_NOTICE : EP_LOG_WARNING,
               "using native code on the CPU: %s; `edgepipe doctor` says more", cause.message);
        has_device = false;
    }
    EP_TRY(ep_board_claim(&context->board, params, has_device && device.type == CL_DEVICE_TYPE_GPU,
                          error));
    if (has_device) {
        if (ep_opencl_open(&device, &context->plan, params, context->mode, &context->backend,
                           &cause) == EP_OK)
            return EP_OK;
        if (!may_go_native || (cause.status != EP_ERROR_DEVICE && cause.status != EP_ERROR_MEMORY))
            return ep_pass_on(error, &cause);
        ep_log(hooks, EP_LOG_WARNING, "using native code on the CPU, because %s failed: %s",
               device.name, cause.message);
        ep_board_leave_gpu(&context->board, params);
    }
    return ep_native_open(&context->plan, &context->threads, &context->backend, error);
}

static ep_status start(ep_context *context, const ep_params *params, ep_error *error)
{
    EP_TRY(open_backend(context, params, error));
    ep_backend *backend = context->backend;
    EP_TRY(ep_flow_start(&context->flow, backend, &context->board, &context->hooks, error));
    ep_pool_init(&context->pool, backend, &context->hooks,
                 ep_frame_budget(params, backend->memory_bytes),
                 params->max_frames ? params->max_frames : context->threads + FRAMES_ON_DEVICE);
    context->is_flowing = true;
    /* Last, so that no driver can hang between changing the clocks and the caller's knowing. */
    return ep_board_set_clocks(&context->board, params, error);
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
    context->plan = plan;
    context->hooks = ep_hooks_of(&params);
    context->threads = ep_affordable_threads(&params);
    context->mode = mode;
    ep_board_init(&context->board, &params);

    const ep_status status = start(context, &params, error);
    if (status != EP_OK)
        ep_close(&context);
    *opened = context;
    return status;
}

ep_status ep_open(const ep_params *params, ep_context **context, ep_error *error)
{
    return ep_open_as(params, EP_OPEN_CHECKED, context, error);
}

void ep_close(ep_context **closed)
{
    ep_context *context = *closed;
    *closed = NULL;
    /* After fork() the threads are gone, and any mutex may be held for good. */
    if (!context || ep_board_is_inherited(&context->board))
        return;
    ep_board_restore_clocks(&context->board, &context->hooks);
    if (context->is_flowing) {
        ep_flow_stop(&context->flow);
        ep_pool_destroy(&context->pool);
    }
    if (context->backend)
        context->backend->calls->close(context->backend);
    ep_board_close(&context->board);
    free(context);
}

void ep_restore_clocks(ep_context *context)
{
    ep_board_restore_clocks(&context->board, &context->hooks);
}

void ep_get_info_sized(ep_context *context, ep_info *info, size_t size)
{
    const ep_backend *backend = context->backend;
    ep_pool *pool = &context->pool;
    ep_info whole = {.device_name = backend->name,
                     .backend = backend->kind,
                     .device_type = backend->type,
                     .variant = backend->variant,
                     .kernel_origin = backend->kernel_origin,
                     .kernel_reason = backend->kernel_reason,
                     .threads = context->threads,
                     .max_frames = pool->max_frames,
                     .memory_bytes = pool->budget,
                     .device_seconds = ep_flow_busy_seconds(&context->flow)};
    ep_monitor_enter(&pool->monitor);
    whole.buffers_created = pool->created;
    whole.peak_bytes = pool->peak_bytes;
    ep_monitor_leave(&pool->monitor);
    whole.governor = context->board.governor;
    ep_gate_report(&context->board.gate, &whole);

    memset(info, 0, size);
    memcpy(info, &whole, EP_MIN(size, sizeof whole));
}
