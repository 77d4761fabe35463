/* The blurred rows of a band, which are made just ahead of the step that reads them. */
#ifndef EP_CPU_BLURRING_H
#define EP_CPU_BLURRING_H

#include "cpu/fetching.h"
#include "cpu/rows.h"

enum {
    EP_MAX_CHANNELS = 4,
    EP_PADDED_ROW = EP_MAX_SIDE + 3 * EP_ROW_SLACK,
    EP_MAX_RING_ROWS = EP_MAX_BLOCK_ROWS + 3,
    EP_RING_BYTES = 5 * EP_PADDED_ROW, /* the widest frames get blocks of two rows */
};

/* A frame uses only as much of each array as its width needs. */
typedef struct ep_blur_scratch {
    _Alignas(EP_ROW_ALIGNMENT) uint16_t sums[EP_MAX_CHANNELS * EP_PADDED_ROW];
    uint8_t ring[EP_RING_BYTES];
} ep_blur_scratch;

typedef struct ep_blurring {
    const ep_plan *plan;
    const ep_row_kernels *kernels;
    ep_input_rows input;
    ep_blur_scratch *scratch;
    ep_binomial binomial;

    /* The rest is for the ring. */
    ep_border side_border;
    bool is_signed; /* each pixel is less 128 */
    int next_row, end_row;
    int block_rows, ring_rows;
    uint8_t *ring[EP_MAX_RING_ROWS];
} ep_blurring;

/* Rows first_row to end_row of any number of channels, straight into those of `output`. */
void ep_blur_rows(ep_blurring *blurring, int first_row, int end_row, const ep_view *output);

/* Whether the ring's rows come from blur_block(). Only those can be signed. */
bool ep_blurs_blocks(const ep_blurring *blurring);

/* Prepares a ring for grey rows first_row to end_row, of which `window` are needed at a time. */
void ep_ring_begin(ep_blurring *blurring, int first_row, int end_row, int window);

void ep_ring_advance(ep_blurring *blurring);

/* Row y, from -1 on, with one more pixel on each side. It is blurred now if it has not been yet. */
static inline const uint8_t *ep_ring_row(ep_blurring *blurring, int y)
{
    while (blurring->next_row <= y)
        ep_ring_advance(blurring);
    return blurring->ring[(unsigned)(y + 1) % (unsigned)blurring->ring_rows];
}

/* From one working row to the next, in elements. */
static inline size_t ep_working_pitch(int width)
{
    return ep_round_up((size_t)width, EP_ROW_ALIGNMENT) + EP_ROW_SLACK;
}

#endif
