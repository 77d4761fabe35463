/* The GPU lock: flock on a file, as flock(1) takes it. */
#ifndef EP_BOARD_LOCK_H
#define EP_BOARD_LOCK_H

#include "base/error.h"

/*
 * Waits for the lock and gives the descriptor that holds it. That is -1, after a warning, if the
 * default file cannot be opened.
 */
ep_status ep_lock_take(const ep_params *params, int *lock, ep_error *error);

const char *ep_lock_path(const ep_params *params);

/* "free", "held by ..." or why it cannot be told. Never waits, and creates nothing. */
void ep_lock_describe(const char *path, char *text, size_t size);

#endif
