/* A call into a driver cannot be cancelled, but the thread that makes it can be left behind. */
#ifndef EP_OPENCL_GUARD_H
#define EP_OPENCL_GUARD_H

#include "base/hooks.h"
#include "base/time_limit.h"

typedef struct ep_guarded_work {
    const char *doing;
    size_t size;                 /* of the data */
    void (*run)(void *data);     /* must reach nothing but the data and what that owns */
    void (*discard)(void *data); /* frees what the data owns, whether or not it has run; or NULL */
} ep_guarded_work;

/*
 * Runs the work on a thread with a copy of *data, and copies the result back. On failure, with
 * EP_ERROR_HUNG past the allowance, whatever *data owned is no longer the caller's: it is discarded
 * if and when the work ends.
 */
ep_status ep_run_guarded(const ep_guarded_work *work, void *data, ep_allowance allowance,
                         const ep_hooks *hooks, ep_error *error);

#endif
