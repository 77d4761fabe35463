#include "board/lock_queue.h"

#include "base/linkage.h"
#include "base/threads.h"

#include <dlfcn.h>
#include <float.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>

/* flock() is no cancellation point, but it is a bare system call that is safe to abandon. */
static void *wait_in_kernel(void *argument)
{
    ep_lock_queue *queue = argument;
    pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
    const bool is_served = flock(queue->file, LOCK_EX) == 0;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, NULL);
    ep_monitor_enter(&queue->monitor);
    queue->is_served = is_served;
    ep_monitor_notify(&queue->monitor);
    ep_monitor_leave(&queue->monitor);
    return NULL;
}

/* glibc loads this library to cancel a thread, and aborts if it cannot. A static program has it. */
static bool can_cancel_threads(void)
{
    if (ep_is_static_program())
        return true;
    void *unwinder = dlopen("libgcc_s.so.1", RTLD_NOW | RTLD_NODELETE);
    return unwinder && dlclose(unwinder) == 0;
}

void ep_lock_queue_join(ep_lock_queue *queue, int file)
{
    *queue = (ep_lock_queue){.file = file};
    ep_monitor_init(&queue->monitor);
    if (can_cancel_threads() &&
        ep_small_thread_start(&queue->thread, wait_in_kernel, queue, NULL) == EP_OK)
        queue->owner = getpid();
}

ep_status ep_lock_queue_wait(ep_lock_queue *queue, double deadline, const ep_hooks *hooks,
                             ep_error *error)
{
    ep_status status = EP_OK;
    ep_monitor_enter(&queue->monitor);
    /* With a finite deadline the sleep is short, so the caller gets on even without the thread. */
    if (!queue->is_served)
        status = ep_monitor_wait_until(&queue->monitor, fmin(deadline, DBL_MAX), hooks, error);
    ep_monitor_leave(&queue->monitor);
    return status;
}

void ep_lock_queue_leave(ep_lock_queue *queue)
{
    if (queue->owner == getpid()) {
        pthread_cancel(queue->thread);
        pthread_join(queue->thread, NULL);
    }
    ep_monitor_destroy(&queue->monitor);
}
