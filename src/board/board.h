/* The board as a context uses it: the lock, the clocks, and the temperature between batches. */
#ifndef EP_BOARD_BOARD_H
#define EP_BOARD_BOARD_H

#include "base/wait.h"
#include "board/clocks.h"
#include "board/thermal.h"

typedef struct ep_board {
    ep_hooks hooks;
    ep_devfreq gpu;
    ep_thermal thermal;
    double max_celsius, cool_timeout;
    double readings[EP_MAX_ZONES]; /* the latest; NaN where unknown */
    char governor[EP_GOVERNOR_SIZE];
    ep_lock lock;
    pid_t opener;

    pthread_mutex_t mutex; /* guards the rest, and is never held while waiting for the GPU */
    ep_clock_change change;
    double peak_celsius, paused_seconds;
    uint64_t pauses, throttled_batches;
    int lowest_mhz, highest_mhz;
} ep_board;

/* Only looks. `params` must name the sysfs root. */
void ep_board_init(ep_board *board, const ep_params *params);

/* Whether this process got the board by fork(). The clocks and the lock are then not its own. */
bool ep_board_is_inherited(const ep_board *board);

/* Takes the lock if it is called for, and restores the clocks of a run that was killed. */
ep_status ep_board_claim(ep_board *board, const ep_params *params, bool uses_gpu, ep_error *error);

/* Drops a lock that was taken only because of the GPU. */
void ep_board_leave_gpu(ep_board *board, const ep_params *params);

ep_status ep_board_set_clocks(ep_board *board, const ep_params *params, ep_error *error);
void ep_board_restore_clocks(ep_board *board);

/* Restores the clocks, then drops the lock. */
void ep_board_close(ep_board *board);

/* One thread at a time calls these two. */
bool ep_board_is_hot(ep_board *board);
ep_status ep_board_cool_down(ep_board *board, ep_error *error);

void ep_board_report(ep_board *board, ep_info *info);

#endif
