#include "image/grey.h"

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

static inline void convert(const uint8_t *restrict from, size_t channels, int background,
                           uint8_t *restrict to, size_t step, size_t count)
{
    const bool blends = channels % 2 == 0 && background != NO_BACKGROUND;
    for (size_t x = 0; x < count; x++) {
        const uint8_t *pixel = from + x * channels;
        const int grey = channels < 3 ? pixel[0] : grey_from_rgb(pixel[0], pixel[1], pixel[2]);
        const int alpha = pixel[channels - 1];
        to[x * step] = blends ? over_background(grey, alpha, background) : (uint8_t)grey;
    }
}

void grey_from_channels(const uint8_t *from, int channels, int background, uint8_t *to, int step,
                        int count)
{
    /* Constant arguments let the compiler vectorise the common case. */
    if (channels == 1 && step == 1)
        memcpy(to, from, (size_t)count);
    else if (channels == 3 && step == 1)
        convert(from, 3, NO_BACKGROUND, to, 1, (size_t)count);
    else
        convert(from, (size_t)channels, background, to, (size_t)step, (size_t)count);
}
