#include "pipeline/flow.h"

#include "base/threads.h"

void ep_flow_init(ep_flow *flow, ep_gate *gate)
{
    *flow = (ep_flow){.gate = gate};
    ep_monitor_init(&flow->monitor);
}

void ep_flow_destroy(ep_flow *flow)
{
    ep_monitor_destroy(&flow->monitor);
}

ep_status ep_flow_check(ep_flow *flow, ep_error *error)
{
    ep_monitor_enter(&flow->monitor);
    const ep_status status = ep_pass_on(error, &flow->lost);
    ep_monitor_leave(&flow->monitor);
    return status;
}

static bool can_be_lost(const ep_job *job)
{
    return ep_calls_of(job)->salvage != NULL;
}

ep_status ep_flow_check_job(ep_flow *flow, const ep_job *job, ep_error *error)
{
    return can_be_lost(job) ? ep_flow_check(flow, error) : EP_OK;
}

const char *ep_flow_failure(ep_flow *flow)
{
    return ep_flow_check(flow, NULL) == EP_OK ? NULL : flow->lost.message;
}

static void note_loss(ep_flow *flow, const ep_error *cause)
{
    if (flow->lost.status == EP_OK)
        ep_describe(&flow->lost, EP_ERROR_DEVICE, "%s", cause->message);
}

void ep_flow_lose(ep_flow *flow, const ep_error *cause)
{
    ep_monitor_enter(&flow->monitor);
    note_loss(flow, cause);
    ep_monitor_leave(&flow->monitor);
}

ep_status ep_flow_fail(ep_flow *flow, const ep_error *cause, ep_error *error)
{
    if (cause->status == EP_ERROR_DEVICE)
        ep_flow_lose(flow, cause);
    return ep_pass_on(error, cause);
}

void ep_flow_report(ep_flow *flow, ep_info *info)
{
    ep_monitor_enter(&flow->monitor);
    info->device_seconds = flow->busy_seconds;
    info->opencl_frames = flow->opencl_frames;
    ep_monitor_leave(&flow->monitor);
}

/* After one frame fails, a driver's word that later ones are done is not to be trusted. */
static void retire(ep_flow *flow, ep_frame_record *record)
{
    if (can_be_lost(&record->job)) {
        flow->has_lost_frame |= record->is_lost;
        record->is_lost = flow->has_lost_frame;
        flow->opencl_frames += !record->is_lost;
    }
    record->is_done = true;
    if (--flow->on_device == 0)
        flow->busy_seconds += ep_now() - flow->busy_since;
}

/* Called outside the monitor, and returns inside it. */
static void wait_for_device(ep_queue *queue, ep_frame_record *record)
{
    ep_flow *flow = queue->flow;
    ep_error cause;
    const ep_status status = ep_calls_of(&record->job)->wait(&record->job, &cause);
    ep_monitor_enter(&flow->monitor);
    if (status != EP_OK)
        note_loss(flow, &cause);
    record->is_lost = status != EP_OK;
    record->has_ended = true;
    for (ep_frame_record *oldest; (oldest = queue->on_device.first) && oldest->has_ended;) {
        EP_LIST_REMOVE(&queue->on_device, oldest, on_device);
        retire(flow, oldest);
    }
    ep_monitor_notify(&flow->monitor);
}

static ep_frame_record *next_to_watch(const ep_queue *queue)
{
    ep_frame_record *record;
    EP_LIST_EACH (record, &queue->on_device, on_device)
        if (!record->is_direct && !record->has_ended)
            break;
    return record;
}

static void *watch_device(void *argument)
{
    ep_queue *queue = argument;
    ep_monitor *monitor = &queue->flow->monitor;
    ep_monitor_enter(monitor);
    for (ep_frame_record *record; (record = next_to_watch(queue)) || !queue->is_closing;) {
        if (record) {
            ep_monitor_leave(monitor);
            wait_for_device(queue, record);
        } else {
            pthread_cond_wait(&queue->has_work, &monitor->mutex);
        }
    }
    ep_monitor_leave(monitor);
    return NULL;
}

static void destroy_locks(ep_queue *queue)
{
    pthread_cond_destroy(&queue->has_work);
    pthread_mutex_destroy(&queue->starting);
}

ep_status ep_queue_open(ep_queue *queue, ep_flow *flow, ep_error *error)
{
    *queue = (ep_queue){.flow = flow};
    pthread_mutex_init(&queue->starting, NULL);
    pthread_cond_init(&queue->has_work, NULL);
    const ep_status status = ep_thread_start(&queue->watcher, watch_device, queue, error);
    if (status != EP_OK)
        destroy_locks(queue);
    return status;
}

