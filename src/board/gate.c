#include "board/gate.h"

#include <math.h>
#include <stdio.h>

static const double COOLER_BY = 5;

enum {
    NOTICE_SIZE = 128
};

void ep_gate_init(ep_gate *gate, const ep_devfreq *gpu, const ep_thermal *thermal,
                  const ep_params *params)
{
    *gate = (ep_gate){.gpu = gpu,
                      .thermal = thermal,
                      .batch = params->batch,
                      .max_celsius = params->max_celsius,
                      .cool_timeout = params->cool_timeout,
                      .pacer = ep_pacer_for(params->max_celsius),
                      .peak_celsius = NAN};
    pthread_mutex_init(&gate->mutex, NULL);
}

void ep_gate_destroy(ep_gate *gate)
{
    pthread_mutex_destroy(&gate->mutex);
}

/*
 * Gives the hottest zone, or -1 if none is known. A sensor that fails during a pause keeps its last
 * reading, so that the failure does not count as cooling.
 */
static int read_zones(ep_gate *gate)
{
    int hottest = -1;
    for (int i = 0; i < gate->thermal->zone_count; i++) {
        const double celsius = ep_thermal_celsius(gate->thermal, i);
        if (!isnan(celsius) || !gate->is_paused)
            gate->readings[i] = celsius;
        if (gate->readings[i] > (hottest < 0 ? -INFINITY : gate->readings[hottest]))
            hottest = i;
    }
    if (hottest >= 0)
        gate->peak_celsius = fmax(gate->peak_celsius, gate->readings[hottest]);
    return hottest;
}

static void note_clock(ep_gate *gate)
{
    const int mhz = ep_to_mhz(ep_devfreq_read(gate->gpu, "cur_freq"));
    gate->throttled_batches += ep_thermal_is_throttling(gate->thermal);
    if (mhz > 0) {
        gate->lowest_mhz = gate->lowest_mhz ? EP_MIN(gate->lowest_mhz, mhz) : mhz;
        gate->highest_mhz = EP_MAX(gate->highest_mhz, mhz);
    }
}

static void begin_pause(ep_gate *gate, int zone, char notice[NOTICE_SIZE])
{
    gate->is_paused = true;
    gate->pauses++;
    gate->pause_start = ep_now();
    gate->pause_deadline = ep_deadline(gate->cool_timeout);
    snprintf(notice, NOTICE_SIZE, "too hot: %s is at %.1f C; pausing until it cools to %g C",
             gate->thermal->zones[zone].type, gate->readings[zone], gate->max_celsius - COOLER_BY);
}

static void end_pause(ep_gate *gate)
{
    gate->is_paused = false;
    gate->paused_seconds += ep_now() - gate->pause_start;
}

static void begin_batch(ep_gate *gate, int zone)
{
    gate->too_hot.status = EP_OK;
    gate->left_in_batch = gate->batch;
    ep_pacer_observe(&gate->pacer, zone < 0 ? NAN : gate->readings[zone], ep_now());
}

static void check_before_batch(ep_gate *gate, char notice[NOTICE_SIZE])
{
    note_clock(gate);
    const int zone = read_zones(gate);
    if (zone < 0 || gate->readings[zone] < gate->max_celsius)
        begin_batch(gate, zone);
    else if (gate->too_hot.status == EP_OK)
        begin_pause(gate, zone, notice);
}

static void check_during_pause(ep_gate *gate)
{
    const double target = gate->max_celsius - COOLER_BY;
    const int zone = read_zones(gate);
    if (gate->readings[zone] <= target) {
        end_pause(gate);
        begin_batch(gate, zone);
    } else if (ep_now() >= gate->pause_deadline) {
        end_pause(gate);
        ep_describe(&gate->too_hot, EP_ERROR_HOT,
                    "still too hot after %g s: %s is at %.1f C, not %g C", gate->cool_timeout,
                    gate->thermal->zones[zone].type, gate->readings[zone], target);
    }
}

/* The caller holds the mutex. This unlocks it while it runs the callbacks and sleeps. */
static ep_status sleep_unlocked(ep_gate *gate, double deadline, const char *notice,
                                const ep_hooks *hooks, ep_error *error)
{
    gate->waiting++;
    pthread_mutex_unlock(&gate->mutex);
    if (*notice)
        ep_log(hooks, EP_LOG_NOTICE, "%s", notice);
    const ep_status status = ep_pause(deadline, hooks, error);
    pthread_mutex_lock(&gate->mutex);
    gate->waiting--;
    if (status == EP_CANCELLED && gate->is_paused && gate->waiting == 0)
        end_pause(gate);
    return status == EP_TIMEOUT ? EP_OK : status;
}

static void check_if_due(ep_gate *gate, char notice[NOTICE_SIZE])
{
    if (ep_pacer_needs_reading(&gate->pacer, ep_now()))
        gate->left_in_batch = 0;
    if (gate->is_paused)
        check_during_pause(gate);
    else if (gate->left_in_batch <= 0)
        check_before_batch(gate, notice);
}

static void announce_pacing(ep_gate *gate, char notice[NOTICE_SIZE])
{
    if (!gate->has_paced)
        snprintf(notice, NOTICE_SIZE, "the board is at %.1f C; spacing frames to stay below %g C",
                 gate->pacer.celsius, gate->max_celsius);
    gate->has_paced = true;
}

static ep_status wait_for_turn(ep_gate *gate, int frames, const ep_hooks *hooks, ep_error *error)
{
    for (;;) {
        char notice[NOTICE_SIZE] = "";
        check_if_due(gate, notice);
        EP_TRY(ep_pass_on(error, &gate->too_hot));
        double until = gate->pause_deadline;
        if (!gate->is_paused) {
            if (ep_pacer_admit(&gate->pacer, frames, ep_now(), &until))
                return EP_OK;
            announce_pacing(gate, notice);
        }
        EP_TRY(sleep_unlocked(gate, until, notice, hooks, error));
    }
}

ep_status ep_gate_pass(ep_gate *gate, int frames, const ep_hooks *hooks, ep_error *error)
{
    pthread_mutex_lock(&gate->mutex);
    const ep_status status = wait_for_turn(gate, frames, hooks, error);
    if (status == EP_OK)
        gate->left_in_batch -= frames;
    pthread_mutex_unlock(&gate->mutex);
    return status;
}

void ep_gate_report(ep_gate *gate, ep_info *info)
{
    pthread_mutex_lock(&gate->mutex);
    info->peak_celsius = gate->peak_celsius;
    info->paced_seconds = gate->pacer.paced_seconds;
    info->paused_seconds =
        gate->paused_seconds + (gate->is_paused ? ep_now() - gate->pause_start : 0);
    info->pauses = gate->pauses;
    info->lowest_mhz = gate->lowest_mhz;
    info->highest_mhz = gate->highest_mhz;
    info->throttled_batches = gate->throttled_batches;
    pthread_mutex_unlock(&gate->mutex);
}
