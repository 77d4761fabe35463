#include "image/channels.h"

#include "cpu/greying.h"
#include "image/raster.h"

#include <string.h>

static inline void convert(const uint8_t *restrict from, size_t channels, int background,
                           uint8_t *restrict to, size_t to_channels, size_t step, size_t count)
{
    const bool keeps_alpha = channels_have_alpha((int)to_channels);
    const bool blends =
        channels_have_alpha((int)channels) && !keeps_alpha && background != NO_BACKGROUND;
    const size_t colours = to_channels - keeps_alpha;
    for (; count > 0; count--, from += channels, to += step * to_channels) {
        const uint8_t alpha = from[channels - 1];
        for (size_t i = 0; i < colours; i++) {
            const uint8_t value = colours == 1 && channels >= RGB_CHANNELS
                                      ? grey_from_rgb(from[0], from[1], from[2])
                                      : from[channels >= RGB_CHANNELS ? i : 0];
            to[i] = blends ? over_background(value, alpha, background) : value;
        }
        if (keeps_alpha)
            to[colours] = alpha;
    }
}

static void grey_by_row_kernel(const uint8_t *from, uint8_t *to, int count)
{
    const ep_image row = ep_image_of(EP_FORMAT_RGB, count, 1, from, 0);
    ep_grey_row(ep_row_kernels_at(0), &row, NULL, 0, to);
}

void convert_channels(const uint8_t *from, int channels, int background, uint8_t *to,
                      int to_channels, int step, int count)
{
    /* Constant arguments let the compiler vectorise the common cases. */
    if (channels == to_channels && step == 1)
        memcpy(to, from, (size_t)count * (size_t)channels);
    else if (channels == 3 && step == 1)
        grey_by_row_kernel(from, to, count);
    else if (channels == 4 && to_channels == 1 && step == 1)
        convert(from, 4, background, to, 1, 1, (size_t)count);
    else if (channels == 4 && to_channels == 3 && step == 1)
        convert(from, 4, background, to, 3, 1, (size_t)count);
    else
        convert(from, (size_t)channels, background, to, (size_t)to_channels, (size_t)step,
                (size_t)count);
}
