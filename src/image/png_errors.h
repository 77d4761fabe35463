/* libpng's callbacks, for reading and writing alike. Their error pointer is an ep_error **. */
#ifndef EP_IMAGE_PNG_ERRORS_H
#define EP_IMAGE_PNG_ERRORS_H

#include "image/image.h"

#include <png.h>
#include <string.h>

static inline void escape_png(png_structp png, png_const_charp message)
{
    ep_describe(*(ep_error **)png_get_error_ptr(png), EP_ERROR_IO, "PNG: %s", message);
    png_longjmp(png, 1);
}

/* libpng only warns of two kinds of damage to the pixels. Its other warnings lose none. */
static inline void judge_png_warning(png_structp png, png_const_charp message)
{
    if (strstr(message, "incorrect data check") || strstr(message, "tRNS: CRC"))
        png_error(png, message);
}

#endif
