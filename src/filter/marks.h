/* Canny's work memory: bitmaps of the weak and the strong pixels, and a stack to join them. */
#ifndef EP_FILTER_MARKS_H
#define EP_FILTER_MARKS_H

#include <stddef.h>
#include <stdint.h>

/*
 * Each bitmap has a spare word before every row, and a spare row above and below the frame, so that
 * every word has eight neighbours.
 */
typedef struct ep_marks {
    size_t pitch;            /* words from row to row */
    size_t words;            /* in each bitmap */
    uint64_t *weak, *strong; /* the first word of the frame's first row */
} ep_marks;

/* One of the two. */
typedef struct ep_bitmap {
    uint64_t *first_row;
    size_t pitch;
    int width, height;
} ep_bitmap;

static inline uint64_t *ep_bitmap_row(ep_bitmap bitmap, int y)
{
    return bitmap.first_row + (size_t)y * bitmap.pitch;
}

/* Clears the bits after a row's last pixel, and the spare word that follows them. */
static inline void ep_clear_beyond_row(uint64_t *row, size_t pitch, int width)
{
    row[pitch - 2] &= UINT64_MAX >> (-(unsigned)width % 64);
    row[pitch - 1] = 0;
}

/* The whole block, and the part at its start that holds the two bitmaps. */
size_t ep_marks_bytes(int width, int height);
size_t ep_bitmap_bytes(int width, int height);
size_t ep_bitmap_row_bytes(int width);

ep_marks ep_marks_in(void *block, int width, int height);

#endif
