/*
 * A dma-buf may be uncached, and the blur reads each row several times. So a band first fetches its
 * rows of such memory into a block that stays in the cache, with one long copy for each row.
 */
#ifndef EP_CPU_FETCHING_H
#define EP_CPU_FETCHING_H

#include "filter/picture.h"
#include "filter/plan.h"

enum {
    EP_FETCH_BYTES = 1 << 19
};

/* Rows top to bottom - 1 of a plane. */
typedef struct ep_input_rows {
    const uint8_t *first;
    ptrdiff_t stride;
    int top, bottom;
} ep_input_rows;

/* How tall a band of this input may be. */
typedef struct ep_band_limits {
    int least, most;
} ep_band_limits;

ep_band_limits ep_limit_bands(const ep_plan *plan, const ep_picture *input);

/* False where the rows are too long for the blur. Copying the whole frame then reads less. */
bool ep_can_fetch_by_band(const ep_plan *plan, const ep_picture *input);

/* What rows first_row to end_row of the output depend on: in `block`, or where they lie. */
ep_input_rows ep_fetch_rows(const ep_plan *plan, const ep_view *input, int first_row, int end_row,
                            uint8_t block[EP_FETCH_BYTES]);

#endif
