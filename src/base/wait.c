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

static ep_status next_wake_up(double deadline, const ep_hooks *hooks, struct timespec *wake_up,
                              ep_error *error)
{
    const double now = ep_now();
    if (hooks->cancelled && hooks->cancelled(hooks->user))
        return ep_fail(error, EP_CANCELLED, "cancelled");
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
    EP_TRY(next_wake_up(deadline, hooks, &wake_up, error));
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
    pthread_cond_broadcast(&monitor->changed);
}

void ep_monitor_wait(ep_monitor *monitor)
{
    pthread_cond_wait(&monitor->changed, &monitor->mutex);
}

ep_status ep_monitor_wait_until(ep_monitor *monitor, double deadline, const ep_hooks *hooks,
                                ep_error *error)
{
    struct timespec wake_up;
    EP_TRY(next_wake_up(deadline, hooks, &wake_up, error));
    if (isinf(deadline) && !hooks->cancelled)
        ep_monitor_wait(monitor);
    else
        pthread_cond_timedwait(&monitor->changed, &monitor->mutex, &wake_up);
    return EP_OK;
}
