#include "cli/doctor/board_claims.h"

#include <string.h>

bool lock_is_held(const ep_params *params, ep_board_facts *board)
{
    return ep_inspect_board(params, board, NULL) == EP_OK && strstr(board->lock_state, "held by");
}

ep_status take_the_lock(const trial *trial, evidence *evidence, ep_error *error)
{
    (void)evidence;
    ep_params params = trial->subject->locking;
    ep_context *holder, *rival;
    if (params.no_lock)
        return skip(error, "--no-lock was given");
    if (!params.lock_file)
        return skip(error, "there is no GPU to lock");
    EP_TRY(ep_open(&params, &holder, error));
    params.lock_timeout = 0;
    if (ep_open(&params, &rival, NULL) == EP_OK)
        return refute(error,
                      "%s was taken twice at once; name a --lock-file on another file system",
                      params.lock_file);
    return EP_OK;
}

/* A holder that has a name is alive, and so is a neighbour whose turn has come. */
ep_status expect_the_lock_free(const trial *trial, evidence *evidence, ep_error *error)
{
    ep_board_facts board;
    if (evidence->outcome.status == EP_OK && lock_is_held(&trial->subject->locking, &board) &&
        !strstr(board.lock_state, "(pid "))
        return refute(error, "%s is still held after its holder was killed", board.lock_path);
    return EP_OK;
}

/* The highest step within the limits but below the upper one, or 0. */
static int lower_step(const ep_clock_facts *clocks)
{
    int best = 0;
    for (int i = 0; i < clocks->step_count; i++)
        if (clocks->steps_mhz[i] >= clocks->min_mhz && clocks->steps_mhz[i] < clocks->max_mhz)
            best = EP_MAX(best, clocks->steps_mhz[i]);
    return best;
}

ep_status lower_the_clock(const trial *trial, evidence *evidence, ep_error *error)
{
    const ep_board_facts *before = trial->subject->board;
    ep_params params = trial->subject->locking;
    params.max_mhz = lower_step(&before->clocks);
    if (!before->clocks.devfreq[0])
        return skip(error, "there is no GPU in %s/class/devfreq", before->sysfs_root);
    if (params.no_lock)
        return skip(error, "--no-lock rules out setting clocks");
    /* Under the kernel's cap, a limit of the user's cannot be read, and so could be lost. */
    if (before->is_throttling)
        return skip(error, "the kernel is throttling the GPU");
    if (before->clocks.pending_record.text[0] || !params.max_mhz)
        return skip(error, "the clocks have been set, and are left alone");
    ep_context *context;
    ep_board_facts now;
    EP_TRY(ep_open(&params, &context, error));
    EP_TRY(ep_inspect_board(&params, &now, error));
    add_figure(evidence, "max_mhz_before", before->clocks.max_mhz);
    add_figure(evidence, "max_mhz_at_the_kill", now.clocks.max_mhz);
    if (now.clocks.max_mhz > params.max_mhz)
        return refute(error, "the GPU did not take a maximum of %d MHz", params.max_mhz);
    return EP_OK;
}

/* Inspecting the board restores it as the next run would, so that is done whatever has happened. */
ep_status expect_the_clocks_back(const trial *trial, evidence *evidence, ep_error *error)
{
    const ep_clock_facts *before = &trial->subject->board->clocks;
    ep_board_facts now;
    EP_TRY(ep_inspect_board(&trial->subject->locking, &now, error));
    if (evidence->outcome.status != EP_OK)
        return EP_OK;
    add_figure(evidence, "max_mhz_after", now.clocks.max_mhz);
    const bool is_back = now.clocks.max_mhz == before->max_mhz &&
                         now.clocks.min_mhz == before->min_mhz &&
                         strcmp(now.clocks.governor, before->governor) == 0;
    if (!now.clocks.pending_record.text[0] && (is_back || now.is_throttling))
        return EP_OK;
    return refute(error,
                  "the clocks did not come back; write %d000000 to %s/class/devfreq/%s/max_freq",
                  before->max_mhz, now.sysfs_root, before->devfreq);
}
