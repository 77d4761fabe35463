/* `edgepipe tune`: for each variant, the best height of tile, then the best group for that. */
#include "cli/bench/frame_set.h"
#include "cli/commands.h"
#include "cli/open_context.h"
#include "cli/report.h"
#include "cli/standard_streams.h"
#include "inspect/kernels.h"

#include <math.h>
#include <string.h>

enum {
    SAMPLES = 3
};

static const double SAMPLE_SECONDS = 0.04;
/* A candidate must win by more than timings vary, or the default stays. */
static const double WINNING_MARGIN = 0.97;

static const int TILE_HEIGHTS[] = {4, 8, 12, 18, 24, 36, 60, 120};
static const int GPU_GROUPS[][2] = {{8, 1},  {8, 4},  {16, 1}, {16, 2}, {16, 4},
                                    {16, 8}, {32, 2}, {32, 4}, {48, 2}, {64, 2}};
static const int CPU_GROUPS[][2] = {{1, 1}, {6, 1}, {30, 1}};

typedef struct candidate {
    ep_tuning tuning;
    double milliseconds;
} candidate;

typedef struct tuner {
    frame_set set;
    ep_info info;
    json_t *results;
} tuner;

static json_t *json_candidate(const candidate *candidate)
{
    const ep_tuning *tuning = &candidate->tuning;
    return json_pack("{s:s, s:i, s:i, s:i, s:o}", "variant", tuning->variant, "rows_per_item",
                     tuning->rows_per_item, "group_width", tuning->group_width, "group_height",
                     tuning->group_height, "ms_per_frame", json_measure(candidate->milliseconds));
}

/* The fastest sample counts: whatever else the machine does can only slow one down. */
static ep_status time_candidate(tuner *tuner, candidate *candidate, ep_error *error)
{
    frame_set *set = &tuner->set;
    frame_set_release(set);
    EP_TRY(ep_use_tuning(set->context, &candidate->tuning, error));
    /* The frames' ragged right edge and last rows are another path through the kernels. */
    frame_set ragged;
    ep_status status =
        frame_set_open(&ragged, set->context, set->format != EP_FORMAT_GREY, 333, 77, 1, error);
    if (status == EP_OK)
        status = frame_set_verify(&ragged, EP_TASK_FILTER, error);
    frame_set_close(&ragged);
    EP_TRY(status);
    EP_TRY(frame_set_acquire(set, error));
    for (int sample = 0; sample < SAMPLES; sample++) {
        timing timing;
        EP_TRY(frame_set_time(set, EP_TASK_FILTER, 0, SAMPLE_SECONDS, &timing, error));
        candidate->milliseconds = fmin(candidate->milliseconds, timing_milliseconds(&timing));
    }
    return EP_OK;
}

/* A candidate that the driver refuses, or that gives wrong pixels, merely loses. */
static ep_status try_tuning(tuner *tuner, ep_tuning tuning, candidate *best, ep_error *error)
{
    candidate candidate = {tuning, INFINITY};
    const ep_status status = time_candidate(tuner, &candidate, error);
    char result[256];
    if (status == EP_OK) {
        snprintf(result, sizeof result, "%9.4f ms", candidate.milliseconds);
    } else {
        snprintf(result, sizeof result, "rejected: %.200s", error->message);
        candidate.milliseconds = INFINITY;
    }
    if (status != EP_OK && status != EP_ERROR_DEVICE && status != EP_ERROR_MEMORY)
        return status;
    show("%-12s %4d rows  group %2dx%-2d %s", tuning.variant, tuning.rows_per_item,
         tuning.group_width, tuning.group_height, result);
    json_array_append_new(tuner->results, json_candidate(&candidate));
    if (candidate.milliseconds < best->milliseconds)
        *best = candidate;
    return EP_OK;
}

static ep_status tune_variant(tuner *tuner, ep_tuning tuning, candidate *best, ep_error *error)
{
    const bool is_cpu = strcmp(tuner->info.device_type, "cpu") == 0;
    const int(*groups)[2] = is_cpu ? CPU_GROUPS : GPU_GROUPS;
    const size_t group_count = is_cpu ? EP_COUNT(CPU_GROUPS) : EP_COUNT(GPU_GROUPS);
    *best = (candidate){tuning, INFINITY};
    for (size_t i = 0; i < EP_COUNT(TILE_HEIGHTS); i++) {
        tuning.rows_per_item = TILE_HEIGHTS[i];
        EP_TRY(try_tuning(tuner, tuning, best, error));
    }
    tuning = best->tuning;
    for (size_t i = 0; i < group_count; i++) {
        tuning.group_width = groups[i][0];
        tuning.group_height = groups[i][1];
        EP_TRY(try_tuning(tuner, tuning, best, error));
    }
    return EP_OK;
}

static ep_status find_winner(tuner *tuner, candidate *untuned, candidate *winner, ep_error *error)
{
    const ep_kernel_facts facts = ep_describe_kernels(tuner->set.context);
    ep_tuning tuning = facts.untuned;
    *untuned = (candidate){tuning, INFINITY};
    EP_TRY(try_tuning(tuner, tuning, untuned, error));
    *winner = *untuned;
    for (int i = 0; i < facts.variant_count; i++) {
        tuning.variant = facts.variants[i];
        candidate best;
        EP_TRY(tune_variant(tuner, tuning, &best, error));
        if (best.milliseconds < WINNING_MARGIN * winner->milliseconds)
            *winner = best;
    }
    if (isinf(winner->milliseconds))
        return ep_fail(error, EP_ERROR_DEVICE, "no variant works on %s", tuner->info.device_name);
    return EP_OK;
}

static ep_status tune(ep_context *context, const options *options, ep_error *error)
{
    tuner tuner = {.results = json_array()};
    ep_get_info(context, &tuner.info);
    candidate untuned, winner;
    ep_status status = frame_set_open_sized(&tuner.set, context, options, error);
    if (status == EP_OK)
        status = find_winner(&tuner, &untuned, &winner, error);
    frame_set_close(&tuner.set);
    if (status != EP_OK) {
        json_decref(tuner.results);
        return status;
    }
    report_set("tune", json_pack("{s:o, s:o, s:o}", "winner", json_candidate(&winner), "default",
                                 json_candidate(&untuned), "candidates", tuner.results));
    ep_path saved;
    EP_TRY(ep_use_tuning(context, &winner.tuning, error));
    EP_TRY(ep_save_tuning(context, NULL, &saved, error));
    show("Best on %s: %s, %d rows, group %dx%d; %.2f times the default's speed",
         tuner.info.device_name, winner.tuning.variant, winner.tuning.rows_per_item,
         winner.tuning.group_width, winner.tuning.group_height,
         untuned.milliseconds / winner.milliseconds);
    show("Saved as %s", saved.text);
    return EP_OK;
}

outcome tune_command(const options *options)
{
    return run_on_opencl(options, ep_open_unchecked, tune);
}
