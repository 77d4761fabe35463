#include "pipeline/flow.h"

#include "base/threads.h"

static void note_loss(ep_flow *flow, const ep_error *cause)
{
    if (flow->lost.status == EP_OK)
        flow->lost = *cause;
}

static void *watch_device(void *argument)
{
    ep_flow *flow = argument;
    ep_monitor_enter(&flow->monitor);
    while (!flow->is_closing || !TAILQ_EMPTY(&flow->on_device)) {
        ep_slot *slot = TAILQ_FIRST(&flow->on_device);
        if (!slot) {
            pthread_cond_wait(&flow->has_work, &flow->monitor.mutex);
            continue;
        }
        ep_error cause;
        ep_monitor_leave(&flow->monitor);
        const ep_status status = flow->backend->calls->wait(flow->backend, slot->buffer, &cause);
        ep_monitor_enter(&flow->monitor);

        if (status != EP_OK) {
            note_loss(flow, &cause);
            flow->has_lost_frame = true;
        }
        /* After one frame fails, a driver's word that later ones are done is not to be trusted. */
        slot->is_lost = flow->has_lost_frame;
        slot->state = EP_SLOT_DONE;
        TAILQ_REMOVE(&flow->on_device, slot, on_device);
        if (TAILQ_EMPTY(&flow->on_device))
            flow->busy_seconds += ep_now() - flow->busy_since;
        ep_monitor_notify(&flow->monitor);
    }
    ep_monitor_leave(&flow->monitor);
    return NULL;
}

static void destroy_locks(ep_flow *flow)
{
    pthread_cond_destroy(&flow->has_work);
    ep_monitor_destroy(&flow->monitor);
    pthread_mutex_destroy(&flow->submitting);
}

ep_status ep_flow_start(ep_flow *flow, ep_backend *backend, ep_board *board, const ep_hooks *hooks,
                        ep_error *error)
{
    *flow = (ep_flow){.backend = backend, .board = board, .hooks = *hooks};
    pthread_mutex_init(&flow->submitting, NULL);
    ep_monitor_init(&flow->monitor);
    pthread_cond_init(&flow->has_work, NULL);
    TAILQ_INIT(&flow->on_device);
    TAILQ_INIT(&flow->to_receive);
    const ep_status status = ep_thread_start(&flow->watcher, watch_device, flow, error);
    if (status != EP_OK)
        destroy_locks(flow);
    return status;
}

void ep_flow_stop(ep_flow *flow)
{
    ep_monitor_enter(&flow->monitor);
    flow->is_closing = true;
    pthread_cond_signal(&flow->has_work);
    ep_monitor_leave(&flow->monitor);
    pthread_join(flow->watcher, NULL);
    destroy_locks(flow);
}

ep_status ep_flow_check(ep_flow *flow, ep_error *error)
{
    ep_monitor_enter(&flow->monitor);
    const ep_status status = ep_pass_on(error, &flow->lost);
    ep_monitor_leave(&flow->monitor);
    return status;
}

ep_status ep_flow_fail(ep_flow *flow, const ep_error *cause, ep_error *error)
{
    if (cause->status == EP_ERROR_DEVICE) {
        ep_monitor_enter(&flow->monitor);
        note_loss(flow, cause);
        ep_monitor_leave(&flow->monitor);
    }
    return ep_pass_on(error, cause);
}

static ep_status start_trip(ep_backend *backend, ep_buffer *buffer, ep_error *error)
{
    EP_TRY(backend->calls->send(backend, buffer, error));
    EP_TRY(backend->calls->launch(backend, buffer, EP_TASK_FRAME, error));
    return backend->calls->fetch(backend, buffer, error);
}

static ep_status submit_in_turn(ep_flow *flow, ep_slot *slot, ep_error *error)
{
    if (flow->is_finished && !slot->is_direct)
        return ep_fail(error, EP_ERROR_ARGUMENT, "a frame was submitted after ep_finish()");
    EP_TRY(ep_flow_check(flow, error));

    ep_error cause;
    const double start = ep_now();
    slot->frame.input = NULL;
    if (start_trip(flow->backend, slot->buffer, &cause) != EP_OK) {
        slot->is_lost = true;
        return ep_flow_fail(flow, &cause, error);
    }
    ep_monitor_enter(&flow->monitor);
    slot->state = EP_SLOT_RUNNING;
    if (TAILQ_EMPTY(&flow->on_device))
        flow->busy_since = start;
    TAILQ_INSERT_TAIL(&flow->on_device, slot, on_device);
    if (!slot->is_direct)
        TAILQ_INSERT_TAIL(&flow->to_receive, slot, to_receive);
    pthread_cond_signal(&flow->has_work);
    ep_monitor_leave(&flow->monitor);
    return EP_OK;
}

ep_status ep_flow_submit(ep_flow *flow, ep_slot *slot, ep_error *error)
{
    EP_TRY(ep_gate_pass(&flow->board->gate, 1, &flow->hooks, error));
    pthread_mutex_lock(&flow->submitting);
    const ep_status status = submit_in_turn(flow, slot, error);
    pthread_mutex_unlock(&flow->submitting);
    return status;
}

void ep_flow_finish(ep_flow *flow)
{
    pthread_mutex_lock(&flow->submitting);
    ep_monitor_enter(&flow->monitor);
    flow->is_finished = true;
    ep_monitor_notify(&flow->monitor);
    ep_monitor_leave(&flow->monitor);
    pthread_mutex_unlock(&flow->submitting);
}

static ep_status hand_over(const ep_flow *flow, ep_slot *slot, ep_error *error)
{
    slot->state = EP_SLOT_RECEIVED;
    if (slot->is_lost)
        return ep_pass_on(error, &flow->lost);
    slot->frame.output = slot->buffer->output;
    return EP_OK;
}

static ep_status receive_oldest(ep_flow *flow, double deadline, ep_slot **slot, ep_error *error)
{
    for (;;) {
        ep_slot *oldest = TAILQ_FIRST(&flow->to_receive);
        if (oldest && oldest->state == EP_SLOT_DONE) {
            TAILQ_REMOVE(&flow->to_receive, oldest, to_receive);
            *slot = oldest;
            return hand_over(flow, oldest, error);
        }
        if (!oldest && flow->is_finished)
            return ep_fail(error, EP_END, "every frame has been received");
        EP_TRY(ep_monitor_wait_until(&flow->monitor, deadline, &flow->hooks, error));
    }
}

ep_status ep_flow_receive(ep_flow *flow, double timeout, ep_slot **slot, ep_error *error)
{
    ep_monitor_enter(&flow->monitor);
    const ep_status status = receive_oldest(flow, ep_deadline(timeout), slot, error);
    ep_monitor_leave(&flow->monitor);
    return status;
}

ep_status ep_flow_await(ep_flow *flow, ep_slot *slot, ep_error *error)
{
    ep_monitor_enter(&flow->monitor);
    while (slot->state != EP_SLOT_DONE)
        ep_monitor_wait(&flow->monitor);
    const ep_status status = hand_over(flow, slot, error);
    ep_monitor_leave(&flow->monitor);
    return status;
}

double ep_flow_busy_seconds(ep_flow *flow)
{
    ep_monitor_enter(&flow->monitor);
    const double seconds = flow->busy_seconds;
    ep_monitor_leave(&flow->monitor);
    return seconds;
}
