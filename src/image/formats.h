/* Tells a file's format by its first bytes. */
#ifndef EP_IMAGE_FORMATS_H
#define EP_IMAGE_FORMATS_H

#include "image/image.h"

#define NOT_SUPPORTED "is not supported; convert it to PNG or JPEG"
#define CAMERA_RAW "camera raw"

typedef struct image_format {
    const char *name;
    const char *signature; /* ? is any byte; a final _ is white space before a number or comment */
    size_t size;
    const image_decoder *decoder; /* NULL: recognised, so that it can be refused by name */
} image_format;

/* Leaves the file at its start. */
ep_status image_identify(FILE *file, const image_format **found, ep_error *error);

#endif
