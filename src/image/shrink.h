/* Cuts a region out of rows as they come, and shrinks it by averaging areas. */
#ifndef EP_IMAGE_SHRINK_H
#define EP_IMAGE_SHRINK_H

#include "image/raster.h"

typedef struct shrink_plan {
    region region;     /* of the picture at its full size */
    int reduction;     /* a pixel of the rows stands for a square of so many a side */
    int width, height; /* of the result: at most the region's, once that is reduced */
    int channels;
    bool is_bottom_up; /* the order of the rows */
} shrink_plan;

typedef struct shrinker shrinker;

/* The memory that a shrinker takes. */
size_t shrink_bytes(const shrink_plan *plan);

/* Readies one in so much memory from malloc(), to fill a raster of the plan's size. */
shrinker *shrink_start(void *memory, const shrink_plan *plan, const raster *result);

/* Takes each row once, in the plan's order. */
void shrink_take_row(shrinker *shrinker, int y, const uint8_t *row);

#endif
