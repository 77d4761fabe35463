/* libpng writes the header. It also writes the pixels where smaller files are worth zlib's time. */
#include "image/png_errors.h"
#include "image/png_pixels.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

static void set_density(png_structp png, png_infop info, resolution density)
{
    const double unit = density.is_relative ? 1 : INCHES_IN_A_METRE;
    const double across = rint(density.across * unit), down = rint(density.down * unit);
    if (fmin(across, down) >= 1 && fmax(across, down) <= PNG_UINT_31_MAX)
        png_set_pHYs(png, info, (png_uint_32)across, (png_uint_32)down,
                     density.is_relative ? PNG_RESOLUTION_UNKNOWN : PNG_RESOLUTION_METER);
}

/* The content of an iCCP chunk. libpng would put its own before the note, which must come early. */
typedef struct packed_profile {
    uint8_t *bytes;
    size_t size;
} packed_profile;

static bool pack_profile(const metadata *metadata, packed_profile *packed)
{
    static const char NAME_AND_METHOD[] = "ICC profile\0";
    uLongf size = compressBound(metadata->profile_size);
    if (!(packed->bytes = malloc(sizeof NAME_AND_METHOD + size)))
        return false;
    uint8_t *deflated = mempcpy(packed->bytes, NAME_AND_METHOD, sizeof NAME_AND_METHOD);
    const int status = compress(deflated, &size, metadata->profile, metadata->profile_size);
    packed->size = sizeof NAME_AND_METHOD + size;
    return status == Z_OK;
}

static void write_small(png_structp png, const raster *raster)
{
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP | PNG_FILTER_PAETH);
    png_set_compression_strategy(png, Z_RLE);
    for (int y = 0; y < raster->height; y++)
        png_write_row(png, raster_row(raster, y));
    png_write_end(png, NULL);
}

static ep_status write_chunks(png_structp png, png_infop info, FILE *file, const raster *raster,
                              const image_settings *settings, packed_profile profile,
                              ep_error *error)
{
    static const int TYPES[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                PNG_COLOR_TYPE_RGBA};
    if (setjmp(png_jmpbuf(png)))
        return ferror(file) ? EP_OK : EP_ERROR_IO;
    png_init_io(png, file);
    png_set_IHDR(png, info, (png_uint_32)raster->width, (png_uint_32)raster->height, 8,
                 TYPES[raster->channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE,
                 PNG_FILTER_TYPE_BASE);
    const png_text note = {
        .compression = PNG_TEXT_COMPRESSION_NONE, .key = "Comment", .text = (char *)settings->note};
    png_set_text(png, info, &note, 1);
    set_density(png, info, settings->metadata.resolution);
    png_write_info(png, info);
    if (profile.bytes)
        png_write_chunk(png, (png_const_bytep) "iCCP", profile.bytes, profile.size);
    if (settings->is_small) {
        write_small(png, raster);
        return EP_OK;
    }
    EP_TRY(png_write_pixels(file, raster, settings->threads, error));
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
    return EP_OK;
}

static ep_status write_png(FILE *file, const raster *raster, const image_settings *settings,
                           ep_error *error)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &error, escape_png, NULL);
    png_infop info = png_create_info_struct(png);
    packed_profile profile = {0};
    const bool is_ready =
        info && (!settings->metadata.profile || pack_profile(&settings->metadata, &profile));
    const ep_status status = is_ready
                                 ? write_chunks(png, info, file, raster, settings, profile, error)
                                 : ep_out_of_memory(error);
    png_destroy_write_struct(&png, &info);
    free(profile.bytes);
    return status;
}

const image_encoder PNG_ENCODER = {"png", "png", write_png, "IEND\xae\x42\x60\x82", 8};
