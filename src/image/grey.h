/* From colour and transparency to one grey byte. */
#ifndef EP_IMAGE_GREY_H
#define EP_IMAGE_GREY_H

#include <stdint.h>

enum {
    NO_BACKGROUND = -1 /* alpha is dropped */
};

static inline uint8_t grey_from_rgb(unsigned red, unsigned green, unsigned blue)
{
    return (uint8_t)((9798 * red + 19235 * green + 3735 * blue + 16384) >> 15);
}

static inline uint8_t over_background(int value, int alpha, int background)
{
    return (uint8_t)((value * alpha + background * (255 - alpha) + 127) / 255);
}

/* Converts `count` pixels of grey, grey and alpha, RGB or RGBA, to every `step`th byte of `to`. */
void grey_from_channels(const uint8_t *from, int channels, int background, uint8_t *to, int step,
                        int count);

#endif
