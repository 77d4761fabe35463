/* Frames in flight: through the board's gate, onto the device, and back in order. */
#ifndef EP_PIPELINE_FLOW_H
#define EP_PIPELINE_FLOW_H

#include "board/board.h"
#include "pipeline/pool.h"

typedef struct ep_flow {
    ep_backend *backend;
    ep_board *board;
    ep_hooks hooks;
    /* Only this thread blocks in the driver, so that every other wait can time out. */
    pthread_t watcher;

    pthread_mutex_t submitting; /* keeps the device's order */

    ep_monitor monitor; /* guards the rest, and the states of submitted slots */
    pthread_cond_t has_work;
    ep_slot_list on_device, to_receive;
    bool is_finished; /* written under both locks */
    bool is_closing, has_lost_frame;
    ep_error lost; /* the device's first failure */
    double busy_since, busy_seconds;
} ep_flow;

ep_status ep_flow_start(ep_flow *flow, ep_backend *backend, ep_board *board, const ep_hooks *hooks,
                        ep_error *error);

/* Waits for the frames on the device. */
void ep_flow_stop(ep_flow *flow);

/* EP_OK unless the device is lost. */
ep_status ep_flow_check(ep_flow *flow, ep_error *error);

/* Records an EP_ERROR_DEVICE from any call to the back end, and hands on whatever `cause` is. */
ep_status ep_flow_fail(ep_flow *flow, const ep_error *cause, ep_error *error);

ep_status ep_flow_submit(ep_flow *flow, ep_slot *slot, ep_error *error);
void ep_flow_finish(ep_flow *flow);
ep_status ep_flow_receive(ep_flow *flow, double timeout, ep_slot **slot, ep_error *error);

/* Receives a direct slot, which is in no queue. */
ep_status ep_flow_await(ep_flow *flow, ep_slot *slot, ep_error *error);

double ep_flow_busy_seconds(ep_flow *flow);

#endif
