/* libtiff on a reader's file, with its messages kept for the reader. */
#ifndef EP_IMAGE_TIFF_FILE_H
#define EP_IMAGE_TIFF_FILE_H

#include "image/image.h"

#include <tiffio.h>

typedef struct tiff_file {
    TIFF *tiff;
    FILE *file;
    uint64_t size;
    uint64_t tag_bytes_left; /* that opening may still read */
    bool has_hit_end;
    ep_error trouble; /* the first error, or warning of lost pixels, since it was cleared */
} tiff_file;

/* Opens the first page. */
ep_status tiff_file_open(tiff_file *tiff, FILE *file, ep_error *error);
void tiff_file_close(tiff_file *tiff);

/* Clears `trouble`, and sends this thread's messages from libtiff there. Call it before libtiff. */
void tiff_file_listen(tiff_file *tiff);

/* Passes on the trouble for which libtiff has failed. */
ep_status tiff_file_fail(const tiff_file *tiff, ep_error *error);

#endif
