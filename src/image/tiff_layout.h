/* How a TIFF's directory stores its pixels, if that is a way that can be read. */
#ifndef EP_IMAGE_TIFF_LAYOUT_H
#define EP_IMAGE_TIFF_LAYOUT_H

#include "image/levels.h"

#include <tiffio.h>

enum {
    INKS = 4 /* cyan, magenta, yellow and black */
};

typedef struct tiff_layout {
    uint32_t width, height;
    uint32_t block_width, block_height; /* a block is a strip or a tile */
    size_t row_bytes, block_bytes;      /* of one plane */
    uint16_t photometric, compression, predictor, bits, orientation;
    sample_type type;
    uint16_t samples;        /* of a pixel, in the file */
    uint16_t used[INKS + 1]; /* those that make the picture: its colours, and then any alpha */
    int colours;             /* 1, 3 or INKS */
    int channels;            /* pictures in the directory: in grey, every sample but alpha is one */
    bool has_alpha, is_premultiplied;
    bool is_alpha_untagged;
    bool is_planar;       /* each sample has blocks of its own */
    bool is_swapped;      /* the file's byte order is not this machine's */
    uint16_t *palette[3]; /* red, green and blue, which libtiff owns; or NULL */
    int palette_shift;    /* that makes an entry 8-bit */
} tiff_layout;

/* For one of the channels, from 0. Fails with the name of whatever is not supported. */
ep_status tiff_layout_read(tiff_layout *layout, TIFF *tiff, int channel, ep_error *error);

bool tiff_is_camera_raw(TIFF *tiff);
bool tiff_has_colour(const tiff_layout *layout);

/* The most bytes that one stored byte can stand for. */
double tiff_best_compression(const tiff_layout *layout);

static inline bool tiff_is_deflated(const tiff_layout *layout)
{
    return layout->compression == COMPRESSION_DEFLATE ||
           layout->compression == COMPRESSION_ADOBE_DEFLATE;
}

static inline int tiff_used_samples(const tiff_layout *layout)
{
    return layout->colours + layout->has_alpha;
}

static inline int tiff_used_planes(const tiff_layout *layout)
{
    return layout->is_planar ? tiff_used_samples(layout) : 1;
}

/* Whether one row of a block holds the samples that are used, in order, and no others. */
static inline bool tiff_uses_whole_rows(const tiff_layout *layout)
{
    return tiff_used_samples(layout) == (layout->is_planar ? 1 : layout->samples);
}

#endif
