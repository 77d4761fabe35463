/*
 * The caller's callbacks. They may take the caller's own locks, so no lock of the library's may be
 * held while they run.
 */
#ifndef EP_BASE_HOOKS_H
#define EP_BASE_HOOKS_H

#include "base/error.h"

typedef struct ep_hooks {
    void (*log)(void *user, ep_log_level level, const char *message);
    bool (*cancelled)(void *user);
    void *user;
} ep_hooks;

ep_hooks ep_hooks_of(const ep_params *params);

/* `hooks` is NULL where no callback may run. */
EP_PRINTF(3) void ep_log(const ep_hooks *hooks, ep_log_level level, const char *format, ...);

/* EP_CANCELLED if the caller wants a wait to end. */
ep_status ep_check_cancelled(const ep_hooks *hooks, ep_error *error);

#endif
