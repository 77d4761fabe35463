/* Which of a deep picture's values become black and white. */
#ifndef EP_BASE_WINDOW_H
#define EP_BASE_WINDOW_H

#include "base/error.h"

enum {
    EP_LEVELS = 1 << 16,
    EP_ONE_OUTLIER_IN = 1000, /* at each end of the automatic window */
};

/* The window that is `bits` deep. */
ep_window ep_window_of_depth(int bits);

/* The depth that a window stands for, or 0. Only such a window applies to alpha and chroma. */
int ep_window_depth(ep_window window);

/* What is not a number is black, as is a flat picture in its automatic window. */
static inline uint8_t ep_through_window(ep_window window, double value)
{
    const double level = 255 * (value - window.low) / (window.high - window.low) + 0.5;
    return level >= 255 ? 255 : level > 0 ? (uint8_t)level : 0;
}

/* The same for every sample of 16 bits. */
void ep_window_table(ep_window window, uint8_t bytes[EP_LEVELS]);

/* The rest takes a count of a picture's samples for each value. */
uint64_t ep_count_below(const uint32_t counts[EP_LEVELS], size_t value);

/* The value of the sample at *rank, which becomes its rank among those of that value. */
unsigned ep_value_at(const uint32_t counts[EP_LEVELS], uint64_t *rank);

/* The values of the samples that have `outliers` others beyond them. */
ep_window ep_window_within(const uint32_t counts[EP_LEVELS], uint64_t outliers);

ep_window ep_automatic_window(const uint32_t counts[EP_LEVELS]);

/* Whether the samples' high bytes would be a dark or flat picture, and lose something. */
bool ep_high_byte_is_in_doubt(const uint32_t counts[EP_LEVELS]);

#endif
