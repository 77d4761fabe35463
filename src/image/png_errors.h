/* libpng's way out of an error, for reading and writing. Its error pointer is an ep_error **. */
#ifndef EP_IMAGE_PNG_ERRORS_H
#define EP_IMAGE_PNG_ERRORS_H

#include "image/image.h"

#include <png.h>

static inline void escape_png(png_structp png, png_const_charp message)
{
    ep_describe(*(ep_error **)png_get_error_ptr(png), EP_ERROR_IO, "PNG: %s", message);
    png_longjmp(png, 1);
}

#endif
