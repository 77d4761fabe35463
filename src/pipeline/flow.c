#include "pipeline/flow.h"

#include "base/threads.h"

static void note_loss(ep_flow *flow, const ep_error *cause)
{
    if (flow->lost.status == EP_OK)
        flow->lost = *cause;
}

/* After one frame fails, a driver's word that later ones are done is not to be trusted. */
static void retire_in_order(ep_flow *flow)
{
    for (ep_frame_record *oldest; (oldest = TAILQ_FIRST(&flow->on_device)) && oldest->has_ended;) {
        flow->has_lost_frame |= oldest->is_lost;
        oldest->is_lost = flow->has_lost_frame;
        oldest->is_done = true;
        oldest->queue->on_device--;
        TAILQ_REMOVE(&flow->on_device, oldest, on_device);
    }
    if (TAILQ_EMPTY(&flow->on_device))
        flow->busy_seconds += ep_now() - flow->busy_since;
    ep_monitor_notify(&flow->monitor);
}

/* Called outside the monitor, and returns inside it. */
static void wait_for_device(ep_flow *flow, ep_frame_record *record)
{
    ep_error cause;
    const ep_status status = flow->backend->calls->wait(flow->backend, &record->job, &cause);
    ep_monitor_enter(&flow->monitor);
    if (status != EP_OK)
        note_loss(flow, &cause);
    record->is_lost = status != EP_OK;
    record->has_ended = true;
    retire_in_order(flow);
}

static ep_frame_record *next_to_watch(const ep_flow *flow)
{
    ep_frame_record *record;
    TAILQ_FOREACH (record, &flow->on_device, on_device)
        if (!record->is_direct && !record->has_ended)
            break;
    return record;
}

static void *watch_device(void *argument)
{
    ep_flow *flow = argument;
    ep_monitor_enter(&flow->monitor);
    while (!flow->is_closing) {
        ep_frame_record *record = next_to_watch(flow);
        if (record) {
            ep_monitor_leave(&flow->monitor);
            wait_for_device(flow, record);
        } else {
            pthread_cond_wait(&flow->has_work, &flow->monitor.mutex);
        }
    }
    ep_monitor_leave(&flow->monitor);
    return NULL;
}

static void destroy_locks(ep_flow *flow)
{
    pthread_cond_destroy(&flow->has_work);
    ep_monitor_destroy(&flow->monitor);
    pthread_mutex_destroy(&flow->starting);
}

