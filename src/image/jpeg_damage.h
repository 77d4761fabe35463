/* Tells a whole JPEG with blemishes from one in which libjpeg has had to make up pixels. */
#ifndef EP_IMAGE_JPEG_DAMAGE_H
#define EP_IMAGE_JPEG_DAMAGE_H

#include "image/jpeg_errors.h"

typedef struct jpeg_reader {
    jpeg_errors errors; /* first, so that callbacks can find the rest */
    struct jpeg_decompress_struct codec;
    struct jpeg_progress_mgr progress;
    image_reader *image;
    long first_scan; /* where its data starts in the file */
    int judged_scan; /* the number of the last whose end was judged */
    uint8_t *profile;
    size_t profile_size;
    int profile_pieces;
    bool has_hit_end, has_exif;
} jpeg_reader;

/* Ends libjpeg's work with this reason. */
_Noreturn void jpeg_refuse(jpeg_reader *reader, const char *reason);

/* The place in the file of the next byte that libjpeg would read. */
long jpeg_place(const jpeg_reader *reader);

/* These note any damage in the reader's image. */
void jpeg_judge_warning(jpeg_reader *reader);
void jpeg_judge_scans(jpeg_reader *reader);

/* Call it as the scans are read. Once the image is complete, libjpeg reads no trailer. */
void jpeg_judge_end(jpeg_reader *reader);

#endif
