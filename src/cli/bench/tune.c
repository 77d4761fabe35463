/* `edgepipe tune`: chooses the default or its best challenger, says why, and saves it. */
#include "cli/bench/tuner.h"
#include "cli/commands.h"
#include "cli/open_context.h"
#include "cli/report.h"
#include "cli/standard_streams.h"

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

static void report_decision(const tuner *tuner, const decision *decision)
{
    report_set("tune", json_pack("{s:o, s:o, s:O, s:b, s:s, s:o}", "winner",
                                 json_candidate(decision->winner), "default",
                                 json_candidate(&tuner->untuned), "candidates", tuner->results,
                                 "kept_default", decision->winner == &tuner->untuned, "reason",
                                 decision->reason, "duel", json_duel(tuner)));
}

static void show_decision(const tuner *tuner, const decision *decision)
{
    const candidate *winner = decision->winner;
    char gain[64] = "";
    if (tuner->verdict.is_clear_gain)
        snprintf(gain, sizeof gain, "; %.2f times the default's speed",
                 tuner->untuned.milliseconds / winner->milliseconds);
    show("%s", decision->explanation);
    show("Best on %s: %s, %d rows, group %dx%d%s", tuner->info.device_name, winner->tuning.variant,
         winner->tuning.rows_per_item, winner->tuning.group_width, winner->tuning.group_height,
         gain);
}

/* The default is saved like any other winner, so that it outranks an older result. */
static ep_status save_winner(ep_context *context, const tuner *tuner, ep_error *error)
{
    const decision decision = decide(tuner);
    report_decision(tuner, &decision);
    ep_path saved;
    EP_TRY(ep_use_tuning(context, &decision.winner->tuning, error));
    EP_TRY(ep_save_tuning(context, NULL, &saved, error));
    show_decision(tuner, &decision);
    show("Saved as %s", saved.text);
    return EP_OK;
}

static ep_status tune(ep_context *context, const options *options, ep_error *error)
{
    tuner tuner = {.results = json_array()};
    ep_get_info(context, &tuner.info);
    ep_status status = frame_set_open_sized(&tuner.set, context, options, error);
    if (status == EP_OK)
        status = tuner_measure(&tuner, error);
    frame_set_close(&tuner.set);
    if (status == EP_OK)
        status = save_winner(context, &tuner, error);
    json_decref(tuner.results);
    return status;
}

outcome tune_command(const options *options)
{
    return run_on_opencl(options, ep_open_unchecked, tune);
}
