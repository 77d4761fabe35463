/*
 * Pictures that keep their alpha. Colours are weighted by it for the blur, so that what is
 * transparent does not bleed into what is not.
 */
#ifndef EP_IMAGE_ALPHA_H
#define EP_IMAGE_ALPHA_H

#include "image/raster.h"

/* Multiplies the colours by alpha, in place. */
void alpha_weigh(const raster *pixels);

/* Divides them again. */
void alpha_unweigh(const raster *from, const raster *to);

/* For a `to` of one channel fewer. */
void alpha_drop(const raster *from, const raster *to);

#endif
