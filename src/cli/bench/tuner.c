/*
 * For each variant, the best height of tile, then the best group for that. The best of so many
 * timings is partly luck, so it then meets the default in a duel.
 */
#include "cli/bench/tuner.h"

#include "cli/report.h"
#include "cli/standard_streams.h"

#include <math.h>
#include <string.h>

enum {
    FIRST_ROUNDS = 2,
    LEADER_ROUNDS = 5,
};

static const double SAMPLE_SECONDS = 0.02;

static const int TILE_HEIGHTS[] = {4, 8, 12, 18, 24, 36, 60, 120};
static const int GPU_GROUPS[][2] = {{8, 1},  {8, 4},  {16, 1}, {16, 2}, {16, 4},
                                    {16, 8}, {32, 2}, {32, 4}, {48, 2}, {64, 2}};
static const int CPU_GROUPS[][2] = {{1, 1}, {6, 1}, {30, 1}};

json_t *json_candidate(const candidate *candidate)
{
    const ep_tuning *tuning = &candidate->tuning;
    return json_pack("{s:s, s:i, s:i, s:i, s:o}", "variant", tuning->variant, "rows_per_item",
                     tuning->rows_per_item, "group_width", tuning->group_width, "group_height",
                     tuning->group_height, "ms_per_frame", json_measure(candidate->milliseconds));
}

bool is_rejected(const candidate *candidate)
{
    return isinf(candidate->milliseconds);
}

static bool same_tuning(const ep_tuning *a, const ep_tuning *b)
{
    return strcmp(a->variant, b->variant) == 0 && a->rows_per_item == b->rows_per_item &&
           a->group_width == b->group_width && a->group_height == b->group_height;
}

/* The frames' ragged right edge and last rows are another path through the kernels. */
static ep_status verify_ragged(frame_set *set, const ep_tuning *tuning, ep_error *error)
{
    frame_set_release(set);
    EP_TRY(ep_use_tuning(set->context, tuning, error));
    frame_set ragged;
    ep_status status =
        frame_set_open(&ragged, set->context, set->format != EP_FORMAT_GREY, 333, 77, 1, error);
    if (status == EP_OK)
        status = frame_set_verify(&ragged, EP_TASK_FILTER, error);
    frame_set_close(&ragged);
    return status;
}

/* Another variant gets new frames, but checking their pixels warms them before they are timed. */
static ep_status time_tuning(frame_set *set, const ep_tuning *tuning, double *milliseconds,
                             ep_error *error)
{
    frame_set_release(set);
    EP_TRY(ep_use_tuning(set->context, tuning, error));
    EP_TRY(frame_set_acquire(set, error));
    timing timing;
    EP_TRY(frame_set_time(set, EP_TASK_FILTER, 0, SAMPLE_SECONDS, &timing, error));
    *milliseconds = mean_milliseconds(&timing);
    return EP_OK;
}

/* A candidate that the driver refuses, or that gives wrong pixels, merely loses. */
static ep_status reject_on_fault(candidate *candidate, ep_status status, const ep_error *error)
{
    if (status != EP_ERROR_DEVICE && status != EP_ERROR_MEMORY)
        return status;
    candidate->milliseconds = candidate->score = INFINITY;
    candidate->rejection = *error;
    return EP_OK;
}

static ep_status admit(tuner *tuner, ep_tuning tuning, candidate *entrant, ep_error *error)
{
    *entrant = (candidate){.tuning = tuning};
    return reject_on_fault(entrant, verify_ragged(&tuner->set, &tuning, error), error);
}

static ep_status sample(tuner *tuner, candidate *candidate, double *milliseconds, ep_error *error)
{
    *milliseconds = INFINITY;
    if (is_rejected(candidate))
        return EP_OK;
    const ep_status status = time_tuning(&tuner->set, &candidate->tuning, milliseconds, error);
    return reject_on_fault(candidate, status, error);
}

/* The two take turns to go first, so that drift favours neither. */
static ep_status alternate(tuner *tuner, candidate *challenger, duel_round *rounds, int count,
                           ep_error *error)
{
    for (int i = 0; i < count && !is_rejected(challenger); i++) {
        if (i % 2 == 0)
            EP_TRY(sample(tuner, challenger, &rounds[i].challenger_ms, error));
        EP_TRY(sample(tuner, &tuner->untuned, &rounds[i].default_ms, error));
        if (i % 2 == 1)
            EP_TRY(sample(tuner, challenger, &rounds[i].challenger_ms, error));
    }
    return EP_OK;
}

/* The fastest samples count: whatever else the machine does can only slow one down. */
static void score_hopefully(const tuner *tuner, candidate *candidate, const duel_round *rounds)
{
    double default_ms = INFINITY;
    candidate->milliseconds = INFINITY;
    for (int i = 0; i < FIRST_ROUNDS; i++) {
        default_ms = fmin(default_ms, rounds[i].default_ms);
        candidate->milliseconds = fmin(candidate->milliseconds, rounds[i].challenger_ms);
    }
    const struct candidate *untuned = &tuner->untuned;
    const double drift = is_rejected(untuned) ? 1 : default_ms / untuned->milliseconds;
    candidate->score = candidate->milliseconds / drift;
}

