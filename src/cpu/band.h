/* Filters a band of rows in one pass, with everything in between held in the first-level cache. */
#ifndef EP_CPU_BAND_H
#define EP_CPU_BAND_H

#include "cpu/rows.h"
#include "filter/picture.h"

enum {
    EP_PADDED_ROW = EP_MAX_SIDE + 3 * EP_ROW_SLACK
};

/* One thread's working rows. */
typedef struct ep_band_scratch {
    _Alignas(EP_ROW_ALIGNMENT) uint16_t sums[EP_PADDED_ROW];
    uint8_t blurred[3 * EP_PADDED_ROW];
} ep_band_scratch;

/* The two views must not overlap. */
void ep_filter_band(const ep_plan *plan, const ep_row_kernels *kernels, const ep_view *input,
                    const ep_view *output, int first_row, int end_row, ep_band_scratch *scratch);

#endif
