/* How a TIFF's first page stores its pixels, if that is a way that can be read. */
#ifndef EP_IMAGE_TIFF_LAYOUT_H
#define EP_IMAGE_TIFF_LAYOUT_H

#include "base/error.h"

#include <tiffio.h>

typedef struct tiff_layout {
    uint32_t width, height;
    uint32_t block_width, block_height; /* a block is a strip or a tile */
    uint16_t photometric, compression, bits, orientation;
    uint16_t samples; /* of a pixel, in the file */
    int colours;      /* the first 1 or 3 of them */
    bool has_alpha;   /* in the next */
    bool is_premultiplied;
    bool is_planar;       /* each sample has blocks of its own */
    uint16_t *palette[3]; /* red, green and blue, which libtiff owns; or NULL */
    int palette_shift;    /* that makes an entry 8-bit */
} tiff_layout;

/* Fails with the name of whatever is not supported. */
ep_status tiff_layout_read(tiff_layout *layout, TIFF *tiff, ep_error *error);

bool tiff_has_colour(const tiff_layout *layout);

#endif
