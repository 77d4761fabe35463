/* libtiff on a reader's file, with its messages kept for the reader. */
#ifndef EP_IMAGE_TIFF_FILE_H
#define EP_IMAGE_TIFF_FILE_H

#include "image/image.h"

#include <tiffio.h>

typedef struct tiff_file {
    TIFF *tiff;
    FILE *file;
    uint64_t size;
    uint64_t tag_bytes_left; /* that a directory may still take, while one is read */
    bool has_hit_end;
    ep_error trouble; /* the first error, or warning of lost pixels, since it was cleared */
} tiff_file;

/* Call tiff_file_close() afterwards, even if this fails. */
ep_status tiff_file_open(tiff_file *tiff, FILE *file, ep_error *error);
void tiff_file_close(tiff_file *tiff);

/* Reads the directory at a place in the file, or the next one if that is 0. */
ep_status tiff_file_read_directory(tiff_file *tiff, uint64_t place, bool with_profile,
                                   ep_error *error);

/* Clears `trouble`, and sends this thread's messages from libtiff there. Call it before libtiff. */
void tiff_file_listen(tiff_file *tiff);

/* Sets `trouble` unless it is set. No message means a lack of memory. */
void tiff_file_note_trouble(tiff_file *tiff, const char *message);

/* Gives the number of bytes that were there. */
size_t tiff_file_read(tiff_file *tiff, uint64_t place, uint8_t *bytes, size_t size);

/* The most that is read of the file for a block of `size` bytes. That is libtiff's own limit. */
size_t tiff_file_most_stored(const tiff_file *tiff, size_t size);

/* Passes on the trouble for which libtiff has failed. */
ep_status tiff_file_fail(const tiff_file *tiff, ep_error *error);

#endif
