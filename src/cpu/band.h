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

/*
 * Rows are those of the first plane. Smaller planes get the same share of their own. The
 * band must be no taller than ep_tallest_band().
 */
void ep_filter_band(const ep_job *job, const ep_row_kernels *kernels, int first_row, int end_row,
                    ep_band_scratch *scratch);

/* A whole job in plain C, with work memory of its own: what every other way is checked against. */
ep_status ep_filter_portably(ep_job job, ep_error *error);

#endif
