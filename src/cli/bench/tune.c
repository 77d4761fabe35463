/* `edgepipe tune`: chooses the default or its best challenger, says why, and saves it. On a GPU it
 * then times the winner against native code, for `auto`. */
#include "cli/bench/tuner.h"
#include "cli/commands.h"
#include "cli/measuring/contest.h"
#include "cli/open_context.h"
#include "cli/report.h"
#include "cli/standard_streams.h"

#include <string.h>

typedef struct decision {
    const candidate *winner;
    const char *reason; /* for the report */
    char explanation[256];
} decision;

static decision decide(const tuner *tuner)
{
    if (is_rejected(&tuner->untuned))
        return (decision){&tuner->challenger, "default_rejected",
                          "The default is replaced, as it does not work on this device."};
    if (!tuner->has_verdict)
        return (decision){&tuner->untuned, "none_faster",
                          "The default stays, as nothing else that works was faster."};
    const bool is_clear = tuner->verdict.is_clear_gain;
    decision decision = {.winner = is_clear ? &tuner->challenger : &tuner->untuned,
                         .reason = is_clear ? "clear_gain" : "within_noise"};
    snprintf(decision.explanation, sizeof decision.explanation,
             "The default %s clear of the noise: the best candidate saved %d%% or more in %d of %d "
             "rounds against it, and needed %d.",
             is_clear ? "is replaced, as the gain is" : "stays, as no gain is", DUEL_MARGIN_PERCENT,
             tuner->verdict.wins, DUEL_ROUNDS, DUEL_WINS_NEEDED);
    return decision;
}

static json_t *json_duel(const tuner *tuner)
{
    if (!tuner->has_verdict)
        return json_null();
    return json_pack("{s:o, s:i, s:i, s:i}", "challenger", json_candidate(&tuner->challenger),
                     "rounds", DUEL_ROUNDS, "wins", tuner->verdict.wins, "wins_needed",
                     DUEL_WINS_NEEDED);
}

static json_t *json_decision(const tuner *tuner, const decision *decision)
{
    return json_pack("{s:o, s:o, s:O, s:b, s:s, s:o}", "winner", json_candidate(decision->winner),
                     "default", json_candidate(&tuner->untuned), "candidates", tuner->results,
                     "kept_default", decision->winner == &tuner->untuned, "reason",
                     decision->reason, "duel", json_duel(tuner));
}

static void show_decision(const tuner *tuner, const decision *decision)
{
    const candidate *winner = decision->winner;
    char gain[64] = "";
    if (tuner->verdict.is_clear_gain)
        snprintf(gain, sizeof gain, "; %.2f times the default's speed",
                 tuner->untuned.milliseconds / winner->milliseconds);
    show_wrapped("", "%s", decision->explanation);
    show_wrapped("", "Best on %s: %s, %d rows, group %dx%d%s", tuner->info.device_name,
                 winner->tuning.variant, winner->tuning.rows_per_item, winner->tuning.group_width,
                 winner->tuning.group_height, gain);
}

/* The default is saved like any other winner, so that it outranks an older result. */
static ep_status save_winner(const tuner *tuner, const decision *decision, ep_error *error)
{
    ep_path saved;
    EP_TRY(ep_use_tuning(tuner->set.context, &decision->winner->tuning, error));
    EP_TRY(ep_save_tuning(tuner->set.context, NULL, &saved, error));
    show_decision(tuner, decision);
    show("Saved as %s", saved.text);
    return EP_OK;
}

static json_t *json_cost(const timing *timing)
{
    return json_pack("{s:f, s:f, s:f}", "wall_ms", timing->cost.wall_ms, "p99_ms", timing->p99_ms,
                     "cpu_ms", timing->cost.cpu_ms);
}

static json_t *show_contest(const contest *result)
{
    json_t *ways = json_object();
    show("%s", "");
    show("%-16s %12s %8s %8s %14s %8s %8s", "ms a frame", "GPU: wall", "p99", "CPU", "native: wall",
         "p99", "CPU");
    for (unsigned way = 0; way < EP_WAY_COUNT && result->gpu[way].frames; way++) {
        const timing *gpu = &result->gpu[way], *native = &result->native[way];
        show("  %-14s %12.3f %8.3f %8.3f %14.3f %8.3f %8.3f", way_in_words(way), gpu->cost.wall_ms,
             gpu->p99_ms, gpu->cost.cpu_ms, native->cost.wall_ms, native->p99_ms,
             native->cost.cpu_ms);
        json_object_set_new(
            ways, ep_way_name(way),
            json_pack("{s:o, s:o}", "gpu", json_cost(gpu), "native", json_cost(native)));
    }
    return ways;
}

static ep_status choose_for_auto(frame_set *set, const ep_params *params, json_t *findings,
                                 ep_error *error)
{
    const contest_rules rules = {ALL_WAYS, .seconds = CONTEST_SECONDS};
    contest result;
    ep_path saved;
    char choice[160];
    EP_TRY(contest_hold(set, params, &rules, &result, error));
    json_object_set_new(findings, "ways", show_contest(&result));
    EP_TRY(contest_save(set->context, &result, &saved, error));
    contest_describe(&result, choice, sizeof choice);
    show_wrapped("", "%s", choice);
    show("Saved as %s", saved.text);
    return EP_OK;
}

static ep_status conclude(tuner *tuner, const ep_params *params, ep_error *error)
{
    const decision decision = decide(tuner);
    json_t *findings = json_decision(tuner, &decision);
    frame_set_release(&tuner->set);
    ep_status status = save_winner(tuner, &decision, error);
    if (status == EP_OK && strcmp(tuner->info.device_type, "gpu") == 0)
        status = choose_for_auto(&tuner->set, params, findings, error);
    report_set("tune", findings);
    return status;
}

static ep_status tune(ep_context *context, const options *options, ep_error *error)
{
    tuner tuner = {.results = json_array()};
    ep_get_info(context, &tuner.info);
    ep_status status = frame_set_open_sized(&tuner.set, context, options, error);
    if (status == EP_OK)
        status = tuner_measure(&tuner, error);
    if (status == EP_OK)
        status = conclude(&tuner, &options->params, error);
    frame_set_close(&tuner.set);
    json_decref(tuner.results);
    return status;
}

outcome tune_command(const options *options)
{
    if (options->params.overlay >= 0)
        return wrong_usage(FRAME_SET_HAS_NO_OVERLAY);
    return run_on_opencl(options, ep_open_unchecked, tune);
}
