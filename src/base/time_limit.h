/*
 * A time limit that tells a slow driver from a hung one, by whether it uses CPU time. Mesa's first
 * start compiles its standard library, which on a slow core can take longer than we would wait for
 * an idle driver.
 */
#ifndef EP_BASE_TIME_LIMIT_H
#define EP_BASE_TIME_LIMIT_H

#include <stdbool.h>
#include <time.h>

/* Either may be EP_FOREVER. */
typedef struct ep_allowance {
    double seconds;
    double busy_seconds; /* the longer limit for a driver that is still computing */
} ep_allowance;

typedef struct ep_time_limit {
    double deadline;
    bool is_busy; /* whether the driver computed during the latest extension */

    double last_deadline;
    clockid_t cpu_clock;
    double extended_at, cpu_seconds; /* when that extension began; NaN before the first */
} ep_time_limit;

/* `cpu_clock` is that of the thread or process which calls the driver. */
ep_time_limit ep_time_limit_start(ep_allowance allowance, clockid_t cpu_clock);

/* Call it at the deadline. It moves the deadline on, or gives false if the time is up. */
bool ep_time_limit_extend(ep_time_limit *limit);

#endif
