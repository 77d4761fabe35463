/* A child is killed when its claim is settled, so nothing here is closed. */
#include "cli/doctor/way_claims.h"

#include "cli/measuring/contest.h"

#include <math.h>

/* What the pacing of frames promises. */
static const double OVERSHOOT_CELSIUS = 1;

static ep_status open_pictures(const trial *trial, const ep_params *params, frame_set *set,
                               ep_error *error)
{
    ep_context *context;
    EP_TRY(open_on_trial(trial, params, &context, error));
    return frame_set_open(set, context, false, trial->subject->width, trial->subject->height,
                          MAX_SET, error);
}

static void add_costs(evidence *evidence, const char *device, const timing *timing)
{
    if (!timing->frames)
        return;
    add_figure(evidence, ep_path_of("%s_wall_ms", device).text, timing->cost.wall_ms);
    add_figure(evidence, ep_path_of("%s_p99_ms", device).text, timing->p99_ms);
    add_figure(evidence, ep_path_of("%s_cpu_ms", device).text, timing->cost.cpu_ms);
}

static void note_copies(evidence *evidence, const contest *result)
{
    if (result->gpu_copies_dmabufs)
        snprintf(evidence->note, sizeof evidence->note, "the GPU gets them through a copy");
}

static ep_status time_way(const trial *trial, double rate, evidence *evidence, ep_error *error)
{
    const ep_params *params = &trial->subject->params;
    const contest_rules rules = {1U << trial->way, 0, trial->seconds / 2, rate};
    frame_set set;
    contest result;
    EP_TRY(open_pictures(trial, params, &set, error));
    EP_TRY(contest_hold(&set, params, &rules, &result, error));
    add_costs(evidence, "gpu", &result.gpu[trial->way]);
    add_costs(evidence, "native", &result.native[trial->way]);
    note_copies(evidence, &result);
    return EP_OK;
}

ep_status time_flat_out(const trial *trial, evidence *evidence, ep_error *error)
{
    return time_way(trial, 0, evidence, error);
}

ep_status time_at_30_fps(const trial *trial, evidence *evidence, ep_error *error)
{
    return time_way(trial, 30, evidence, error);
}

/* Two small frames stay in the caches, where a missing flush would leave the last picture. */
ep_status check_changing_dmabufs(const trial *trial, evidence *evidence, ep_error *error)
{
    const ep_params *params = &trial->subject->params;
    const contest_rules rules = {1U << EP_WAY_DMABUF, .frames = 4};
    ep_context *context;
    frame_set set;
    contest result = {0};
    EP_TRY(open_on_trial(trial, params, &context, error));
    EP_TRY(frame_set_open(&set, context, false, 296, 100, 2, error));
    for (int round = 0; round < 1 + (int)(20 * trial->seconds); round++)
        EP_TRY(contest_hold(&set, params, &rules, &result, error));
    note_copies(evidence, &result);
    return EP_OK;
}

ep_status store_the_choice(const trial *trial, evidence *evidence, ep_error *error)
{
    const ep_params params = params_for(trial->subject, trial->family);
    const contest_rules rules = {ALL_WAYS, .seconds = trial->seconds / (2 * EP_WAY_COUNT)};
    frame_set set;
    contest result;
    ep_path saved;
    EP_TRY(open_pictures(trial, &params, &set, error));
    EP_TRY(contest_hold(&set, &params, &rules, &result, error));
    for (unsigned way = 0; way < EP_WAY_COUNT && result.gpu[way].frames; way++) {
        const char *name = ep_way_name(way);
        add_figure(evidence, ep_path_of("%s_gpu_ms", name).text, result.gpu[way].cost.wall_ms);
        add_figure(evidence, ep_path_of("%s_native_ms", name).text,
                   result.native[way].cost.wall_ms);
    }
    EP_TRY(contest_save(set.context, &result, &saved, error));
    contest_describe(&result, evidence->note, sizeof evidence->note);
    return EP_OK;
}

static void add_rates(evidence *evidence, const timing *timing, const json_t *rates)
{
    double rate = NAN, slowest = INFINITY;
    add_figure(evidence, "frames_per_second", 1e3 / mean_milliseconds(timing));
    for (size_t i = 0; i < json_array_size(rates); i++) {
        rate = json_real_value(json_object_get(json_array_get(rates, i), "frames_per_second"));
        slowest = fmin(slowest, rate);
        if (i == 0)
            add_figure(evidence, "first_frames_per_second", rate);
    }
    add_figure(evidence, "last_frames_per_second", rate);
    add_figure(evidence, "least_frames_per_second", slowest);
    add_figure(evidence, "p99_ms", timing->p99_ms);
}

static void add_heat(evidence *evidence, const ep_info *info)
{
    add_figure(evidence, "peak_celsius", info->peak_celsius);
    add_figure(evidence, "paced_seconds", info->paced_seconds);
    add_figure(evidence, "paused_seconds", info->paused_seconds);
    add_figure(evidence, "throttled_batches", (double)info->throttled_batches);
    if (info->lowest_mhz)
        add_figure(evidence, "lowest_mhz", info->lowest_mhz);
}

ep_status sustain_the_load(const trial *trial, evidence *evidence, ep_error *error)
{
    const ep_params *params = &trial->subject->params;
    const host_load load = {HOST_QUEUE, .seconds = trial->seconds, .rates = json_array()};
    frame_set set;
    timing timing;
    ep_info info;
    EP_TRY(open_pictures(trial, params, &set, error));
    const ep_status status = time_host(&set, &set.context, 1, &load, &timing, error);
    if (status == EP_OK)
        add_rates(evidence, &timing, load.rates);
    ep_get_info(set.context, &info);
    add_heat(evidence, &info);
    snprintf(evidence->note, sizeof evidence->note, "on %s", info.device_name);
    if (info.peak_celsius > params->max_celsius + OVERSHOOT_CELSIUS)
        return refute(error, "the board reached %.1f C, and the limit is %g", info.peak_celsius,
                      params->max_celsius);
    return status;
}
