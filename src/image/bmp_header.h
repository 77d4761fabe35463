/*
 * A BMP file's header. stb_image decodes the pixels, but it misreads several versions of the
 * header, and it wants the whole image at once. So it is given a few rows at a time, under one
 * fixed form.
 */
#ifndef EP_IMAGE_BMP_HEADER_H
#define EP_IMAGE_BMP_HEADER_H

#include "base/error.h"

#include <stdio.h>

enum {
    BMP_COLOURS = 256,
    BMP_FILE_HEADER_BYTES = 14,
    BMP_V4_HEADER_BYTES = 108,
    BMP_MOST_HEADER_BYTES = BMP_FILE_HEADER_BYTES + BMP_V4_HEADER_BYTES + 4 * BMP_COLOURS,
};

typedef struct bmp_header {
    uint64_t width, height;
    bool is_top_down, has_runs;
    unsigned bits;                        /* in a pixel */
    uint32_t masks[4];                    /* of red, green, blue and alpha, at 16 and 32 bits */
    int32_t across, down;                 /* pixels in a metre */
    uint32_t profile_start, profile_size; /* in the file */
    uint8_t palette[BMP_COLOURS][4];      /* blue, green and red, up to 8 bits; the rest is black */
} bmp_header;

/* Leaves the file at the pixels. */
ep_status bmp_header_read(bmp_header *header, FILE *file, ep_error *error);

/* Writes the fixed form for `rows` rows, top down, with any runs expanded. Gives its size. */
size_t bmp_header_write(const bmp_header *header, int rows, uint8_t to[BMP_MOST_HEADER_BYTES]);

/* With its padding, and with any runs expanded to a byte a pixel. */
size_t bmp_row_bytes(const bmp_header *header);

bool bmp_has_colour(const bmp_header *header);

#endif
