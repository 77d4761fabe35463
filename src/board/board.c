#include "board/board.h"

#include "board/clock_recovery.h"

#include <unistd.h>

static bool asks_for_lock(const ep_params *params)
{
    return params->lock_file || ep_wants_clocks(params);
}

void ep_board_init(ep_board *board, const ep_params *params)
{
    *board =
        (ep_board){.locks_for_gpu = !params->no_lock && !asks_for_lock(params), .opener = getpid()};
    pthread_mutex_init(&board->mutex, NULL);
    ep_devfreq_find(params->sysfs_root, &board->gpu);
    ep_thermal_find(params->sysfs_root, &board->gpu, &board->thermal);
    ep_gate_init(&board->gate, &board->gpu, &board->thermal, params);
}

bool ep_board_is_inherited(const ep_board *board)
{
    return board->opener != getpid();
}

ep_status ep_board_claim(ep_board *board, const ep_params *params, bool uses_gpu, ep_error *error)
{
    if (ep_wants_clocks(params))
        EP_TRY(ep_clocks_check(&board->gpu, params, error));
    if (!params->no_lock && (uses_gpu || asks_for_lock(params)))
        EP_TRY(ep_lock_take(params, &board->lock, error));
    ep_clocks_recover(&board->gpu, &board->thermal, params);
    return EP_OK;
}

ep_status ep_board_try_gpu(ep_board *board, const ep_hooks *hooks, ep_error *error)
{
    const ep_params at_once = {.log = hooks->log, .user = hooks->user, .lock_timeout = 0};
    char holder[128];
    if (!board->locks_for_gpu || ep_lock_take(&at_once, &board->lock, NULL) == EP_OK)
        return EP_OK;
    ep_lock_describe(ep_lock_path(&at_once), holder, sizeof holder);
    return ep_fail(error, EP_ERROR_LOCK, "the GPU lock %s is %s", ep_lock_path(&at_once), holder);
}

void ep_board_leave_gpu(ep_board *board)
{
    pthread_mutex_lock(&board->mutex);
    if (board->locks_for_gpu)
        ep_lock_drop(&board->lock);
    pthread_mutex_unlock(&board->mutex);
}

ep_status ep_board_set_clocks(ep_board *board, const ep_params *params, ep_error *error)
{
    if (ep_wants_clocks(params))
        EP_TRY(ep_clocks_change(&board->gpu, &board->thermal, params, &board->change, error));
    ep_devfreq_governor(&board->gpu, board->governor);
    return EP_OK;
}

void ep_board_restore_clocks(ep_board *board, const ep_hooks *hooks)
{
    if (ep_board_is_inherited(board))
        return;
    ep_error error;
    pthread_mutex_lock(&board->mutex);
    const ep_status status = ep_clocks_restore(&board->change, &error);
    pthread_mutex_unlock(&board->mutex);
    if (status != EP_OK)
        ep_log(hooks, EP_LOG_WARNING, "the GPU clocks are left for the next run to restore: %s",
               error.message);
}

void ep_board_close(ep_board *board)
{
    ep_lock_drop(&board->lock);
    ep_gate_destroy(&board->gate);
    pthread_mutex_destroy(&board->mutex);
}
