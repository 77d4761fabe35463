/*
 * The line near the start of each output image. It says that edgepipe made the file, with which
 * options and from which bytes, and it holds what is needed to tell whether the file is still so.
 * It is a PNG's tEXt chunk "Comment", or a comment in a JPEG, PGM or PPM:
 *
 *     edgepipe-options 2: <words>. input=<hash> output=<length>,<blocks>,<hash>
 *
 * The words are options, as in "blur=5 sigma=0 ... format=pgm". The numbers are hexadecimal, and
 * the hashes are XXH3 (64 bits) of whole files. <blocks> counts the output's 4 KiB blocks that are
 * all zeros. The output's three numbers are taken with zeros in their place, and with the CRC that
 * a PNG's chunk then has. Version 1 ends at the full stop.
 */
#ifndef EP_IMAGE_NOTE_H
#define EP_IMAGE_NOTE_H

#include "image/image.h"

enum {
    NOTE_VERSION = 2,
    NOTE_OPTIONS_SIZE = 384,
    NOTE_IS_KNOWN_BY = 96, /* bytes into an output */
};

typedef struct note {
    int version; /* 0 if a file has no note. Version 1 has only the options */
    char options[NOTE_OPTIONS_SIZE];
    uint64_t input; /* the checksum of the input's bytes */
} note;

typedef enum integrity {
    FILE_INTACT,
    FILE_HOLED,   /* it has its length, and more disk blocks of zeros than it had */
    FILE_SHORTER, /* by a few bytes */
    FILE_CHANGED,
} integrity;

/* These three do not move the file's position. */
ep_status note_checksum(FILE *file, uint64_t *checksum, ep_error *error);
note note_read(FILE *file);
integrity note_verify(FILE *file);

/* Whether a file has no byte but 0. */
bool file_is_blank(FILE *file);

/* Encodes an image with its note. That takes two passes unless the file is new and can seek. */
ep_status note_write_image(FILE *file, bool can_seek, const image_encoder *encoder,
                           const raster *raster, image_settings settings, const note *note,
                           ep_error *error);

#endif
