#include "image/jpeg_errors.h"

#include <math.h>
#include <string.h>

enum {
    NO_UNIT,
    PER_INCH,
    PER_CENTIMETRE,
};

/* JFIF has whole numbers of 16 bits, which a microscope's pixels in an inch can exceed. */
static void set_density(struct jpeg_compress_struct *codec, resolution density)
{
    const double most = fmax(density.across, density.down);
    const bool is_too_fine = !density.is_relative && most > UINT16_MAX;
    const double unit = is_too_fine ? INCHES_IN_A_METRE / 100 : 1;
    const double across = rint(density.across * unit), down = rint(density.down * unit);
    if (fmin(across, down) < 1 || fmax(across, down) > UINT16_MAX)
        return;
    codec->density_unit = density.is_relative ? NO_UNIT : is_too_fine ? PER_CENTIMETRE : PER_INCH;
    codec->X_density = (UINT16)across;
    codec->Y_density = (UINT16)down;
}

static ep_status compress(struct jpeg_compress_struct *codec, jpeg_errors *errors, FILE *file,
                          const raster *raster, const image_settings *settings)
{
    if (setjmp(errors->escape))
        return ferror(file) ? EP_OK : EP_ERROR_IO;
    jpeg_create_compress(codec);
    jpeg_stdio_dest(codec, file);
    codec->image_width = (JDIMENSION)raster->width;
    codec->image_height = (JDIMENSION)raster->height;
    codec->input_components = raster->channels;
    codec->in_color_space = raster->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, settings->quality, TRUE);
    set_density(codec, settings->metadata.resolution);
    jpeg_start_compress(codec, TRUE);
    jpeg_write_marker(codec, JPEG_COM, (const JOCTET *)settings->note,
                      (unsigned)strlen(settings->note));
    if (settings->metadata.profile)
        jpeg_write_icc_profile(codec, settings->metadata.profile,
                               (unsigned)settings->metadata.profile_size);
    for (int y = 0; y < raster->height; y++)
        jpeg_write_scanlines(codec, &(JSAMPROW){raster_row(raster, y)}, 1);
    jpeg_finish_compress(codec);
    return EP_OK;
}

static ep_status write_jpeg(FILE *file, const raster *raster, const image_settings *settings,
                            ep_error *error)
{
    jpeg_errors errors = {.error = error};
    struct jpeg_compress_struct codec = {.err = jpeg_errors_init(&errors)};
    const ep_status status = compress(&codec, &errors, file, raster, settings);
    jpeg_destroy_compress(&codec);
    return status;
}

const image_encoder JPEG_ENCODER = {"jpeg", "jpg", write_jpeg, "\xff\xd9", 2};
