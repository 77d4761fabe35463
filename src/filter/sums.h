/* A score's work memory: sums of the Laplacian over parts of the frame, which the host adds up. */
#ifndef EP_FILTER_SUMS_H
#define EP_FILTER_SUMS_H

#include <stddef.h>
#include <stdint.h>

/* A part is a row to native code, and a tile to a kernel. The list ends with the frame's pixels. */
typedef struct ep_sums {
    uint32_t pixels;
    int32_t values;
    uint64_t squares;
} ep_sums;

enum {
    EP_MAX_LAPLACIAN = 4 * 255,
    EP_SUMS_TILE_ROWS = 32, /* as in sharpness.cl */
};

/* Room for either kind of part. */
size_t ep_sums_bytes(int width, int height);

/* The same double however the frame was divided. */
double ep_variance_of(const ep_sums *parts, int width, int height);

#endif
