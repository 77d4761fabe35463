/* Tells a file's format by its first bytes. */
#ifndef EP_IMAGE_FORMATS_H
#define EP_IMAGE_FORMATS_H

#include "base/error.h"

#include <stdio.h>

#define NOT_SUPPORTED "is not supported; convert it to PNG or JPEG"
#define CAMERA_RAW "camera raw"

extern const struct image_decoder BMP_DECODER, JPEG_DECODER, PNG_DECODER, PNM_DECODER, TIFF_DECODER;

typedef struct image_format {
    const char *name;
    const char *signature; /* ? is any byte; a final _ is white space before a number or comment */
    size_t size;
    const struct image_decoder *decoder; /* NULL: recognised, so that it can be refused by name */
} image_format;

/* Leaves the file at its start. */
ep_status image_identify(FILE *file, const image_format **found, ep_error *error);

/* Whether a file looks like an image, of a supported format or not. */
bool image_has_signature(FILE *file);
bool image_has_extension(const char *name);

bool image_may_have_pages(FILE *file);

#endif
