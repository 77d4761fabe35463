#ifndef EP_IMAGE_PLANE_H
#define EP_IMAGE_PLANE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct plane {
    uint8_t *pixels;
    size_t stride;
    int width, height;
    int channels; /* interleaved: grey or RGB, and then alpha if any */
} plane;

static inline bool channels_have_alpha(int channels)
{
    return channels % 2 == 0;
}

static inline size_t plane_row_bytes(const plane *plane)
{
    return (size_t)plane->width * (size_t)plane->channels;
}

static inline uint8_t *plane_row(const plane *plane, int y)
{
    return plane->pixels + (size_t)y * plane->stride;
}

#endif
