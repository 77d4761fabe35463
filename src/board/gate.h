/*
 * The thermal gate, which every frame passes on its way to the device. No thread owns a pause: each
 * that waits reads the sensors for itself, so one that is held up in a callback holds up no other.
 */
#ifndef EP_BOARD_GATE_H
#define EP_BOARD_GATE_H

#include "base/wait.h"
#include "board/pacer.h"
#include "board/thermal.h"

typedef struct ep_gate {
    const ep_devfreq *gpu;
    const ep_thermal *thermal;
    int batch;
    double max_celsius, cool_timeout;

    pthread_mutex_t mutex; /* guards the rest */
    int left_in_batch;
    double readings[EP_MAX_ZONES]; /* the latest; NaN where unknown */
    ep_pacer pacer;
    bool has_paced, is_paused;
    int waiting; /* how many threads sleep at the gate */
    double pause_start, pause_deadline;
    ep_error too_hot; /* why a pause timed out, until the board is below its limit again */

    double peak_celsius, paused_seconds;
    uint64_t pauses, throttled_batches;
    int lowest_mhz, highest_mhz;
} ep_gate;

/* `gpu` and `thermal` must outlive the gate. */
void ep_gate_init(ep_gate *gate, const ep_devfreq *gpu, const ep_thermal *thermal,
                  const ep_params *params);
void ep_gate_destroy(ep_gate *gate);

/* Counts frames towards the batch. It spaces them near the limit, and pauses at it. */
ep_status ep_gate_pass(ep_gate *gate, int frames, const ep_hooks *hooks, ep_error *error);

/* Fills in the temperatures, waits and clocks that it has seen. */
void ep_gate_report(ep_gate *gate, ep_info *info);

#endif
