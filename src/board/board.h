/* The board as the library uses it: the lock, the clocks, and the temperature between batches. */
#ifndef EP_BOARD_BOARD_H
#define EP_BOARD_BOARD_H

#include "board/clocks.h"
#include "board/gate.h"

typedef struct ep_board {
    ep_devfreq gpu;
    ep_thermal thermal;
    ep_gate gate;
    char governor[EP_GOVERNOR_SIZE];
    ep_lock lock;
    bool locks_for_gpu; /* and for nothing else */
    pid_t opener;

    pthread_mutex_t mutex; /* guards the change once it is made, and the dropping of the lock */
    ep_clock_change change;
} ep_board;

/* Finds the GPU and its sensors, and changes nothing. `params` must name the sysfs root. */
void ep_board_init(ep_board *board, const ep_params *params);

/* Whether this process got the board by fork(). The clocks and the lock are then not its own. */
bool ep_board_is_inherited(const ep_board *board);

/* Takes the lock if it is called for, and restores the clocks of a run that was killed. */
ep_status ep_board_claim(ep_board *board, const ep_params *params, bool uses_gpu, ep_error *error);

/* For a board that was claimed without the GPU: EP_ERROR_LOCK at once if another has that. */
ep_status ep_board_try_gpu(ep_board *board, const ep_hooks *hooks, ep_error *error);

/* Drops a lock that was taken only because of the GPU. */
void ep_board_leave_gpu(ep_board *board);

ep_status ep_board_set_clocks(ep_board *board, const ep_params *params, ep_error *error);
void ep_board_restore_clocks(ep_board *board, const ep_hooks *hooks);

/* Drops the lock. The clocks must have been restored. */
void ep_board_close(ep_board *board);

#endif
