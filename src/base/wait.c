#include "base/wait.h"

#include <math.h>
#include <time.h>

static const double POLL_SECONDS = 0.05;

double ep_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double ep_deadline(double timeout)
{
    return timeout < 0 ? INFINITY : ep_now() + timeout;
}

/* The deadline, or the next time to poll the `cancelled` callback if that comes first. */
static ep_status next_wake_up(double deadline, struct timespec *wake_up, ep_error *error)
{
    const double now = ep_now();
    if (now >= deadline)
        return ep_fail(error, EP_TIMEOUT, "timed out");
    double seconds;
    wake_up->tv_nsec = (long)(modf(fmin(deadline, now + POLL_SECONDS), &seconds) * 1e9);
    wake_up->tv_sec = (time_t)seconds;
    return EP_OK;
}

ep_status ep_pause(double deadline, const ep_hooks *hooks, ep_error *error)
{
    struct timespec wake_up;
    EP_TRY(ep_check_cancelled(hooks, error));
    EP_TRY(next_wake_up(deadline, &wake_up, error));
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &wake_up, NULL);
    return EP_OK;
}

void ep_monitor_init(ep_monitor *monitor)
{
    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&monitor->changed, &monotonic);
    pthread_condattr_destroy(&monotonic);
    pthread_mutex_init(&monitor->mutex, NULL);
    monitor->changes = 0;
}

void ep_monitor_destroy(ep_monitor *monitor)
{
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->mutex);
}

void ep_monitor_enter(ep_monitor *monitor)
{
    pthread_mutex_lock(&monitor->mutex);
}

void ep_monitor_leave(ep_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->mutex);
}

void ep_monitor_notify(ep_monitor *monitor)
{
    monitor->changes++;
    pthread_cond_broadcast(&monitor->changed);
}

void ep_monitor_wait(ep_monitor *monitor)
{
    pthread_cond_wait(&monitor->changed, &monitor->mutex);
}

static ep_status check_cancelled_unlocked(ep_monitor *monitor, const ep_hooks *hooks,
                                          ep_error *error)
{
    ep_monitor_leave(monitor);
    const ep_status status = ep_check_cancelled(hooks, error);
    ep_monitor_enter(monitor);
    return status;
}

ep_status ep_monitor_wait_until(ep_monitor *monitor, double deadline, const ep_hooks *hooks,
                                ep_error *error)
{
    const uint64_t changes = monitor->changes;
    struct timespec wake_up;
    if (hooks->cancelled)
        EP_TRY(check_cancelled_unlocked(monitor, hooks, error));
    EP_TRY(next_wake_up(deadline, &wake_up, error));
    if (monitor->changes != changes)
        return EP_OK;
    if (isinf(deadline) && !hooks->cancelled)
        ep_monitor_wait(monitor);
    else
        pthread_cond_timedwait(&monitor->changed, &monitor->mutex, &wake_up);
    return EP_OK;
}
