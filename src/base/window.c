#include "base/window.h"

#include <math.h>
#include <string.h>

enum {
    RUN = 32,
    TOP_OF_14_BITS = 1 << 14,   /* cameras' data lies below it, but for a few hot pixels */
    NARROWEST_WINDOW = 1 << 12, /* the high byte leaves 16 greys of it */
};

ep_window ep_window_of_depth(int bits)
{
    return (ep_window){EP_WINDOW_FIXED, 0, ldexp(1, bits) - 1};
}

int ep_window_depth(ep_window window)
{
    for (int bits = 9; window.kind == EP_WINDOW_FIXED && window.low == 0 && bits <= 16; bits++)
        if (window.high == ep_window_of_depth(bits).high)
            return bits;
    return 0;
}

/* The bytes never fall, so a run whose ends agree needs no more divisions. */
void ep_window_table(ep_window window, uint8_t bytes[EP_LEVELS])
{
    for (unsigned first = 0; first < EP_LEVELS; first += RUN) {
        const uint8_t byte = ep_through_window(window, first);
        memset(bytes + first, byte, RUN);
        if (byte != ep_through_window(window, first + RUN - 1))
            for (unsigned value = first; value < first + RUN; value++)
                bytes[value] = ep_through_window(window, value);
    }
}

uint64_t ep_count_below(const uint32_t counts[EP_LEVELS], size_t value)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < value; i++)
        sum += counts[i];
    return sum;
}

unsigned ep_value_at(const uint32_t counts[EP_LEVELS], uint64_t *rank)
{
    unsigned value = 0;
    for (; value < EP_LEVELS - 1 && *rank >= counts[value]; value++)
        *rank -= counts[value];
    return value;
}

ep_window ep_window_within(const uint32_t counts[EP_LEVELS], uint64_t outliers)
{
    uint64_t low = outliers, high = EP_MAX(ep_count_below(counts, EP_LEVELS), 1) - 1 - outliers;
    return (ep_window){EP_WINDOW_FIXED, ep_value_at(counts, &low), ep_value_at(counts, &high)};
}

ep_window ep_automatic_window(const uint32_t counts[EP_LEVELS])
{
    const ep_window window =
        ep_window_within(counts, ep_count_below(counts, EP_LEVELS) / EP_ONE_OUTLIER_IN);
    return window.low < window.high ? window : ep_window_within(counts, 0);
}

static bool high_byte_loses_something(const uint32_t *counts)
{
    for (unsigned value = 0; value < EP_LEVELS; value++)
        if (counts[value] && value % 256 != 0 && value % 256 != value / 256)
            return true;
    return false;
}

bool ep_high_byte_is_in_doubt(const uint32_t counts[EP_LEVELS])
{
    const ep_window window = ep_automatic_window(counts);
    const bool is_dark =
        100 * ep_count_below(counts, TOP_OF_14_BITS) >= 99 * ep_count_below(counts, EP_LEVELS);
    return (is_dark || window.high - window.low < NARROWEST_WINDOW) && window.low < window.high &&
           high_byte_loses_something(counts);
}
