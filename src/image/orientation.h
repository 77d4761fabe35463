/* EXIF orientation. */
#ifndef EP_IMAGE_ORIENTATION_H
#define EP_IMAGE_ORIENTATION_H

#include "image/image.h"

#define EXIF_PREFIX "Exif\0" /* with its terminator, the six bytes that start an EXIF block */

enum {
    UPRIGHT = 1
};

/* Reads a block that starts with EXIF_PREFIX. One that names no valid orientation is UPRIGHT. */
ep_status orientation_from_exif(const uint8_t *block, size_t size, int *orientation,
                                ep_error *error);

static inline bool orientation_is_sideways(int orientation)
{
    return orientation >= 5;
}

void orientation_apply(int orientation, const plane *stored, const plane *upright);

#endif
