#include "board/board.h"

#include "board/clock_recovery.h"

#include <math.h>
#include <unistd.h>

static const double COOLER_BY = 5;

void ep_board_init(ep_board *board, const ep_params *params)
{
    *board = (ep_board){.hooks = ep_hooks_of(params),
                        .max_celsius = params->max_celsius,
                        .cool_timeout = params->cool_timeout,
                        .opener = getpid(),
                        .peak_celsius = NAN};
    pthread_mutex_init(&board->mutex, NULL);
    ep_devfreq_find(params->sysfs_root, &board->gpu);
    ep_thermal_find(params->sysfs_root, &board->gpu, &board->thermal);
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

void ep_board_restore_clocks(ep_board *board)
{
    if (ep_board_is_inherited(board))
        return;
    pthread_mutex_lock(&board->mutex);
    ep_clocks_restore(&board->change);
    pthread_mutex_unlock(&board->mutex);
}

void ep_board_close(ep_board *board)
{
    if (ep_board_is_inherited(board))
        return;
    ep_board_restore_clocks(board);
    ep_lock_drop(&board->lock);
    pthread_mutex_destroy(&board->mutex);
}

/* Gives the hottest zone, or -1 if none is known. A sensor that fails in a pause has not cooled. */
static int read_zones(ep_board *board, bool is_paused)
{
    int hottest = -1;
    for (int i = 0; i < board->thermal.zone_count; i++) {
        const double celsius = ep_thermal_celsius(&board->thermal, i);
        if (!isnan(celsius) || !is_paused)
            board->readings[i] = celsius;
        if (board->readings[i] > (hottest < 0 ? -INFINITY : board->readings[hottest]))
            hottest = i;
    }
    if (hottest >= 0) {
        pthread_mutex_lock(&board->mutex);
        board->peak_celsius = fmax(board->peak_celsius, board->readings[hottest]);
        pthread_mutex_unlock(&board->mutex);
    }
    return hottest;
}

static void note_clock(ep_board *board)
{
    const int mhz = ep_to_mhz(ep_devfreq_read(&board->gpu, "cur_freq"));
    const bool is_throttled = ep_thermal_is_throttling(&board->thermal);
    pthread_mutex_lock(&board->mutex);
    board->throttled_batches += is_throttled;
    if (mhz > 0) {
        board->lowest_mhz = board->lowest_mhz ? EP_MIN(board->lowest_mhz, mhz) : mhz;
        board->highest_mhz = EP_MAX(board->highest_mhz, mhz);
    }
    pthread_mutex_unlock(&board->mutex);
}

bool ep_board_is_hot(ep_board *board)
{
    note_clock(board);
    const int hottest = read_zones(board, false);
    return hottest >= 0 && board->readings[hottest] >= board->max_celsius;
}

static void count_pause(ep_board *board, uint64_t pauses, double seconds)
{
    pthread_mutex_lock(&board->mutex);
    board->pauses += pauses;
    board->paused_seconds += seconds;
    pthread_mutex_unlock(&board->mutex);
}

ep_status ep_board_cool_down(ep_board *board, ep_error *error)
{
    const double target = board->max_celsius - COOLER_BY;
    const double start = ep_now(), deadline = ep_deadline(board->cool_timeout);
    int zone = read_zones(board, true);
    count_pause(board, 1, 0);
    ep_log(&board->hooks, EP_LOG_NOTICE, "too hot: %s is at %.1f C; pausing until it cools to %g C",
           board->thermal.zones[zone].type, board->readings[zone], target);
    ep_status status = EP_OK;
    while (board->readings[zone] > target &&
           (status = ep_pause(deadline, &board->hooks, error)) == EP_OK)
        zone = read_zones(board, true);
    count_pause(board, 0, ep_now() - start);
    if (status == EP_TIMEOUT)
        return ep_fail(error, EP_ERROR_HOT, "still too hot after %g s: %s is at %.1f C, not %g C",
                       board->cool_timeout, board->thermal.zones[zone].type, board->readings[zone],
                       target);
    return status;
}

void ep_board_report(ep_board *board, ep_info *info)
{
    pthread_mutex_lock(&board->mutex);
    info->governor = board->governor;
    info->peak_celsius = board->peak_celsius;
    info->paused_seconds = board->paused_seconds;
    info->pauses = board->pauses;
    info->lowest_mhz = board->lowest_mhz;
    info->highest_mhz = board->highest_mhz;
    info->throttled_batches = board->throttled_batches;
    pthread_mutex_unlock(&board->mutex);
}
