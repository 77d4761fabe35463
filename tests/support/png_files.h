/* Makes PNG files, and holds the fast way of reading them to libpng's. */
#ifndef EP_TESTS_PNG_FILES_H
#define EP_TESTS_PNG_FILES_H

#include "image/image.h"

typedef struct byte_string {
    uint8_t *bytes; /* the caller frees them */
    size_t size;
} byte_string;

typedef struct png_shape {
    int width, height, channels;
    size_t chunk_bytes; /* of data, in each IDAT chunk but the last */
} png_shape;

byte_string zlib_stream_of(byte_string rows, int level);

/* Of 8-bit samples, around a stream that need not be right. */
byte_string png_file_of(png_shape shape, byte_string stream);

/* Gives each whole chunk its right CRC, so that other damage gets past that check. */
void png_mend_crcs(byte_string file);

typedef struct png_outcome {
    ep_error error; /* or with EP_OK, the damage that was accepted */
    byte_string pixels;
    bool used_libpng; /* for a row. The program must be linked with --wrap=png_read_row */
} png_outcome;

/* The optional memory, if it is lent, holds rubbish and ends at a guard page. */
png_outcome png_outcome_of(byte_string file, image_rules rules, bool lends_memory);

/* Whether both ways give the same pixels and the same words. */
bool png_ways_agree(byte_string file, image_rules rules, bool *used_libpng);

#endif
