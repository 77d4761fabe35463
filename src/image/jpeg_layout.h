/*
 * What libjpeg does not tell about the bytes around a JPEG's scans. libjpeg reads the same file, so
 * each call leaves it where it was.
 */
#ifndef EP_IMAGE_JPEG_LAYOUT_H
#define EP_IMAGE_JPEG_LAYOUT_H

#include <stdbool.h>
#include <stdio.h>

enum {
    MARKER_RST0 = 0xd0,
    MARKER_SOI = 0xd8,
    MARKER_EOI = 0xd9,
    MARKER_SOS = 0xda,
    MARKER_DNL = 0xdc,
};

/* The bytes between the decoder's place and the next marker. */
typedef struct jpeg_gap {
    long start, count;
    int marker; /* or EOF */
} jpeg_gap;

jpeg_gap jpeg_gap_at(FILE *file, long start);

/* Whether a gap is padding or text that began well inside the scan, and so was taken for pixels. */
bool jpeg_gap_fills_scan(FILE *file, jpeg_gap gap);

/* Whether a gap's bytes all have one value. */
bool jpeg_gap_is_padding(FILE *file, jpeg_gap gap);

/* Whether a gap is no more than what webcams leave before a marker: a few bytes, or padding. */
bool jpeg_gap_is_slack(FILE *file, jpeg_gap gap);

/* The place from `start` to `end` where a Samsung phone's trailer begins, or -1. */
long jpeg_find_trailer(FILE *file, long start, long end);

/* The height in a DNL segment after the first scan, if it corrects `declared`. Else `declared`. */
unsigned jpeg_true_height(FILE *file, unsigned declared);

/* Whether the image that ends at `end` has another after it that is no preview or companion. */
bool jpeg_is_followed(FILE *file, long end);

#endif
