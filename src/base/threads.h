/* Starting threads, and what they cost. */
#ifndef EP_BASE_THREADS_H
#define EP_BASE_THREADS_H

#include "base/error.h"

#include <pthread.h>

/* The memory that each thread needs apart from frames: its rows, an encoder and its used stack. */
enum {
    EP_THREAD_BYTES = 5 << 18
};

/* Starts a thread that takes no signals, so that they reach the program's own threads. */
ep_status ep_thread_start(pthread_t *thread, void *(*run)(void *), void *argument, ep_error *error);

enum {
    EP_SMALL_STACK_BYTES = 1 << 20
};

/* The same with a small stack, for a thread that never calls a driver or the caller's code. */
ep_status ep_small_thread_start(pthread_t *thread, void *(*run)(void *), void *argument,
                                ep_error *error);

/* The address space that an ordinary thread's stack takes. */
size_t ep_stack_bytes(void);

/*
 * One for each core that this thread may run on, as far as the cgroups' CPU quotas allow. NULL
 * stands for /sys.
 */
int ep_default_threads(const char *sysfs_root);

#endif
