/*
 * An engine's back ends. A named device has one. `auto` has native code, and opens a GPU beside it
 * once some filter gains from that.
 */
#ifndef EP_PIPELINE_BACKENDS_H
#define EP_PIPELINE_BACKENDS_H

#include "board/board.h"
#include "opencl/opencl.h"
#include "pipeline/flow.h"

typedef struct ep_backends {
    ep_board *board;
    ep_flow *flow;
    ep_backend *native; /* NULL if an OpenCL device was named */

    bool has_opencl;
    ep_cl_setup setup;                          /* if so */
    char absence[sizeof((ep_info *)0)->reason]; /* if not, why `auto` found none; or "" */
    ep_backend *_Atomic opencl;                 /* NULL until it is open */
    atomic_bool has_left_gpu;

    ep_monitor monitor; /* guards the next */
    bool is_opening;
} ep_backends;

void ep_backends_init(ep_backends *backends, ep_board *board, ep_flow *flow);

/* Finds the device and claims the board. It lowers *threads if the system will not start them. */
ep_status ep_backends_start(ep_backends *backends, const ep_params *params, ep_open_mode mode,
                            int *threads, ep_error *error);

void ep_backends_close_lane(ep_backends *backends, ep_lane *lane);
void ep_backends_destroy(ep_backends *backends);

/*
 * Makes a filter on the OpenCL device, which it opens if need be. Under `auto`, EP_ERROR_LOCK says
 * that another has the GPU for now.
 */
ep_status ep_backends_prepare_opencl(ep_backends *backends, const ep_plan *plan,
                                     const ep_filter *previous, const ep_hooks *hooks,
                                     ep_filter **filter, ep_error *error);

/* Under `auto`: whether the GPU has failed. The first call to find so warns, and drops its lock. */
bool ep_backends_have_left_gpu(ep_backends *backends, const ep_hooks *hooks);

#endif
