/* EXIF orientation. */
#ifndef EP_IMAGE_ORIENTATION_H
#define EP_IMAGE_ORIENTATION_H

#include "image/raster.h"

#include <stdbool.h>

enum {
    UPRIGHT = 1
};

static inline bool orientation_is_sideways(int orientation)
{
    return orientation >= 5;
}

/* Where a region of the upright picture lies in the stored one, which has that size. */
region orientation_find(int orientation, region upright, int width, int height);

void orientation_apply(int orientation, const raster *stored, const raster *upright);

#endif
