/*
 * Finding the value that the user gave min_freq or max_freq, which the kernel does not show. Both
 * read as the tightest of all requests, and a thermal cap among those can change at any moment.
 */
#ifndef EP_BOARD_CLOCK_LIMITS_H
#define EP_BOARD_CLOCK_LIMITS_H

#include "base/hooks.h"
#include "board/thermal.h"

typedef struct ep_limit_estimate {
    long long hertz; /* what to restore; the loosest step if the user seems to have set none */
    long long cap;   /* what hid the user's value, so that `hertz` is a guess; otherwise 0 */
} ep_limit_estimate;

/* Only reads. Where a cap is in force it takes up to half a second, which `hooks` can cancel. */
ep_status ep_limit_watch(const ep_devfreq *gpu, const ep_thermal *thermal, ep_limit limit,
                         const ep_hooks *hooks, ep_limit_estimate *estimate, ep_error *error);

/*
 * Lifts the user's limit, and leaves it lifted. If the reading stays at *hertz all the same, that
 * was a driver's request and not the user's, and *hertz becomes the loosest step.
 */
ep_status ep_limit_confirm(const ep_devfreq *gpu, const ep_thermal *thermal, ep_limit limit,
                           long long *hertz, ep_error *error);

#endif
