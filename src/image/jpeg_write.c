#include "image/jpeg_errors.h"

#include <string.h>

static ep_status compress(struct jpeg_compress_struct *codec, jpeg_errors *errors, FILE *file,
                          const plane *plane, const image_settings *settings)
{
    if (setjmp(errors->escape))
        return ferror(file) ? EP_OK : EP_ERROR_IO;
    jpeg_create_compress(codec);
    jpeg_stdio_dest(codec, file);
    codec->image_width = (JDIMENSION)plane->width;
    codec->image_height = (JDIMENSION)plane->height;
    codec->input_components = plane->channels;
    codec->in_color_space = plane->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, settings->quality, TRUE);
    jpeg_start_compress(codec, TRUE);
    jpeg_write_marker(codec, JPEG_COM, (const JOCTET *)settings->note,
                      (unsigned)strlen(settings->note));
    for (int y = 0; y < plane->height; y++)
        jpeg_write_scanlines(codec, &(JSAMPROW){plane_row(plane, y)}, 1);
    jpeg_finish_compress(codec);
    return EP_OK;
}

static ep_status write_jpeg(FILE *file, const plane *plane, const image_settings *settings,
                            ep_error *error)
{
    jpeg_errors errors = {.error = error};
    struct jpeg_compress_struct codec = {.err = jpeg_errors_init(&errors)};
    const ep_status status = compress(&codec, &errors, file, plane, settings);
    jpeg_destroy_compress(&codec);
    return status;
}

const image_encoder JPEG_ENCODER = {"jpeg", "jpg", write_jpeg, "\xff\xd9", 2};
