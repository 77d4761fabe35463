/* Filters a band of rows in one pass, with everything in between held in the first-level cache. */
#ifndef EP_CPU_BAND_H
#define EP_CPU_BAND_H

#include "cpu/rows.h"
#include "filter/picture.h"

enum {
    EP_MAX_CHANNELS = 4,
    EP_PADDED_ROW = EP_MAX_SIDE + 3 * EP_ROW_SLACK,
    EP_BLURRED_ROWS = 5,
    EP_MAGNITUDE_ROWS = 3,
};

/* One thread's working rows. A frame uses only as much of each array as its width needs. */
typedef struct ep_band_scratch {
    _Alignas(EP_ROW_ALIGNMENT) uint16_t sums[EP_MAX_CHANNELS * EP_PADDED_ROW];
    uint8_t blurred[EP_BLURRED_ROWS * EP_PADDED_ROW];
    uint32_t magnitudes[EP_MAGNITUDE_ROWS * EP_PADDED_ROW];
} ep_band_scratch;

/* A whole frame's work. The input and output must not overlap. */
typedef struct ep_band_work {
    const ep_plan *plan;
    const ep_row_kernels *kernels;
    const ep_picture *input, *output;
    void *marks; /* for Canny, whose bands write these and not the output */
} ep_band_work;

/* Rows are those of the first plane. Smaller planes get the same share of their own. */
void ep_filter_band(const ep_band_work *work, int first_row, int end_row, ep_band_scratch *scratch);

/* A whole frame in plain C, on this thread: what every other way is checked against. */
ep_status ep_filter_portably(const ep_plan *plan, const ep_picture *input, const ep_picture *output,
                             ep_error *error);

#endif
