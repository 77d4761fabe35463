#include "base/wait.h"

#include <math.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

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

static ep_status start_thread(pthread_t *thread, const pthread_attr_t *attributes,
                              void *(*run)(void *), void *argument, ep_error *error)
{
    sigset_t blocked, previous;
    sigfillset(&blocked);
    /* Faults stay deliverable: drivers and sanitizers handle their own. */
    static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < EP_COUNT(FAULTS); i++)
        sigdelset(&blocked, FAULTS[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    const int failure = pthread_create(thread, attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (failure)
        return ep_fail(error, EP_ERROR_MEMORY, "cannot start a thread: %s", strerror(failure));
    return EP_OK;
}

ep_status ep_thread_start(pthread_t *thread, void *(*run)(void *), void *argument, ep_error *error)
{
    return start_thread(thread, NULL, run, argument, error);
}

ep_status ep_small_thread_start(pthread_t *thread, void *(*run)(void *), void *argument,
                                ep_error *error)
{
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, EP_SMALL_STACK_BYTES);
    ep_status status = start_thread(thread, &small, run, argument, error);
    pthread_attr_destroy(&small);
    /* The program's thread-local variables lie in every stack, and may not fit a small one. */
    if (status != EP_OK)
        status = ep_thread_start(thread, run, argument, error);
    return status;
}

size_t ep_stack_bytes(void)
{
    pthread_attr_t defaults;
    size_t bytes = 0;
    pthread_attr_init(&defaults);
    pthread_attr_getstacksize(&defaults, &bytes);
    pthread_attr_destroy(&defaults);
    return bytes;
}

int ep_usable_cores(void)
{
    cpu_set_t cores;
    const long count = sched_getaffinity(0, sizeof cores, &cores) == 0
                           ? CPU_COUNT(&cores)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)EP_MAX(1, count);
}
