/* libtiff stops inflating once a strip or tile is full, so it can miss zlib's checksum. */
#ifndef EP_IMAGE_TIFF_CHECKSUM_H
#define EP_IMAGE_TIFF_CHECKSUM_H

#include "image/tiff_file.h"

/*
 * Inflates a strip or tile that should give `size` bytes, and sets `trouble` if it is damaged.
 * Gives the number that it holds.
 */
size_t tiff_check_deflated(tiff_file *tiff, uint32_t block, size_t size);

#endif