/* One lucky sample must not lead the search astray, so a would-be leader is timed further. */
static ep_status score(tuner *tuner, candidate *entrant, double leading_score, ep_error *error)
{
    const candidate *untuned = &tuner->untuned;
    duel_round rounds[LEADER_ROUNDS] = {0};
    EP_TRY(alternate(tuner, entrant, rounds, FIRST_ROUNDS, error));
    if (!is_rejected(entrant))
        score_hopefully(tuner, entrant, rounds);
    if (is_rejected(untuned) || entrant->score >= fmin(leading_score, untuned->score))
        return EP_OK;
    EP_TRY(alternate(tuner, entrant, rounds + FIRST_ROUNDS, LEADER_ROUNDS - FIRST_ROUNDS, error));
    if (!is_rejected(entrant) && !is_rejected(untuned))
        entrant->score = untuned->milliseconds * median_time_ratio(rounds, LEADER_ROUNDS);
    return EP_OK;
}

static void record(tuner *tuner, const candidate *candidate)
{
    const ep_tuning *tuning = &candidate->tuning;
    char result[256];
    if (is_rejected(candidate))
        snprintf(result, sizeof result, "rejected: %.200s", candidate->rejection.message);
    else if (is_rejected(&tuner->untuned))
        snprintf(result, sizeof result, "%9.4f ms", candidate->milliseconds);
    else
        snprintf(result, sizeof result, "%9.4f ms  %5.2f times the default's speed",
                 candidate->milliseconds, tuner->untuned.milliseconds / candidate->score);
    show("%-12s %4d rows  group %2dx%-2d %s", tuning->variant, tuning->rows_per_item,
         tuning->group_width, tuning->group_height, result);
    json_array_append_new(tuner->results, json_candidate(candidate));
}

static ep_status try_default(tuner *tuner, ep_tuning tuning, ep_error *error)
{
    candidate *untuned = &tuner->untuned;
    double milliseconds;
    EP_TRY(admit(tuner, tuning, untuned, error));
    EP_TRY(sample(tuner, untuned, &milliseconds, error));
    untuned->milliseconds = untuned->score = milliseconds;
    record(tuner, untuned);
    return EP_OK;
}

static ep_status try_tuning(tuner *tuner, ep_tuning tuning, candidate *best, ep_error *error)
{
    candidate candidate;
    EP_TRY(admit(tuner, tuning, &candidate, error));
    EP_TRY(score(tuner, &candidate, best->score, error));
    record(tuner, &candidate);
    if (candidate.score < best->score)
        *best = candidate;
    return EP_OK;
}

static bool gets_its_height(const tuner *tuner, const ep_tuning *tuning)
{
    const frame_set *set = &tuner->set;
    return tuning->rows_per_item < ep_tallest_tile(set->context, tuning, set->width, set->height);
}

static ep_status tune_variant(tuner *tuner, ep_tuning tuning, candidate *best, ep_error *error)
{
    const bool is_cpu = strcmp(tuner->info.device_type, "cpu") == 0;
    const int(*groups)[2] = is_cpu ? CPU_GROUPS : GPU_GROUPS;
    const size_t group_count = is_cpu ? EP_COUNT(CPU_GROUPS) : EP_COUNT(GPU_GROUPS);
    *best = (candidate){.tuning = tuning, .milliseconds = INFINITY, .score = INFINITY};
    /* Where the frame cuts the default's tiles short, it stands for every taller height. */
    if (!gets_its_height(tuner, &tuning))
        EP_TRY(try_tuning(tuner, tuning, best, error));
    for (size_t i = 0; i < EP_COUNT(TILE_HEIGHTS); i++) {
        tuning.rows_per_item = TILE_HEIGHTS[i];
        if (gets_its_height(tuner, &tuning))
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

static ep_status find_challenger(tuner *tuner, ep_error *error)
{
    const ep_kernel_facts facts = ep_describe_kernels(tuner->set.context);
    ep_tuning tuning = facts.untuned;
    EP_TRY(try_default(tuner, tuning, error));
    tuner->challenger = (candidate){.tuning = tuning, .milliseconds = INFINITY, .score = INFINITY};
    for (int i = 0; i < facts.variant_count; i++) {
        tuning.variant = facts.variants[i];
        candidate best;
        EP_TRY(tune_variant(tuner, tuning, &best, error));
        if (best.score < tuner->challenger.score)
            tuner->challenger = best;
    }
    return EP_OK;
}

static ep_status hold_duel(tuner *tuner, ep_error *error)
{
    candidate *untuned = &tuner->untuned, *challenger = &tuner->challenger;
    if (is_rejected(untuned) || challenger->score >= untuned->score ||
        same_tuning(&challenger->tuning, &untuned->tuning))
        return EP_OK;
    duel_round rounds[DUEL_ROUNDS] = {0};
    EP_TRY(alternate(tuner, challenger, rounds, DUEL_ROUNDS, error));
    if (is_rejected(challenger))
        record(tuner, challenger);
    if (is_rejected(challenger) || is_rejected(untuned))
        return EP_OK;
    tuner->verdict = judge_duel(rounds);
    tuner->has_verdict = true;
    untuned->milliseconds = tuner->verdict.default_ms;
    challenger->milliseconds = tuner->verdict.challenger_ms;
    return EP_OK;
}

ep_status tuner_measure(tuner *tuner, ep_error *error)
{
    EP_TRY(find_challenger(tuner, error));
    EP_TRY(hold_duel(tuner, error));
    if (is_rejected(&tuner->untuned) && is_rejected(&tuner->challenger))
        return ep_fail(error, EP_ERROR_DEVICE, "no variant works on %s", tuner->info.device_name);
    return EP_OK;
}
