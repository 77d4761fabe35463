#include "base/time_limit.h"

#include "base/wait.h"

#include <math.h>

static const double EXTENSION_SECONDS = 1;
/*
 * A driver counts as computing if it uses this share of a core. That is low enough for a crowded
 * machine, and more than a driver uses that sleeps between polls.
 */
static const double BUSY_SHARE = 0.02;

ep_time_limit ep_time_limit_start(ep_allowance allowance, clockid_t cpu_clock)
{
    return (ep_time_limit){.last_deadline = ep_deadline(allowance.busy_seconds),
                           .deadline = ep_deadline(allowance.seconds),
                           .cpu_clock = cpu_clock,
                           .extended_at = NAN,
                           .cpu_seconds = NAN};
}

bool ep_time_limit_extend(ep_time_limit *limit)
{
    struct timespec used = {0};
    clock_gettime(limit->cpu_clock, &used);
    const double before = limit->cpu_seconds;
    limit->cpu_seconds = (double)used.tv_sec + (double)used.tv_nsec * 1e-9;
    const double extension = limit->deadline - limit->extended_at;
    limit->is_busy = limit->cpu_seconds - before > BUSY_SHARE * extension;
    limit->extended_at = ep_now();
    limit->deadline = fmin(ep_now() + EXTENSION_SECONDS, limit->last_deadline);
    return (limit->is_busy || isnan(before)) && ep_now() < limit->last_deadline;
}
