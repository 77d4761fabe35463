/* libpng writes the header. It also writes the pixels where smaller files are worth zlib's time. */
#include "image/png_errors.h"
#include "image/png_pixels.h"

#include <zlib.h>

static void write_small(png_structp png, const plane *plane)
{
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP | PNG_FILTER_PAETH);
    png_set_compression_strategy(png, Z_RLE);
    for (int y = 0; y < plane->height; y++)
        png_write_row(png, plane_row(plane, y));
    png_write_end(png, NULL);
}

static ep_status write_chunks(png_structp png, png_infop info, FILE *file, const plane *plane,
                              const image_settings *settings, ep_error *error)
{
    if (setjmp(png_jmpbuf(png)))
        return ferror(file) ? EP_OK : EP_ERROR_IO;
    png_init_io(png, file);
    png_set_IHDR(png, info, (png_uint_32)plane->width, (png_uint_32)plane->height, 8,
                 plane->channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    const png_text note = {
        .compression = PNG_TEXT_COMPRESSION_NONE, .key = "Comment", .text = (char *)settings->note};
    png_set_text(png, info, &note, 1);
    png_write_info(png, info);
    if (settings->is_small) {
        write_small(png, plane);
        return EP_OK;
    }
    EP_TRY(png_write_pixels(file, plane, error));
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
    return EP_OK;
}

static ep_status write_png(FILE *file, const plane *plane, const image_settings *settings,
                           ep_error *error)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &error, escape_png, NULL);
    png_infop info = png_create_info_struct(png);
    const ep_status status =
        info ? write_chunks(png, info, file, plane, settings, error) : ep_out_of_memory(error);
    png_destroy_write_struct(&png, &info);
    return status;
}

const image_encoder PNG_ENCODER = {"png", "png", write_png, "IEND\xae\x42\x60\x82", 8};
