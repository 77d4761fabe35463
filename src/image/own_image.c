#include "image/own_image.h"

#include "base/hash.h"
#include "image/formats.h"

#include <stdlib.h>

/* With these, only damage keeps a file from decoding, whatever an editor has made of it. */
static const image_rules ANY_PICTURE = {
    .background = 128, .window = {EP_WINDOW_FIXED, 0, UINT16_MAX}, .keeps_colour = true};

const image_encoder *own_image_encoder(FILE *file)
{
    const image_format *format;
    rewind(file);
    return image_identify(file, &format, NULL) == EP_OK ? image_encoder_named(format->name) : NULL;
}

typedef struct pixels {
    bool is_decoded;
    int width, height;
    uint64_t checksum; /* only if it has the size that was expected */
} pixels;

/* The rows of an image of another size all go to one place. */
static ep_status sum_pixels(image_reader *image, const pixels *expected, pixels *found,
                            ep_error *error)
{
    const bool is_kept =
        !expected || (image->width == expected->width && image->height == expected->height);
    const size_t row = (size_t)image->width * (size_t)image->channels;
    const size_t size = is_kept ? row * (size_t)image->height : row;
    const raster raster = {malloc(EP_MAX(size, 1)), is_kept ? row : 0, image->width, image->height,
                           image->channels};
    const ep_status status =
        raster.pixels ? image_decode(image, &raster, error) : ep_out_of_memory(error);
    if (status == EP_OK)
        *found = (pixels){true, image->width, image->height,
                          is_kept ? XXH3_64bits(raster.pixels, size) : 0};
    free(raster.pixels);
    return status;
}

static ep_status decode(FILE *file, const pixels *expected, pixels *found, ep_error *error)
{
    image_reader image;
    *found = (pixels){0};
    rewind(file);
    ep_status status = image_open(&image, file, ANY_PICTURE, error);
    if (status == EP_OK)
        status = image_turn_to(&image, 1, error);
    if (status == EP_OK)
        status = sum_pixels(&image, expected, found, error);
    image_close(&image);
    return status == EP_ERROR_MEMORY ? status : EP_OK;
}

ep_status own_image_is_damaged(FILE *file, bool is_short, bool *is_damaged, ep_error *error)
{
    pixels found;
    EP_TRY(decode(file, &(pixels){0}, &found, error));
    /* The decoders forgive a file that lacks only its ending. */
    const image_encoder *encoder = own_image_encoder(file);
    *is_damaged =
        !found.is_decoded || (is_short && encoder && encoder->ending &&
                              !file_ends_with(file, encoder->ending, encoder->ending_size));
    return EP_OK;
}

ep_status own_image_differs(FILE *old, FILE *fresh, bool *differs, ep_error *error)
{
    pixels before, now;
    EP_TRY(decode(fresh, NULL, &now, error));
    EP_TRY(decode(old, &now, &before, error));
    *differs = before.is_decoded && before.checksum != now.checksum;
    return EP_OK;
}
