#include "base/threads.h"

#include <sched.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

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
