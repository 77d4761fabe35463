/* From colour and transparency to three bytes of RGB. */
#ifndef EP_IMAGE_RGB_H
#define EP_IMAGE_RGB_H

#include <stdint.h>

enum {
    RGB_CHANNELS = 3
};

/* Converts `count` pixels of RGB or RGBA, to every `step`th pixel of `to`. */
void rgb_from_channels(const uint8_t *from, int channels, int background, uint8_t *to, int step,
                       int count);

/* The same from grey or RGB with alpha, to `to_channels` with alpha. RGB that becomes grey is grey.
 */
void copy_with_alpha(const uint8_t *from, int channels, uint8_t *to, int to_channels, int step,
                     int count);

#endif
