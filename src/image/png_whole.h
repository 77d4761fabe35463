/*
 * The fast way to read a common PNG: all of its pixel data is inflated at once. It takes only data
 * that is faultless, and has no opinion on any other, which is libpng's to judge.
 * libdeflate accepts a few reserved codes that zlib refuses, so a file that has those and yet the
 * right checksums is read only this way.
 */
#ifndef EP_IMAGE_PNG_WHOLE_H
#define EP_IMAGE_PNG_WHOLE_H

#include "image/image.h"

/* Of an image that is not interlaced, and whose samples are bytes that need no table. */
typedef struct png_chunks {
    long start;  /* of the first IDAT chunk, in the file */
    size_t size; /* from there to the end of the last */
    int channels;
} png_chunks;

/* The optional memory that it takes, or 0 if the chunks are far larger than their rows. */
size_t png_whole_bytes(const image_reader *image, png_chunks chunks);

/* If it gives false, it has not touched the canvas. It moves the file's position either way. */
bool png_whole_read(image_reader *image, png_chunks chunks, canvas *canvas);

#endif
