/*
 * A place in the kernel's queue for an flock. One that only tries now and then never gets a turn
 * between others that queue. flock() has no timeout, so a thread waits in it, and is cancelled.
 */
#ifndef EP_BOARD_LOCK_QUEUE_H
#define EP_BOARD_LOCK_QUEUE_H

#include "base/wait.h"

typedef struct ep_lock_queue {
    int file;
    pid_t owner; /* the process that has the thread; 0 if none could be started */
    pthread_t thread;
    ep_monitor monitor; /* guards is_served */
    bool is_served;
} ep_lock_queue;

/* From now until ep_lock_queue_leave(), `file` may become locked at any time. */
void ep_lock_queue_join(ep_lock_queue *queue, int file);

/* As ep_pause(), but the lock's arrival ends the sleep. */
ep_status ep_lock_queue_wait(ep_lock_queue *queue, double deadline, const ep_hooks *hooks,
                             ep_error *error);

void ep_lock_queue_leave(ep_lock_queue *queue);

#endif
