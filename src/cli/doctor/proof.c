#include "cli/doctor/proof.h"

#include "cli/doctor/board_claims.h"
#include "cli/doctor/child.h"
#include "cli/doctor/kernel_claims.h"
#include "cli/doctor/rulings.h"
#include "cli/doctor/way_claims.h"
#include "cli/measuring/machine.h"
#include "cli/messages.h"
#include "cli/open_context.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/standard_streams.h"
#include "options/values.h"

#include <math.h>
#include <string.h>

static const double DEADLINE = 275; /* for the last claim, since the command began */
/* What is kept for a claim: its setting up, and its measuring with the checks between the turns. */
static const double SETUP_SECONDS = 2, WITH_CHECKS = 1.15;
static const double IDLE_SECONDS = 30, COOLING_SECONDS = 15, LOCK_SECONDS = 3;

enum {
    MINUTE = 60,

    QUIET_BOARD = 1 << 0, /* this process holds the lock, and has set the user's clocks */
    OPENCL = 1 << 1 | QUIET_BOARD,
    GPU = 1 << 2 | OPENCL,
    HEAP = 1 << 3 | QUIET_BOARD,
};

typedef struct claim {
    const char *name;
    claim_test *test; /* in a child */
    unsigned needs;
    double seconds; /* of measuring */
    family family;
    ep_way way;
    claim_test *afterwards; /* in this process, however the child ended; or NULL */
} claim;

/*
 * Those that take the lock themselves come first. Those whose builds no other claim needs come
 * late, so that a slow compiler costs them alone.
 */
static const claim CLAIMS[] = {
    {"lock", take_the_lock, .afterwards = expect_the_lock_free},
    {"clocks_after_kill", lower_the_clock, .afterwards = expect_the_clocks_back},
    {"pixels_native", check_native_code, .needs = 0},
    {"pixels_default", check_family, OPENCL, .family = FAMILY_DEFAULT},
    {"pixels_wide_blur", check_family, OPENCL, .family = FAMILY_WIDE_BLUR},
    {"pixels_canny", check_family, OPENCL, .family = FAMILY_CANNY},
    {"binary_load", time_load, .needs = OPENCL},
    {"bandwidth", time_bandwidth, QUIET_BOARD, .seconds = 2},
    {"launch_cost", time_launches, OPENCL, .seconds = 0.5},
    {"queue", time_flat_out, QUIET_BOARD, 2, .way = EP_WAY_QUEUE},
    {"plain", time_flat_out, QUIET_BOARD, 2, .way = EP_WAY_PLAIN},
    {"dmabuf", time_flat_out, HEAP, 2, .way = EP_WAY_DMABUF},
    {"queue_30fps", time_at_30_fps, QUIET_BOARD, 7, .way = EP_WAY_QUEUE},
    {"plain_30fps", time_at_30_fps, QUIET_BOARD, 7, .way = EP_WAY_PLAIN},
    {"dmabuf_30fps", time_at_30_fps, HEAP, 7, .way = EP_WAY_DMABUF},
    {"dmabuf_changing", check_changing_dmabufs, HEAP, .seconds = 1},
    {"auto_default", store_the_choice, GPU, 3, .family = FAMILY_DEFAULT},
    {"auto_wide_blur", store_the_choice, GPU, 3, .family = FAMILY_WIDE_BLUR},
    {"auto_canny", store_the_choice, GPU, 3, .family = FAMILY_CANNY},
    {"pixels_levels", check_family, OPENCL, .family = FAMILY_LEVELS},
    {"pixels_colour", check_family, OPENCL, .family = FAMILY_COLOUR},
    {"pixels_gradients", check_gradients, .needs = OPENCL},
    {"binary_build", time_build, .needs = OPENCL},
    {"watchdog", check_watchdog, .needs = GPU},
    {"sustained_load", sustain_the_load, QUIET_BOARD, .seconds = MINUTE},
};

typedef struct proof {
    const options *options;
    survey survey;
    ep_board_facts board;
    subject subject;
    double scale; /* of every measurement's length */
    bool has_tried_to_hold;
    ep_error not_held;
} proof;

typedef struct attempt {
    const claim *claim;
    trial trial;
} attempt;

static ep_params with_default_filter(const ep_params *given)
{
    ep_params params = native_params(given);
    for (const ep_option *option = ep_options(); option->name; option++)
        if (option->scope == EP_SCOPE_FILTER)
            ep_option_parse(option, NULL, &params);
    params.log = NULL;
    return params;
}

static subject subject_of(const proof *proof)
{
    const ep_params *given = &proof->options->params;
    const ep_device_list *list = proof->survey.list;
    const video_layout *size = &proof->options->video;
    subject subject = {.params = with_default_filter(given),
                       .locking = with_default_filter(given),
                       .gpu = list->picked < 0 ? NULL : &list->devices[list->picked],
                       .board = &proof->board,
                       .width = size->width ? size->width : 1920,
                       .height = size->width ? size->height : 1080};
    subject.params.no_lock = true;
    subject.params.cool_timeout = fmin(given->cool_timeout, COOLING_SECONDS * proof->scale);
    if (subject.gpu) {
        subject.params.device = EP_DEVICE_OPENCL;
        subject.params.device_index = list->picked;
    }
    subject.locking.threads = 1;
    if (given->lock_timeout < 0 || given->lock_timeout > LOCK_SECONDS)
        subject.locking.lock_timeout = LOCK_SECONDS;
    if (!given->no_lock && (given->lock_file || list->has_gpu || proof->board.clocks.devfreq[0]))
        subject.locking.lock_file = proof->board.lock_path;
    return subject;
}

