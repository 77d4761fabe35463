#include "base/threads.h"

#include "base/cgroups.h"
#include "base/files.h"

#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    LEAST_STACK_BYTES =
        2 << 20 /* musl's default of 128 KiB is too little for a driver's compiler */
};

static ep_status start_thread(pthread_t *thread, size_t stack_bytes, void *(*run)(void *),
                              void *argument, ep_error *error)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    sigset_t blocked, previous;
    sigfillset(&blocked);
    /* Faults stay deliverable: drivers and sanitizers handle their own. */
    static const int FAULTS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    for (size_t i = 0; i < EP_COUNT(FAULTS); i++)
        sigdelset(&blocked, FAULTS[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    const int failure = pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    pthread_attr_destroy(&attributes);
    if (failure)
        return ep_fail(error, EP_ERROR_MEMORY, "cannot start a thread: %s", strerror(failure));
    return EP_OK;
}

ep_status ep_thread_start(pthread_t *thread, void *(*run)(void *), void *argument, ep_error *error)
{
    return start_thread(thread, ep_stack_bytes(), run, argument, error);
}

ep_status ep_small_thread_start(pthread_t *thread, void *(*run)(void *), void *argument,
                                ep_error *error)
{
    ep_status status = start_thread(thread, EP_SMALL_STACK_BYTES, run, argument, error);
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
    return EP_MAX(bytes, (size_t)LEAST_STACK_BYTES);
}

static int usable_cores(void)
{
    cpu_set_t cores;
    const long count = sched_getaffinity(0, sizeof cores, &cores) == 0
                           ? CPU_COUNT(&cores)
                           : sysconf(_SC_NPROCESSORS_ONLN);
    return (int)EP_MAX(1, count);
}

/* v2 has the quota and its period in one file. No quota reads "max" there, and -1 in v1. */
static uint64_t cores_in_group(const char *group, ep_cgroup_version version)
{
    long long quota = 0, period = 0;
    char both[64], *rest;
    if (version == EP_CGROUP_V1) {
        if (!ep_read_integer(ep_path_of("%s/cpu.cfs_quota_us", group).text, &quota) ||
            !ep_read_integer(ep_path_of("%s/cpu.cfs_period_us", group).text, &period))
            return UINT64_MAX;
    } else if (ep_read_text(ep_path_of("%s/cpu.max", group).text, both, sizeof both)) {
        quota = strtoll(both, &rest, 10);
        period = strtoll(rest, NULL, 10);
    }
    /* Rounded up, so that all of the quota can be used. */
    return quota > 0 && period > 0 ? (uint64_t)((quota - 1) / period + 1) : UINT64_MAX;
}

int ep_default_threads(const char *sysfs_root)
{
    const uint64_t allowed = ep_least_in_cgroups(sysfs_root, "cpu", cores_in_group);
    const uint64_t cores = (uint64_t)usable_cores();
    return (int)EP_MIN(cores, allowed);
}
