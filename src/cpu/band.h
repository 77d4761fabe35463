/* Filters a band of rows in one pass, with everything in between held in the cache. */
#ifndef EP_CPU_BAND_H
#define EP_CPU_BAND_H

#include "cpu/blurring.h"

/* One thread's working rows. */
typedef struct ep_band_scratch {
    ep_blur_scratch blur;
    uint32_t magnitudes[3 * EP_PADDED_ROW];
    _Alignas(EP_ROW_ALIGNMENT) uint8_t fetched[EP_FETCH_BYTES];
} ep_band_scratch;

/* A whole frame's work. The input and output must not overlap. */
typedef struct ep_band_work {
    const ep_plan *plan;
    const ep_row_kernels *kernels;
    const ep_picture *input, *output;
    void *marks;          /* for Canny, whose bands write these and not the output */
    uint8_t *shared_rows; /* for an input in a dma-buf */
} ep_band_work;

/*
 * Rows are those of the first plane. Smaller planes get the same share of their own. The
 * band must be no taller than ep_tallest_band().
 */
void ep_filter_band(const ep_band_work *work, int first_row, int end_row, ep_band_scratch *scratch);

/* A whole frame in plain C, on this thread: what every other way is checked against. */
ep_status ep_filter_portably(const ep_plan *plan, const ep_picture *input, const ep_picture *output,
                             ep_error *error);

#endif
