/* Frames in flight: through the thermal gate, onto the device, and back to their queue in order. */
#ifndef EP_PIPELINE_FLOW_H
#define EP_PIPELINE_FLOW_H

#include "board/gate.h"
#include "pipeline/frame_record.h"

/* What all the queues on an engine have in common. */
typedef struct ep_flow {
    ep_gate *gate;

    ep_monitor monitor; /* guards the rest, and most of each queue */
    int on_device;
    bool has_lost_frame;
    ep_error lost; /* the OpenCL device's first failure, which never changes */
    uint64_t opencl_frames;
    double busy_since, busy_seconds;
} ep_flow;

/* One context's frames. They end in its own order, whatever other contexts have under way. */
typedef struct ep_queue {
    ep_flow *flow;
    ep_lane lane;
    /* This thread waits in the driver for queued frames, so that ep_receive() can time out. */
    pthread_t watcher;

    pthread_mutex_t starting; /* keeps `on_device` in the device's order */

    pthread_cond_t has_work; /* the flow's monitor guards the rest */
    ep_frame_list on_device; /* includes those of ep_process() */
    ep_frame_list to_receive;
    int submitting; /* calls that have begun, and may yet add to `to_receive` */
    bool is_finished, is_closing;
} ep_queue;

void ep_flow_init(ep_flow *flow, ep_gate *gate);
void ep_flow_destroy(ep_flow *flow);

/* EP_OK unless the OpenCL device is lost; for the second, unless the job is for that device. */
ep_status ep_flow_check(ep_flow *flow, ep_error *error);
ep_status ep_flow_check_job(ep_flow *flow, const ep_job *job, ep_error *error);

/* Why it is lost, or NULL. */
const char *ep_flow_failure(ep_flow *flow);

void ep_flow_lose(ep_flow *flow, const ep_error *cause);

/* Records an EP_ERROR_DEVICE from a frame's call to the back end. It hands on any `cause`. */
ep_status ep_flow_fail(ep_flow *flow, const ep_error *cause, ep_error *error);

/* Fills in the time on the device, and the frames that OpenCL has done. */
void ep_flow_report(ep_flow *flow, ep_info *info);

ep_status ep_queue_open(ep_queue *queue, ep_flow *flow, ep_error *error);

/* Waits until none of the queue's frames is on the device. */
void ep_queue_close(ep_queue *queue);

/*
 * A queued frame may be received as soon as it is on the device, even before this returns. If the
 * back end refuses it, it is marked as lost.
 */
ep_status ep_queue_submit(ep_queue *queue, ep_frame_record *record, const ep_hooks *hooks,
                          ep_error *error);
void ep_queue_finish(ep_queue *queue);
ep_status ep_queue_receive(ep_queue *queue, double timeout, const ep_hooks *hooks,
                           ep_frame_record **record, ep_error *error);

/* Must follow the submitting of a direct frame, which ep_queue_receive() never gives. */
ep_status ep_queue_await(ep_queue *queue, ep_frame_record *record, ep_error *error);

#endif
