#include "board/board.h"

#include "board/clock_recovery.h"

#include <unistd.h>

void ep_board_init(ep_board *board, const ep_params *params)
{
    *board = (ep_board){.opener = getpid()};
    pthread_mutex_init(&board->mutex, NULL);
    ep_devfreq_find(params->sysfs_root, &board->gpu);
    ep_thermal_find(params->sysfs_root, &board->gpu, &board->thermal);
    ep_gate_init(&board->gate, &board->gpu, &board->thermal, params);
}

bool ep_board_is_inherited(const ep_board *board)
{
    return board->opener != getpid();
}

static bool asks_for_lock(const ep_params *params)
{
    return params->lock_file || ep_wants_clocks(params);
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

void ep_board_leave_gpu(ep_board *board, const ep_params *params)
{
    if (!asks_for_lock(params))
        ep_lock_drop(&board->lock);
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
