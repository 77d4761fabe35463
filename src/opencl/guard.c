#include "opencl/guard.h"

#include "base/threads.h"
#include "base/wait.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct guard {
    const ep_guarded_work *work;
    ep_monitor monitor;
    bool finished, abandoned;
    max_align_t data[];
} guard;

static void discard(const ep_guarded_work *work, void *data)
{
    if (work->discard)
        work->discard(data);
}

static void free_guard(guard *guard)
{
    ep_monitor_destroy(&guard->monitor);
    free(guard);
}

static void *run_work(void *argument)
{
    guard *guard = argument;
    /* LLVM swaps in a signal stack of its own, which a sanitizer then fails to free. */
    stack_t signal_stack;
    sigaltstack(NULL, &signal_stack);
    guard->work->run(guard->data);
    sigaltstack(&signal_stack, NULL);
    ep_monitor_enter(&guard->monitor);
    guard->finished = true;
    const bool abandoned = guard->abandoned;
    ep_monitor_notify(&guard->monitor);
    ep_monitor_leave(&guard->monitor);
    if (abandoned) {
        discard(guard->work, guard->data);
        free_guard(guard);
    }
    return NULL;
}

/* Unless this gives EP_OK, the guard now belongs to its thread. */
static ep_status wait_or_abandon(guard *guard, pthread_t thread, ep_allowance allowance,
                                 const ep_hooks *hooks, ep_error *error)
{
    clockid_t cpu_clock = CLOCK_PROCESS_CPUTIME_ID;
    pthread_getcpuclockid(thread, &cpu_clock);
    ep_time_limit limit = ep_time_limit_start(allowance, cpu_clock);
    ep_status status = EP_OK;
    ep_monitor_enter(&guard->monitor);
    while (!guard->finished && status == EP_OK) {
        status = ep_monitor_wait_until(&guard->monitor, limit.deadline, hooks, error);
        if (status == EP_TIMEOUT && ep_time_limit_extend(&limit))
            status = EP_OK;
    }
    if (guard->finished)
        status = EP_OK;
    if (status == EP_TIMEOUT)
        status =
            ep_fail(error, EP_ERROR_HUNG, "timed out: the OpenCL driver was still %s after %g s",
                    guard->work->doing, limit.is_busy ? allowance.busy_seconds : allowance.seconds);
    guard->abandoned = status != EP_OK;
    ep_monitor_leave(&guard->monitor);
    return status;
}

ep_status ep_run_guarded(const ep_guarded_work *work, void *data, ep_allowance allowance,
                         const ep_hooks *hooks, ep_error *error)
{
    guard *guard = calloc(1, sizeof *guard + work->size);
    if (!guard) {
        discard(work, data);
        return ep_out_of_memory(error);
    }
    guard->work = work;
    memcpy(guard->data, data, work->size);
    ep_monitor_init(&guard->monitor);

    pthread_t thread;
    ep_status status = ep_thread_start(&thread, run_work, guard, error);
    if (status != EP_OK) {
        discard(work, data);
        free_guard(guard);
        return status;
    }
    status = wait_or_abandon(guard, thread, allowance, hooks, error);
    if (status != EP_OK) {
        pthread_detach(thread);
        return status;
    }
    pthread_join(thread, NULL);
    memcpy(data, guard->data, work->size);
    free_guard(guard);
    return EP_OK;
}
