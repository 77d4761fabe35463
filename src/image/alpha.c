#include "image/alpha.h"

#include "image/channels.h"
#include "image/levels.h"

#include <stdlib.h>
#include <string.h>

static void weigh(const raster *pixels)
{
    const int colours = pixels->channels - 1;
    for (int y = 0; y < pixels->height; y++) {
        uint8_t *pixel = raster_row(pixels, y);
        for (int x = 0; x < pixels->width; x++, pixel += colours + 1)
            for (int i = 0; i < colours && pixel[colours] < UINT8_MAX; i++)
                pixel[i] = over_background(pixel[i], pixel[colours], 0);
    }
}

static void unweigh(const raster *from, const raster *to)
{
    const int colours = to->channels - 1;
    for (int y = 0; y < to->height; y++) {
        uint8_t *pixel = memcpy(raster_row(to, y), raster_row(from, y), raster_row_bytes(to));
        for (int x = 0; x < to->width; x++, pixel += colours + 1)
            for (int i = 0; i < colours && pixel[colours] % UINT8_MAX != 0; i++)
                pixel[i] = scale_to_byte(pixel[i], pixel[colours]);
    }
}

static void drop(const raster *from, const raster *to)
{
    for (int y = 0; y < to->height; y++)
        convert_channels(raster_row(from, y), from->channels, NO_BACKGROUND, raster_row(to, y),
                         to->channels, 1, to->width);
}

/* Weighing rounds the colours, so it is left out where there is no blur. */
alpha_step alpha_prepare(const raster *pixels, bool is_void, bool will_blur)
{
    if (!channels_have_alpha(pixels->channels) || !(is_void || will_blur))
        return ALPHA_AS_IT_IS;
    if (is_void)
        return ALPHA_DROP;
    weigh(pixels);
    return ALPHA_UNWEIGH;
}

ep_status alpha_finish(alpha_step step, raster *pixels, void **copy, ep_error *error)
{
    const raster filtered = *pixels;
    *copy = NULL;
    if (step == ALPHA_AS_IT_IS)
        return EP_OK;
    pixels->channels -= step == ALPHA_DROP;
    pixels->stride = raster_row_bytes(pixels);
    if (!(*copy = pixels->pixels = malloc(pixels->stride * (size_t)pixels->height)))
        return ep_out_of_memory(error);
    (step == ALPHA_DROP ? drop : unweigh)(&filtered, pixels);
    return EP_OK;
}
