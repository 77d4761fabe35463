/*
 * Where a decoder puts its rows. That is the result itself, or else a band of rows which passes
 * through a shrinker whenever the decoder moves on.
 */
#ifndef EP_IMAGE_CANVAS_H
#define EP_IMAGE_CANVAS_H

#include "image/shrink.h"

typedef struct canvas {
    int width, height, channels; /* of what the decoder gives */
    raster band;
    bool is_bottom_up;
    bool is_primed;     /* with grey, which stays where a damaged file lacks pixels */
    shrinker *shrinker; /* NULL if the band is the result */
    int top;            /* the band's first row */
} canvas;

/* Call it before each pass, once all but `top` is set. */
void canvas_start(canvas *canvas);

/* The place of a row. Bands start at multiples of their height, and none can be gone back to. */
uint8_t *canvas_row(canvas *canvas, int y);

/* Completes the result. */
void canvas_finish(canvas *canvas);

#endif