ep_status ep_flow_start(ep_flow *flow, ep_backend *backend, ep_gate *gate, ep_error *error)
{
    *flow = (ep_flow){.backend = backend, .gate = gate};
    pthread_mutex_init(&flow->starting, NULL);
    ep_monitor_init(&flow->monitor);
    pthread_cond_init(&flow->has_work, NULL);
    TAILQ_INIT(&flow->on_device);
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

double ep_flow_busy_seconds(ep_flow *flow)
{
    ep_monitor_enter(&flow->monitor);
    const double seconds = flow->busy_seconds;
    ep_monitor_leave(&flow->monitor);
    return seconds;
}

void ep_queue_init(ep_queue *queue)
{
    *queue = (ep_queue){0};
    TAILQ_INIT(&queue->to_receive);
}

static ep_status start_on_device(ep_flow *flow, ep_queue *queue, ep_frame_record *record,
                                 ep_error *error)
{
    EP_TRY(ep_flow_check(flow, error));
    ep_error cause;
    const double start = ep_now();
    if (flow->backend->calls->start(flow->backend, &record->job, &cause) != EP_OK) {
        record->is_lost = true;
        return ep_flow_fail(flow, &cause, error);
    }
    ep_monitor_enter(&flow->monitor);
    record->queue = queue;
    record->has_ended = record->is_done = false;
    queue->on_device++;
    if (TAILQ_EMPTY(&flow->on_device))
        flow->busy_since = start;
    TAILQ_INSERT_TAIL(&flow->on_device, record, on_device);
    if (!record->is_direct) {
        TAILQ_INSERT_TAIL(&queue->to_receive, record, to_receive);
        pthread_cond_signal(&flow->has_work);
    }
    ep_monitor_leave(&flow->monitor);
    return EP_OK;
}

static ep_status pass_gate_and_start(ep_flow *flow, ep_queue *queue, ep_frame_record *record,
                                     const ep_hooks *hooks, ep_error *error)
{
    EP_TRY(ep_gate_pass(flow->gate, 1, hooks, error));
    pthread_mutex_lock(&flow->starting);
    const ep_status status = start_on_device(flow, queue, record, error);
    pthread_mutex_unlock(&flow->starting);
    return status;
}

static bool begin_submitting(ep_flow *flow, ep_queue *queue)
{
    ep_monitor_enter(&flow->monitor);
    const bool is_open = !queue->is_finished;
    queue->submitting += is_open;
    ep_monitor_leave(&flow->monitor);
    return is_open;
}

static void end_submitting(ep_flow *flow, ep_queue *queue)
{
    ep_monitor_enter(&flow->monitor);
    queue->submitting--;
    if (queue->is_finished)
        ep_monitor_notify(&flow->monitor);
    ep_monitor_leave(&flow->monitor);
}

ep_status ep_flow_submit(ep_flow *flow, ep_queue *queue, ep_frame_record *record,
                         const ep_hooks *hooks, ep_error *error)
{
    if (record->is_direct)
        return pass_gate_and_start(flow, queue, record, hooks, error);
    if (!begin_submitting(flow, queue))
        return ep_fail(error, EP_ERROR_ARGUMENT, "a frame was submitted after ep_finish()");
    const ep_status status = pass_gate_and_start(flow, queue, record, hooks, error);
    end_submitting(flow, queue);
    return status;
}

void ep_flow_finish(ep_flow *flow, ep_queue *queue)
{
    ep_monitor_enter(&flow->monitor);
    queue->is_finished = true;
    ep_monitor_notify(&flow->monitor);
    ep_monitor_leave(&flow->monitor);
}

static ep_status outcome_of(const ep_flow *flow, const ep_frame_record *record, ep_error *error)
{
    return record->is_lost ? ep_pass_on(error, &flow->lost) : EP_OK;
}

static ep_status receive_oldest(ep_flow *flow, ep_queue *queue, double deadline,
                                const ep_hooks *hooks, ep_frame_record **record, ep_error *error)
{
    for (;;) {
        ep_frame_record *oldest = TAILQ_FIRST(&queue->to_receive);
        if (oldest && oldest->is_done) {
            TAILQ_REMOVE(&queue->to_receive, oldest, to_receive);
            *record = oldest;
            return outcome_of(flow, oldest, error);
        }
        if (!oldest && queue->is_finished && queue->submitting == 0)
            return ep_fail(error, EP_END, "every frame has been received");
        EP_TRY(ep_monitor_wait_until(&flow->monitor, deadline, hooks, error));
    }
}

ep_status ep_flow_receive(ep_flow *flow, ep_queue *queue, double timeout, const ep_hooks *hooks,
                          ep_frame_record **record, ep_error *error)
{
    ep_monitor_enter(&flow->monitor);
    const ep_status status =
        receive_oldest(flow, queue, ep_deadline(timeout), hooks, record, error);
    ep_monitor_leave(&flow->monitor);
    return status;
}

ep_status ep_flow_await(ep_flow *flow, ep_frame_record *record, ep_error *error)
{
    wait_for_device(flow, record);
    while (!record->is_done)
        ep_monitor_wait(&flow->monitor);
    const ep_status status = outcome_of(flow, record, error);
    ep_monitor_leave(&flow->monitor);
    return status;
}

void ep_flow_drain(ep_flow *flow, ep_queue *queue)
{
    ep_monitor_enter(&flow->monitor);
    while (queue->on_device > 0)
        ep_monitor_wait(&flow->monitor);
    ep_monitor_leave(&flow->monitor);
}
