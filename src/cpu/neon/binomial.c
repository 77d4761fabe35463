/*
 * The 3x3 and 5x5 binomial blurs: down first, and then across in registers. Two rows go from left
 * to right together, since a little core follows few streams of memory at once.
 */
#include "cpu/neon/vectors.h"

enum {
    MAX_STAGES = 4,
    MAX_INPUTS = MAX_STAGES + 2,
};
_Static_assert(2 * STEP <= EP_MIN_BLOCK_WIDTH, "a row's tail would begin before the row");

/* Across, the taps are 1 1 taken 2 radius times. Each stage carries sums into the next vector. */
typedef struct row_pair {
    int radius, channels;
    const uint8_t *input[MAX_INPUTS];
    uint8_t *upper, *lower;
    uint16x8_t carries[2][MAX_STAGES];
} row_pair;

#define EACH_INPUT(i, rows)                                                                        \
    _Pragma("GCC unroll 6") for (ptrdiff_t i = 0; (i) < 2 * (rows)->radius + 2; (i)++)

INLINE wide sum_down(int radius, const uint8x16_t *in)
{
    const wide ends = add_bytes(in[0], in[2 * radius]);
    if (radius == 1)
        return add_weighed(ends, in[1], 2);
    return add_weighed(add_weighed(add_weighed(ends, in[1], 4), in[2], 6), in[3], 4);
}

/* The instruction needs its distance spelled out. */
INLINE uint16x8_t one_pixel_back(int channels, uint16x8_t before, uint16x8_t sums)
{
    return channels == 1   ? vextq_u16(before, sums, 7)
           : channels == 2 ? vextq_u16(before, sums, 6)
           : channels == 3 ? vextq_u16(before, sums, 5)
                           : vextq_u16(before, sums, 4);
}

INLINE wide left_neighbours(int channels, wide sums, uint16x8_t *carry)
{
    const uint16x8_t before = *carry;
    *carry = sums.high;
    return (wide){one_pixel_back(channels, before, sums.low),
                  one_pixel_back(channels, sums.low, sums.high)};
}

/* Each stage looks left, so the result lies `radius` pixels left of the input. */
INLINE uint8x16_t blur_vector(row_pair *rows, int row, const uint8x16_t in[MAX_INPUTS])
{
    wide sums = sum_down(rows->radius, in + row);
    wide left = left_neighbours(rows->channels, sums, &rows->carries[row][0]);
#pragma GCC unroll 3
    for (int stage = 1; stage < 2 * rows->radius; stage++) {
        sums = add(sums, left);
        left = left_neighbours(rows->channels, sums, &rows->carries[row][stage]);
    }
    if (rows->radius == 2)
        return vraddhn_high_u16(vraddhn_u16(sums.low, left.low), sums.high, left.high);
    sums = add(sums, left);
    return vrshrn_high_n_u16(vrshrn_n_u16(sums.low, 4), sums.high, 4);
}

INLINE uint8x16x2_t blur_both(row_pair *rows, const uint8x16_t in[MAX_INPUTS])
{
    return (uint8x16x2_t){{blur_vector(rows, 0, in), blur_vector(rows, 1, in)}};
}

/* Takes in the vectors at x. */
INLINE uint8x16x2_t take(row_pair *rows, ptrdiff_t x)
{
    uint8x16_t in[MAX_INPUTS];
    EACH_INPUT (i, rows)
        in[i] = vld1q_u8(rows->input[i] + x);
    return blur_both(rows, in);
}

INLINE uint8x16x2_t take_picked(row_pair *rows, ptrdiff_t x, const uint8_t *picks)
{
    uint8x16_t in[MAX_INPUTS];
    EACH_INPUT (i, rows)
        in[i] = vqtbl1q_u8(vld1q_u8(rows->input[i] + x), vld1q_u8(picks));
    return blur_both(rows, in);
}

INLINE void give(const row_pair *rows, ptrdiff_t x, uint8x16x2_t pixels)
{
    vst1q_u8(rows->upper + x, pixels.val[0]);
    vst1q_u8(rows->lower + x, pixels.val[1]);
}

INLINE void blur_step(row_pair *rows, ptrdiff_t x, ptrdiff_t reach)
{
    const uint8x16x2_t first = take(rows, x + reach), second = take(rows, x + reach + VECTOR);
    give(rows, x, first);
    give(rows, x + VECTOR, second);
}

INLINE void blur_pair(int radius, int channels, const ep_binomial *blur, const ep_row_block *block)
{
    const ptrdiff_t reach = (ptrdiff_t)radius * channels;
    const ptrdiff_t last = blur->samples - VECTOR, tail = last - STEP;
    const uint8_t *next = block->input[2 * radius + 2],
                  *next_but_one = block->input[2 * radius + 3];
    row_pair rows = {radius, channels, .upper = block->blurred[0], .lower = block->blurred[1]};
    EACH_INPUT (i, &rows)
        rows.input[i] = block->input[i];

    /* The vector before a run of steps only fills the carries. */
    take_picked(&rows, 0, ep_end_picks(blur, reach - VECTOR));
    ptrdiff_t x = 0;
    for (; x + STEP < tail; x += (ptrdiff_t)2 * STEP) {
        __builtin_prefetch(next + x);
        __builtin_prefetch(next_but_one + x);
        blur_step(&rows, x, reach);
        blur_step(&rows, x + STEP, reach);
    }
    if (x < tail)
        blur_step(&rows, x, reach);
    /* The tail ends with the row, and overlaps the step before it. */
    take(&rows, tail + reach - VECTOR);
    blur_step(&rows, tail, reach);
    give(&rows, last, take_picked(&rows, last, ep_end_picks(blur, reach)));
}

/* Constant arguments give each blur a loop of its own. */
INLINE void with_constant_channels(int radius, const ep_binomial *blur, const ep_row_block *block)
{
    if (blur->channels == 1)
        blur_pair(radius, 1, blur, block);
    else if (blur->channels == 2)
        blur_pair(radius, 2, blur, block);
    else if (blur->channels == 3)
        blur_pair(radius, 3, blur, block);
    else
        blur_pair(radius, 4, blur, block);
}

void ep_neon_blur_binomial(const ep_binomial *blur, const ep_row_block *block)
{
    if (blur->radius == 1)
        with_constant_channels(1, blur, block);
    else
        with_constant_channels(2, blur, block);
}
