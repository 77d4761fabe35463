/* A whole picture in memory, as the codecs read and write it. */
#ifndef EP_IMAGE_RASTER_H
#define EP_IMAGE_RASTER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct raster {
    uint8_t *pixels;
    size_t stride;
    int width, height;
    int channels; /* interleaved: grey or RGB, and then alpha if any */
} raster;

typedef struct region {
    int left, top, width, height;
} region;

static inline bool channels_have_alpha(int channels)
{
    return channels % 2 == 0;
}

static inline size_t raster_row_bytes(const raster *raster)
{
    return (size_t)raster->width * (size_t)raster->channels;
}

static inline uint8_t *raster_row(const raster *raster, int y)
{
    return raster->pixels + (size_t)y * raster->stride;
}

#endif
