#include "image/rgb.h"

#include "image/grey.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static inline void convert(const uint8_t *restrict from, size_t channels, int background,
                           uint8_t *restrict to, size_t step, size_t count)
{
    const bool blends = channels > RGB_CHANNELS && background != NO_BACKGROUND;
    for (size_t x = 0; x < count; x++, from += channels)
        for (size_t i = 0; i < RGB_CHANNELS; i++)
            to[x * step * RGB_CHANNELS + i] =
                blends ? over_background(from[i], from[RGB_CHANNELS], background) : from[i];
}

void rgb_from_channels(const uint8_t *from, int channels, int background, uint8_t *to, int step,
                       int count)
{
    /* Constant arguments let the compiler vectorise the common case. */
    if (channels == RGB_CHANNELS && step == 1)
        memcpy(to, from, (size_t)count * RGB_CHANNELS);
    else if (step == 1)
        convert(from, RGB_CHANNELS + 1, background, to, 1, (size_t)count);
    else
        convert(from, (size_t)channels, background, to, (size_t)step, (size_t)count);
}

void copy_with_alpha(const uint8_t *from, int channels, uint8_t *to, int to_channels, int step,
                     int count)
{
    if (channels == to_channels && step == 1) {
        memcpy(to, from, (size_t)count * (size_t)channels);
        return;
    }
    for (ptrdiff_t x = 0; x < count; x++)
        memcpy(to + x * step * to_channels, from + (x + 1) * channels - to_channels,
               (size_t)to_channels);
}
