/*
 * Undoes PNG's filters on rows of 8-bit samples. A byte depends on the pixels to its left and above
 * it, so no row can be done in vectors. A strip of rows can, if each has a lane of its own and runs
 * one pixel behind the row above.
 */
#ifndef EP_IMAGE_PNG_UNFILTER_H
#define EP_IMAGE_PNG_UNFILTER_H

#include <stddef.h>
#include <stdint.h>

enum {
    PNG_FILTER_KINDS = 5,
    PNG_STRIP_ROWS = 15,
    PNG_STRIP_SLACK = 15, /* bytes after the filtered rows that are read, to no effect */
};

typedef struct png_strip {
    size_t row_bytes; /* without the filter's byte */
    size_t pixel_bytes;
    uint8_t *memory; /* png_strip_bytes() of it, all zeros before the picture's first strip */
} png_strip;

size_t png_strip_bytes(size_t row_bytes);

/*
 * Takes the picture's next rows, each after a byte below PNG_FILTER_KINDS. Only the last strip may
 * have fewer than PNG_STRIP_ROWS.
 */
void png_strip_unfilter(const png_strip *strip, const uint8_t *filtered, int rows);

const uint8_t *png_strip_row(const png_strip *strip, int y);

#endif
