/* A PNG's pixel data, written fast. */
#ifndef EP_IMAGE_PNG_PIXELS_H
#define EP_IMAGE_PNG_PIXELS_H

#include "image/image.h"

/* Writes the IDAT chunks, the same on any number of threads. A failed write shows in ferror(). */
ep_status png_write_pixels(FILE *file, const raster *raster, int threads, ep_error *error);

#endif
