/* From the samples in a row of a TIFF's strip or tile to 8-bit grey or RGB, with any alpha. */
#ifndef EP_IMAGE_TIFF_PIXELS_H
#define EP_IMAGE_TIFF_PIXELS_H

#include "image/tiff_layout.h"

/* Of what tiff_pixels_of_row() gives. */
int tiff_pixel_channels(const tiff_layout *layout);

/* The room in which it works. */
size_t tiff_pixels_room(const tiff_layout *layout);

/*
 * Gives `count` pixels, which lie in `row` or in `room`. The rows of a planar image's further
 * planes follow `row` at steps of a block. `levels` is for deep samples.
 */
const uint8_t *tiff_pixels_of_row(const tiff_layout *layout, levels *levels, const uint8_t *row,
                                  size_t count, void *room);

#endif
