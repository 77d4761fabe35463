/* libjpeg reports an error by calling a function that must not return. */
#ifndef EP_IMAGE_JPEG_ERRORS_H
#define EP_IMAGE_JPEG_ERRORS_H

#include "image/image.h"

#include <jpeglib.h>
#include <setjmp.h>

typedef struct jpeg_errors {
    struct jpeg_error_mgr manager;
    jmp_buf escape; /* set this and `error` before calling libjpeg */
    ep_error *error;
} jpeg_errors;

struct jpeg_error_mgr *jpeg_errors_init(jpeg_errors *errors);

/* Whether a frame's marker is that of a lossless process. */
static inline bool jpeg_is_lossless(int marker)
{
    return marker == 0xc3 || marker == 0xc7 || marker == 0xcb || marker == 0xcf;
}

#endif