/* A child could be killed with the clocks changed, so this process has them, and the lock. */
static ep_status hold_the_board(const proof *proof, ep_error *error)
{
    const ep_params *given = &proof->options->params;
    ep_params params = proof->subject.locking;
    params.governor = given->governor;
    params.min_mhz = given->min_mhz;
    params.max_mhz = given->max_mhz;
    ep_context *context;
    ep_board_facts now;
    ep_status status = open_context(&params, &context, error);
    /* As any run does, it goes on without a default lock that cannot be opened. */
    if (status == EP_ERROR_LOCK && !given->lock_file && !lock_is_held(&params, &now)) {
        params.lock_file = NULL;
        status = open_context(&params, &context, error);
    }
    if (status == EP_ERROR_CLOCK)
        report_error(error);
    let_new_threads_settle();
    return status;
}

static ep_status meet_needs(proof *proof, unsigned needs, ep_error *error)
{
    const ep_device_facts *gpu = proof->subject.gpu;
    if ((needs & OPENCL) == OPENCL && !gpu)
        return skip(error, "it needs a GPU");
    if ((needs & GPU) == GPU && strcmp(gpu->type, "gpu") != 0)
        return skip(error, "the device is no GPU");
    if ((needs & HEAP) == HEAP && !proof->survey.has_heap)
        return skip(error, "it needs /dev/dma_heap/system");
    if (!needs)
        return EP_OK;
    if (proof->survey.has_hung)
        return skip(error, "the driver has hung");
    if (!proof->has_tried_to_hold)
        proof->not_held.status = hold_the_board(proof, &proof->not_held);
    proof->has_tried_to_hold = true;
    return proof->not_held.status == EP_OK ? EP_OK : ep_pass_on(error, &proof->not_held);
}

static double seconds_of(const proof *proof, const claim *claim)
{
    return claim->seconds * (claim->seconds == MINUTE ? proof->scale : fmin(proof->scale, 1));
}

/* A slow compiler may use up the slack, but not the time of the claims that follow. */
static double deadline_of(const proof *proof, const claim *current)
{
    double deadline = DEADLINE + WITH_CHECKS * MINUTE * fmax(proof->scale - 1, 0);
    for (const claim *later = current + 1; later < CLAIMS + EP_COUNT(CLAIMS); later++)
        deadline -= SETUP_SECONDS + WITH_CHECKS * seconds_of(proof, later);
    return deadline;
}

static void run_test(const void *input, void *result)
{
    const attempt *attempt = input;
    evidence *evidence = result;
    evidence->outcome.status = attempt->claim->test(&attempt->trial, evidence, &evidence->outcome);
}

static void show_progress(const claim *claim, double seconds)
{
    if (status_line_is_shown())
        status_line_show(ep_path_of("trying %s", claim->name).text);
    else if (seconds > 10)
        say(NORMAL, "%s takes %.0f s", claim->name, seconds);
}

static void try_claim(proof *proof, const claim *claim, evidence *evidence)
{
    const double seconds = seconds_of(proof, claim), building = proof->subject.params.build_timeout;
    const double idle = building < 0 ? IDLE_SECONDS : fmin(building, IDLE_SECONDS);
    const attempt attempt = {
        claim, {&proof->subject, claim->family, claim->way, seconds, seconds + 2 * idle}};
    const child_work work = {run_test, &attempt, sizeof *evidence, {seconds + idle, EP_FOREVER}};
    ep_error error;
    if (meet_needs(proof, claim->needs, &evidence->outcome) != EP_OK)
        return;
    show_progress(claim, seconds);
    set_children_deadline(deadline_of(proof, claim));
    if (run_in_child(&work, evidence, &error) != EP_OK)
        evidence->outcome = error;
    if (claim->afterwards && claim->afterwards(&attempt.trial, evidence, &error) != EP_OK)
        evidence->outcome = error;
    proof->survey.has_hung |= evidence->outcome.status == EP_ERROR_HUNG;
    if (status_line_is_shown())
        status_line_show("");
}

json_t *try_claims(const options *options, const survey *survey)
{
    proof proof = {options, *survey, .scale = options->seconds > 0 ? options->seconds / MINUTE : 1};
    json_t *claims = json_array();
    /* The survey's builds may have warmed the board, so it is read again. */
    ep_inspect_board(&options->params, &proof.board, NULL);
    proof.subject = subject_of(&proof);
    json_t *machine = report_machine(proof.board.sysfs_root, proof.subject.gpu);
    show("Claims, at %dx%d", proof.subject.width, proof.subject.height);
    show_machine(machine);
    json_decref(machine);
    for (size_t i = 0; i < EP_COUNT(CLAIMS) && !signals_caught(); i++) {
        evidence evidence = {0};
        try_claim(&proof, &CLAIMS[i], &evidence);
        add_ruling(claims, EP_COUNT(CLAIMS), &proof.subject, CLAIMS[i].name, &evidence);
    }
    close_context();
    sum_up_rulings(claims);
    set_children_deadline(report_seconds() + 10);
    return claims;
}
