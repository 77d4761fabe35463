/*
 * Inflates a TIFF's strips and tiles. libtiff stops once one is full, so it can miss zlib's
 * checksum, and checking beside it would inflate everything twice.
 */
#ifndef EP_IMAGE_TIFF_DEFLATE_H
#define EP_IMAGE_TIFF_DEFLATE_H

#include "image/tiff_file.h"
#include "image/tiff_layout.h"

/* Gives `size` bytes as they were stored. Sets `trouble` for damage; false if they are not there.
 */
bool tiff_inflate(tiff_file *tiff, uint32_t block, uint8_t *to, size_t size);

/* Makes an inflated row what libtiff would give. `spare` has room for another. */
void tiff_restore_row(const tiff_layout *layout, uint8_t *row, uint8_t *spare);

#endif
