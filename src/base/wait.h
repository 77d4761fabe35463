/* Time, and waits that a deadline or the caller can end. */
#ifndef EP_BASE_WAIT_H
#define EP_BASE_WAIT_H

#include "base/hooks.h"

#include <pthread.h>

/* Seconds on the monotonic clock. */
double ep_now(void);

/* When `timeout` seconds from now are up; infinity for EP_FOREVER. */
double ep_deadline(double timeout);

/* One step of a polling loop: EP_TIMEOUT past the deadline, EP_CANCELLED, or a short sleep. */
ep_status ep_pause(double deadline, const ep_hooks *hooks, ep_error *error);

/* A mutex, and a condition variable that signals a change in what the mutex guards. */
typedef struct ep_monitor {
    pthread_mutex_t mutex;
    pthread_cond_t changed;
    uint64_t changes; /* counted, so that none is missed while a callback runs unlocked */
} ep_monitor;

void ep_monitor_init(ep_monitor *monitor);
void ep_monitor_destroy(ep_monitor *monitor);
void ep_monitor_enter(ep_monitor *monitor);
void ep_monitor_leave(ep_monitor *monitor);
void ep_monitor_notify(ep_monitor *monitor);
void ep_monitor_wait(ep_monitor *monitor);

/*
 * As ep_pause(), but ep_monitor_notify() ends the sleep. The mutex is unlocked for part of the call
 * even if the call fails, so what it guards may have changed.
 */
ep_status ep_monitor_wait_until(ep_monitor *monitor, double deadline, const ep_hooks *hooks,
                                ep_error *error);

#endif
