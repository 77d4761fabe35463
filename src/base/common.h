/* Small helpers that every part uses. */
#ifndef EP_BASE_COMMON_H
#define EP_BASE_COMMON_H

#include <stddef.h>

#define EP_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define EP_MIN(a, b) ((a) < (b) ? (a) : (b))
#define EP_MAX(a, b) ((a) > (b) ? (a) : (b))
#define EP_PRINTF(at) __attribute__((format(printf, (at), (at) + 1)))
#define EP_MIB (1024.0 * 1024.0)

static inline size_t ep_divide_up(size_t value, size_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static inline size_t ep_round_up(size_t value, size_t multiple)
{
    return ep_divide_up(value, multiple) * multiple;
}

#endif