void ep_queue_close(ep_queue *queue)
{
    ep_monitor_enter(&queue->flow->monitor);
    queue->is_closing = true;
    pthread_cond_signal(&queue->has_work);
    ep_monitor_leave(&queue->flow->monitor);
    pthread_join(queue->watcher, NULL);
    destroy_locks(queue);
}

static ep_status start_on_device(ep_queue *queue, ep_frame_record *record, ep_error *error)
{
    ep_flow *flow = queue->flow;
    EP_TRY(ep_flow_check_job(flow, &record->job, error));
    ep_error cause;
    const double start = ep_now();
    if (ep_calls_of(&record->job)->start(&record->job, &cause) != EP_OK) {
        record->is_lost = true;
        return ep_flow_fail(flow, &cause, error);
    }
    ep_monitor_enter(&flow->monitor);
    record->has_ended = record->is_done = false;
    if (flow->on_device++ == 0)
        flow->busy_since = start;
    EP_LIST_APPEND(&queue->on_device, record, on_device);
    if (!record->is_direct) {
        EP_LIST_APPEND(&queue->to_receive, record, to_receive);
        pthread_cond_signal(&queue->has_work);
    }
    ep_monitor_leave(&flow->monitor);
    return EP_OK;
}

static ep_status pass_gate_and_start(ep_queue *queue, ep_frame_record *record,
                                     const ep_hooks *hooks, ep_error *error)
{
    EP_TRY(ep_gate_pass(queue->flow->gate, 1, hooks, error));
    pthread_mutex_lock(&queue->starting);
    const ep_status status = start_on_device(queue, record, error);
    pthread_mutex_unlock(&queue->starting);
    return status;
}

static bool begin_submitting(ep_queue *queue)
{
    ep_monitor_enter(&queue->flow->monitor);
    const bool is_open = !queue->is_finished;
    queue->submitting += is_open;
    ep_monitor_leave(&queue->flow->monitor);
    return is_open;
}

static void end_submitting(ep_queue *queue)
{
    ep_monitor_enter(&queue->flow->monitor);
    queue->submitting--;
    if (queue->is_finished)
        ep_monitor_notify(&queue->flow->monitor);
    ep_monitor_leave(&queue->flow->monitor);
}

ep_status ep_queue_submit(ep_queue *queue, ep_frame_record *record, const ep_hooks *hooks,
                          ep_error *error)
{
    if (record->is_direct)
        return pass_gate_and_start(queue, record, hooks, error);
    if (!begin_submitting(queue))
        return ep_fail(error, EP_ERROR_ARGUMENT, "a frame was submitted after ep_finish()");
    const ep_status status = pass_gate_and_start(queue, record, hooks, error);
    end_submitting(queue);
    return status;
}

void ep_queue_finish(ep_queue *queue)
{
    ep_monitor_enter(&queue->flow->monitor);
    queue->is_finished = true;
    ep_monitor_notify(&queue->flow->monitor);
    ep_monitor_leave(&queue->flow->monitor);
}

static ep_status outcome_of(const ep_flow *flow, const ep_frame_record *record, ep_error *error)
{
    return record->is_lost ? ep_pass_on(error, &flow->lost) : EP_OK;
}

static ep_status receive_oldest(ep_queue *queue, double deadline, const ep_hooks *hooks,
                                ep_frame_record **record, ep_error *error)
{
    for (;;) {
        ep_frame_record *oldest = queue->to_receive.first;
        if (oldest && oldest->is_done) {
            EP_LIST_REMOVE(&queue->to_receive, oldest, to_receive);
            *record = oldest;
            return outcome_of(queue->flow, oldest, error);
        }
        if (!oldest && queue->is_finished && queue->submitting == 0)
            return ep_fail(error, EP_END, "every frame has been received");
        EP_TRY(ep_monitor_wait_until(&queue->flow->monitor, deadline, hooks, error));
    }
}

ep_status ep_queue_receive(ep_queue *queue, double timeout, const ep_hooks *hooks,
                           ep_frame_record **record, ep_error *error)
{
    ep_monitor_enter(&queue->flow->monitor);
    const ep_status status = receive_oldest(queue, ep_deadline(timeout), hooks, record, error);
    ep_monitor_leave(&queue->flow->monitor);
    return status;
}

ep_status ep_queue_await(ep_queue *queue, ep_frame_record *record, ep_error *error)
{
    wait_for_device(queue, record);
    while (!record->is_done)
        ep_monitor_wait(&queue->flow->monitor);
    const ep_status status = outcome_of(queue->flow, record, error);
    ep_monitor_leave(&queue->flow->monitor);
    return status;
}
