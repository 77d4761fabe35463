#include "image/canvas.h"

#include "base/common.h"

#include <string.h>

enum {
    MISSING_GREY = 128 /* as libjpeg has it */
};

static void prime(const canvas *canvas)
{
    const raster *band = &canvas->band;
    for (int y = 0; canvas->is_primed && y < band->height; y++) {
        uint8_t *row = memset(raster_row(band, y), MISSING_GREY, raster_row_bytes(band));
        for (int x = 1; channels_have_alpha(band->channels) && x <= band->width; x++)
            row[x * band->channels - 1] = UINT8_MAX;
    }
}

void canvas_start(canvas *canvas)
{
    canvas->top = canvas->is_bottom_up ? canvas->height - canvas->band.height : 0;
    prime(canvas);
}

/* Rows that come from the bottom up come one at a time. */
static void move_on(canvas *canvas)
{
    const raster *band = &canvas->band;
    for (int y = 0; y < EP_MIN(band->height, canvas->height - canvas->top); y++)
        shrink_take_row(canvas->shrinker, canvas->top + y, raster_row(band, y));
    canvas->top += canvas->is_bottom_up ? -band->height : band->height;
    prime(canvas);
}

uint8_t *canvas_row(canvas *canvas, int y)
{
    while (canvas->is_bottom_up ? y < canvas->top : y >= canvas->top + canvas->band.height)
        move_on(canvas);
    return raster_row(&canvas->band, y - canvas->top);
}

void canvas_finish(canvas *canvas)
{
    while (canvas->shrinker && canvas->top >= 0 && canvas->top < canvas->height)
        move_on(canvas);
}
