#include "pipeline/backends.h"

#include "base/text.h"
#include "cpu/native.h"

void ep_backends_init(ep_backends *backends, ep_board *board, ep_flow *flow)
{
    *backends = (ep_backends){.board = board, .flow = flow};
    ep_monitor_init(&backends->monitor);
}

static ep_status find_opencl(ep_backends *backends, const ep_params *params, ep_open_mode mode,
                             ep_error *error)
{
    ep_error cause;
    backends->has_opencl = ep_opencl_find(params, mode, &backends->setup, &cause) == EP_OK;
    if (backends->has_opencl)
        return EP_OK;
    const bool is_absent = cause.status == EP_ERROR_NO_DEVICE;
    if (params->device != EP_DEVICE_AUTO || (!is_absent && cause.status != EP_ERROR_HUNG))
        return ep_pass_on(error, &cause);
    const ep_hooks hooks = ep_hooks_of(params);
    ep_append(backends->absence, sizeof backends->absence, "%s", cause.message);
    ep_log(&hooks, is_absent ? EP_LOG_NOTICE : EP_LOG_WARNING,
           "using native code on the CPU: %s; `edgepipe doctor` says more", cause.message);
    return EP_OK;
}

ep_status ep_backends_start(ep_backends *backends, const ep_params *params, ep_open_mode mode,
                            int *threads, ep_error *error)
{
    if (params->device != EP_DEVICE_CPU)
        EP_TRY(find_opencl(backends, params, mode, error));
    if (params->device == EP_DEVICE_GPU || params->device == EP_DEVICE_OPENCL)
        return ep_board_claim(backends->board, params,
                              backends->setup.device.type == CL_DEVICE_TYPE_GPU, error);
    EP_TRY(ep_board_claim(backends->board, params, false, error));
    return ep_native_open(threads, params->sysfs_root, &backends->native, error);
}

void ep_backends_close_lane(ep_backends *backends, ep_lane *lane)
{
    if (backends->opencl)
        ep_opencl_close_lane(backends->opencl, lane);
}

void ep_backends_destroy(ep_backends *backends)
{
    ep_backend *both[] = {backends->native, backends->opencl};
    for (size_t i = 0; i < EP_COUNT(both); i++)
        if (both[i])
            both[i]->calls->close(both[i]);
    ep_monitor_destroy(&backends->monitor);
}

static ep_status begin_opening(ep_backends *backends, const ep_hooks *hooks, ep_error *error)
{
    ep_status status = EP_OK;
    ep_monitor_enter(&backends->monitor);
    while (backends->is_opening && status == EP_OK)
        status = ep_monitor_wait_until(&backends->monitor, ep_deadline(EP_FOREVER), hooks, error);
    backends->is_opening |= status == EP_OK;
    ep_monitor_leave(&backends->monitor);
    return status;
}

static void end_opening(ep_backends *backends)
{
    ep_monitor_enter(&backends->monitor);
    backends->is_opening = false;
    ep_monitor_notify(&backends->monitor);
    ep_monitor_leave(&backends->monitor);
}

static ep_status lock_and_open(ep_backends *backends, const ep_hooks *hooks, ep_error *error)
{
    EP_TRY(ep_flow_check(backends->flow, error));
    if (backends->native)
        EP_TRY(ep_board_try_gpu(backends->board, hooks, error));
    ep_backend *opened;
    ep_error cause;
    if (ep_opencl_open(&backends->setup, hooks, &opened, &cause) == EP_OK) {
        backends->opencl = opened;
        return EP_OK;
    }
    if (cause.status != EP_CANCELLED)
        ep_flow_lose(backends->flow, &cause);
    ep_board_leave_gpu(backends->board);
    return ep_pass_on(error, &cause);
}

/* One thread at a time has a turn, in which it holds no mutex, since callbacks run there. */
static ep_status open_opencl(ep_backends *backends, const ep_hooks *hooks, ep_error *error)
{
    EP_TRY(begin_opening(backends, hooks, error));
    const ep_status status = backends->opencl ? EP_OK : lock_and_open(backends, hooks, error);
    end_opening(backends);
    return status;
}

ep_status ep_backends_prepare_opencl(ep_backends *backends, const ep_plan *plan,
                                     const ep_filter *previous, const ep_hooks *hooks,
                                     ep_filter **filter, ep_error *error)
{
    EP_TRY(ep_flow_check(backends->flow, error));
    EP_TRY(open_opencl(backends, hooks, error));
    ep_backend *opencl = backends->opencl;
    return opencl->calls->prepare(opencl, plan, previous, hooks, filter, error);
}

bool ep_backends_have_left_gpu(ep_backends *backends, const ep_hooks *hooks)
{
    const char *failure = ep_flow_failure(backends->flow);
    if (failure && !atomic_exchange(&backends->has_left_gpu, true)) {
        ep_board_leave_gpu(backends->board);
        ep_log(hooks, EP_LOG_WARNING, "using native code on the CPU, because %s failed: %s",
               backends->setup.device.facts.name, failure);
    }
    return failure != NULL;
}
