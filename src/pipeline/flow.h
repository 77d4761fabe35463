/* Frames in flight: through the thermal gate, onto the device, and back to their queue in order. */
#ifndef EP_PIPELINE_FLOW_H
#define EP_PIPELINE_FLOW_H

#include "board/gate.h"
#include "pipeline/frame_record.h"

/* One context's part in the flow, whose monitor guards it. */
typedef struct ep_queue {
    ep_frame_list to_receive;
    int on_device;  /* includes those of ep_process() */
    int submitting; /* calls that have begun, and may yet add to `to_receive` */
    bool is_finished;
} ep_queue;

typedef struct ep_flow {
    ep_backend *backend;
    ep_gate *gate;
    /* This thread waits in the driver for queued frames, so that ep_receive() can time out. */
    pthread_t watcher;

    pthread_mutex_t starting; /* keeps `on_device` in the device's order */

    ep_monitor monitor; /* guards the rest */
    pthread_cond_t has_work;
    ep_frame_list on_device;
    bool is_closing, has_lost_frame;
    ep_error lost; /* the device's first failure */
    double busy_since, busy_seconds;
} ep_flow;

ep_status ep_flow_start(ep_flow *flow, ep_backend *backend, ep_gate *gate, ep_error *error);

/* Every queue must have been drained. */
void ep_flow_stop(ep_flow *flow);

/* EP_OK unless the device is lost. */
ep_status ep_flow_check(ep_flow *flow, ep_error *error);

/* Records an EP_ERROR_DEVICE from a frame's call to the back end. It hands on any `cause`. */
ep_status ep_flow_fail(ep_flow *flow, const ep_error *cause, ep_error *error);

double ep_flow_busy_seconds(ep_flow *flow);

void ep_queue_init(ep_queue *queue);

/*
 * A queued frame may be received as soon as it is on the device, even before this returns. If the
 * back end refuses it, it is marked as lost.
 */
ep_status ep_flow_submit(ep_flow *flow, ep_queue *queue, ep_frame_record *record,
                         const ep_hooks *hooks, ep_error *error);
void ep_flow_finish(ep_flow *flow, ep_queue *queue);
ep_status ep_flow_receive(ep_flow *flow, ep_queue *queue, double timeout, const ep_hooks *hooks,
                          ep_frame_record **record, ep_error *error);

/* Must follow the submitting of a direct frame, which ep_flow_receive() never gives. */
ep_status ep_flow_await(ep_flow *flow, ep_frame_record *record, ep_error *error);

/* Waits until none of the queue's frames is on the device. */
void ep_flow_drain(ep_flow *flow, ep_queue *queue);

#endif
