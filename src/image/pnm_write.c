/* Binary PGM and PPM. */
#include "image/image.h"

#include <string.h>

enum {
    PIXELS_AT_ONCE = 1024
};

static void write_grey_as_rgb(FILE *file, const uint8_t *row, size_t width)
{
    uint8_t pixels[PIXELS_AT_ONCE][RGB_CHANNELS];
    for (size_t left = 0; left < width; left += PIXELS_AT_ONCE) {
        const size_t count = EP_MIN(width - left, PIXELS_AT_ONCE);
        for (size_t x = 0; x < count; x++)
            memset(pixels[x], row[left + x], RGB_CHANNELS);
        fwrite(pixels, RGB_CHANNELS, count, file);
    }
}

static void write_pnm(FILE *file, const raster *raster, int channels, const char *note)
{
    fprintf(file, "P%d\n# %s\n%d %d\n255\n", channels == 1 ? 5 : 6, note, raster->width,
            raster->height);
    /* Rows that lie end to end go out in one piece, which stdio does not copy. */
    const size_t row = raster_row_bytes(raster);
    const int rows = raster->channels == channels && raster->stride == row ? raster->height : 1;
    for (int y = 0; y < raster->height; y += rows)
        if (raster->channels == channels)
            fwrite(raster_row(raster, y), row, (size_t)rows, file);
        else
            write_grey_as_rgb(file, raster_row(raster, y), (size_t)raster->width);
}

static ep_status write_pgm(FILE *file, const raster *raster, const image_settings *settings,
                           ep_error *error)
{
    (void)error;
    write_pnm(file, raster, 1, settings->note);
    return EP_OK;
}

static ep_status write_ppm(FILE *file, const raster *raster, const image_settings *settings,
                           ep_error *error)
{
    (void)error;
    write_pnm(file, raster, RGB_CHANNELS, settings->note);
    return EP_OK;
}

const image_encoder PGM_ENCODER = {"pgm", "pgm", write_pgm, NULL, 0};
const image_encoder PPM_ENCODER = {"ppm", "ppm", write_ppm, NULL, 0};
