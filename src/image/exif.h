#ifndef EP_IMAGE_EXIF_H
#define EP_IMAGE_EXIF_H

#include "image/metadata.h"

#define EXIF_PREFIX "Exif\0" /* with its terminator, the six bytes that start an EXIF block */

/*
 * Reads the orientation and the resolution from a block that starts with EXIF_PREFIX. One that
 * names no valid orientation is UPRIGHT.
 */
ep_status exif_read(const uint8_t *block, size_t size, int *orientation, metadata *metadata,
                    ep_error *error);

#endif
