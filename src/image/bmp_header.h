/* A BMP file's header, in any of its versions. */
#ifndef EP_IMAGE_BMP_HEADER_H
#define EP_IMAGE_BMP_HEADER_H

#include "base/error.h"

#include <stdio.h>

enum {
    BMP_COLOURS = 256
};

typedef struct bmp_header {
    uint64_t width, height;
    bool is_top_down, has_runs;
    unsigned bits;                        /* in a pixel */
    uint32_t masks[4];                    /* of red, green, blue and alpha, above 8 bits */
    int32_t across, down;                 /* pixels in a metre */
    uint32_t profile_start, profile_size; /* in the file */
    uint8_t palette[BMP_COLOURS][4];      /* blue, green and red, up to 8 bits; the rest is black */
} bmp_header;

/* Leaves the file at the pixels. */
ep_status bmp_header_read(bmp_header *header, FILE *file, ep_error *error);

/* With its padding. */
size_t bmp_row_bytes(const bmp_header *header);

bool bmp_has_colour(const bmp_header *header);

#endif
