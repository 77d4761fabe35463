#include "image/orientation.h"

#include "base/common.h"
#include "image/channels.h"

#include <string.h>

enum {
    BLOCK = 64 /* turning a square this size at a time stays within the cache */
};

/* Copies `count` pixels that lie `step` bytes apart. */
static inline void gather(const uint8_t *from, ptrdiff_t step, size_t channels, uint8_t *to,
                          int count)
{
    for (int x = 0; x < count; x++, to += channels)
        memcpy(to, from + x * step, channels);
}

/* These tell the stored corner that belongs at the top left. */
static bool starts_right(int orientation)
{
    return orientation == 2 || orientation == 3 || orientation >= 7;
}

static bool starts_below(int orientation)
{
    return orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
}

region orientation_find(int orientation, region upright, int width, int height)
{
    region stored = upright;
    if (orientation_is_sideways(orientation))
        stored = (region){upright.top, upright.left, upright.height, upright.width};
    if (starts_right(orientation))
        stored.left = width - stored.left - stored.width;
    if (starts_below(orientation))
        stored.top = height - stored.top - stored.height;
    return stored;
}

void orientation_apply(int orientation, const raster *stored, const raster *upright)
{
    const ptrdiff_t channels = stored->channels;
    const bool from_right = starts_right(orientation), from_bottom = starts_below(orientation);
    const uint8_t *corner = raster_row(stored, from_bottom ? stored->height - 1 : 0) +
                            (from_right ? stored->width - 1 : 0) * channels;
    const ptrdiff_t along_row = from_right ? -channels : channels;
    const ptrdiff_t along_column = (from_bottom ? -1 : 1) * (ptrdiff_t)stored->stride;
    const ptrdiff_t right = orientation_is_sideways(orientation) ? along_column : along_row;
    const ptrdiff_t down = orientation_is_sideways(orientation) ? along_row : along_column;

    for (int top = 0; top < upright->height; top += BLOCK)
        for (int left = 0; left < upright->width; left += BLOCK)
            for (int y = top; y < EP_MIN(top + BLOCK, upright->height); y++) {
                const uint8_t *from = corner + y * down + left * right;
                uint8_t *to = raster_row(upright, y) + left * channels;
                const int count = EP_MIN(BLOCK, upright->width - left);
                /* A constant size spares a call for each pixel. */
                if (channels == 1)
                    gather(from, right, 1, to, count);
                else if (channels == RGB_CHANNELS)
                    gather(from, right, RGB_CHANNELS, to, count);
                else
                    gather(from, right, (size_t)channels, to, count);
            }
}
