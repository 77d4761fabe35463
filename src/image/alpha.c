#include "image/alpha.h"

#include "image/channels.h"
#include "image/levels.h"

#include <string.h>

void alpha_weigh(const raster *pixels)
{
    const int colours = pixels->channels - 1;
    for (int y = 0; y < pixels->height; y++) {
        uint8_t *pixel = raster_row(pixels, y);
        for (int x = 0; x < pixels->width; x++, pixel += colours + 1)
            for (int i = 0; i < colours && pixel[colours] < UINT8_MAX; i++)
                pixel[i] = over_background(pixel[i], pixel[colours], 0);
    }
}

void alpha_unweigh(const raster *from, const raster *to)
{
    const int colours = to->channels - 1;
    for (int y = 0; y < to->height; y++) {
        uint8_t *pixel = memcpy(raster_row(to, y), raster_row(from, y), raster_row_bytes(to));
        for (int x = 0; x < to->width; x++, pixel += colours + 1)
            for (int i = 0; i < colours && pixel[colours] % UINT8_MAX != 0; i++)
                pixel[i] = scale_to_byte(pixel[i], pixel[colours]);
    }
}

void alpha_drop(const raster *from, const raster *to)
{
    for (int y = 0; y < to->height; y++)
        convert_channels(raster_row(from, y), from->channels, NO_BACKGROUND, raster_row(to, y),
                         to->channels, 1, to->width);
}
