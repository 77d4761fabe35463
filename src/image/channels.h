/* From colour and transparency to the channels that are wanted. */
#ifndef EP_IMAGE_CHANNELS_H
#define EP_IMAGE_CHANNELS_H

#include "base/grey.h"
#include <stdint.h>

enum {
    RGB_CHANNELS = 3,
    NO_BACKGROUND = -1, /* alpha is dropped */
};

static inline uint8_t over_background(int value, int alpha, int background)
{
    return (uint8_t)((value * alpha + background * (255 - alpha) + 127) / 255);
}

/*
 * Converts `count` pixels of grey or RGB, with alpha or without, to every `step`th pixel of `to`.
 * Either may become the other, and alpha that is not kept is blended with the background.
 */
void convert_channels(const uint8_t *from, int channels, int background, uint8_t *to,
                      int to_channels, int step, int count);

#endif
