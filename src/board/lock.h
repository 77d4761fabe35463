/* The GPU lock: flock on a file, as flock(1) takes it. */
#ifndef EP_BOARD_LOCK_H
#define EP_BOARD_LOCK_H

#include "base/error.h"
#include "base/list.h"

#include <stdatomic.h>

/*
 * An flock that this process keeps to itself. fork() would share it, and a child could then hold
 * it after its parent has closed it or died. All zero is a lock that is not held.
 */
typedef struct ep_lock {
    atomic_bool is_held;    /* any thread may look at these two */
    atomic_bool is_awaited; /* ep_lock_take() is in the queue for it */
    int file;
    EP_LINK_OF(ep_lock) link;
} ep_lock;

/* Takes over a descriptor that is locked already. *lock must not move while it is held. */
void ep_lock_hold(ep_lock *lock, int file);

/* Does nothing if it is not held. */
void ep_lock_drop(ep_lock *lock);

/* Closing alone would leave the lock with any child that still has the descriptor. */
void ep_unlock_and_close(int file);

/*
 * Queues for the GPU lock, or tries once if lock_timeout is 0. If the default file cannot be
 * opened, it warns and holds nothing.
 */
ep_status ep_lock_take(const ep_params *params, ep_lock *lock, ep_error *error);

/* The failure of a caller that has waited out lock_timeout behind another's ep_lock_take(). */
ep_status ep_lock_timed_out(const ep_params *params, ep_error *error);

const char *ep_lock_path(const ep_params *params);

/* "free", "held by ..." or why it cannot be told. Never waits, and creates nothing. */
void ep_lock_describe(const char *path, char *text, size_t size);

#endif
