/* The faster ways for the binomial blur and its sobel. */
#include "cpu/neon/vectors.h"

/* The sums of a vector's eight even pixels, and of its eight odd ones. */
typedef struct split {
    uint16x8_t even, odd;
} split;

/* Each of the horizontal blur's four stages carries its odd sums into the next vector. */
typedef struct carries {
    uint16x8_t first, second, third, fourth;
} carries;

INLINE split sum_down(uint8x16_t a, uint8x16_t b, uint8x16_t c, uint8x16_t d, uint8x16_t e)
{
    const uint8x16_t four = vdupq_n_u8(4), six = vdupq_n_u8(6);
    uint16x8_t low = vaddl_u8(vget_low_u8(a), vget_low_u8(e)), high = vaddl_high_u8(a, e);
    low = vmlal_u8(low, vget_low_u8(b), vget_low_u8(four));
    low = vmlal_u8(low, vget_low_u8(c), vget_low_u8(six));
    low = vmlal_u8(low, vget_low_u8(d), vget_low_u8(four));
    high = vmlal_high_u8(vmlal_high_u8(vmlal_high_u8(high, b, four), c, six), d, four);
    return (split){vuzp1q_u16(low, high), vuzp2q_u16(low, high)};
}

INLINE split add_left_neighbour(split sums, uint16x8_t *carry)
{
    const uint16x8_t left_of_even = vextq_u16(*carry, sums.odd, 7);
    *carry = sums.odd;
    return (split){vaddq_u16(sums.even, left_of_even), vaddq_u16(sums.odd, sums.even)};
}

/*
 * 1 4 6 4 1 is 1 1 taken four times. Each stage looks left, so the result lies two pixels left.
 * Every total weighs the odd sums by 8 in all, so they can bring in its offset.
 */
INLINE uint8x16_t blur_across(split sums, carries *carries, uint16x8_t eighth_of_offset)
{
    sums.odd = vaddq_u16(sums.odd, eighth_of_offset);
    sums = add_left_neighbour(sums, &carries->first);
    sums = add_left_neighbour(sums, &carries->second);
    sums = add_left_neighbour(sums, &carries->third);
    sums = add_left_neighbour(sums, &carries->fourth);
    return vtrn2q_u8(vreinterpretq_u8_u16(sums.even), vreinterpretq_u8_u16(sums.odd));
}

/* A block's two rows, in variables that no store can be thought to change. */
typedef struct row_pair {
    const uint8_t *a, *b, *c, *d, *e, *f;
    uint8_t *upper, *lower; /* two pixels before the blurred rows */
    uint16x8_t eighth_of_offset;
} row_pair;

INLINE void blur_vector(const row_pair *rows, ptrdiff_t x, carries *upper, carries *lower)
{
    const uint8x16_t a = vld1q_u8(rows->a + x), b = vld1q_u8(rows->b + x),
                     c = vld1q_u8(rows->c + x), d = vld1q_u8(rows->d + x),
                     e = vld1q_u8(rows->e + x), f = vld1q_u8(rows->f + x);
    vst1q_u8(rows->upper + x, blur_across(sum_down(a, b, c, d, e), upper, rows->eighth_of_offset));
    vst1q_u8(rows->lower + x, blur_across(sum_down(b, c, d, e, f), lower, rows->eighth_of_offset));
}

/* Gives pixels first + 2 to end - 3, and spoils the four before them. */
static void blur_between(const ep_row_block *block, ptrdiff_t first, ptrdiff_t end)
{
    const uint8_t *const *in = block->input, *next = in[6], *next_but_one = in[7];
    const row_pair rows = {in[0],
                           in[1],
                           in[2],
                           in[3],
                           in[4],
                           in[5],
                           block->blurred[0] - 2,
                           block->blurred[1] - 2,
                           vdupq_n_u16((uint16_t)(block->offset / 8))};
    carries upper = {0}, lower = {0};
    for (ptrdiff_t x = first; x < end; x += STEP) {
        __builtin_prefetch(next + x);
        __builtin_prefetch(next_but_one + x);
        blur_vector(&rows, x, &upper, &lower);
        blur_vector(&rows, x + VECTOR, &upper, &lower);
    }
}

void ep_neon_blur_block(const ep_row_block *block, int width)
{
    /* A ragged end is done first, so that the rest of the row mends what that spoils. */
    if (width % STEP)
        blur_between(block, width - 2 * STEP, width);
    blur_between(block, 0, width - width % STEP);
}

INLINE int8x16_t difference(const uint8_t *a, const uint8_t *b)
{
    return vqsubq_s8(vld1q_s8((const int8_t *)a), vld1q_s8((const int8_t *)b));
}

INLINE uint8x16_t distance(int8x16_t a, int8x16_t b)
{
    return vreinterpretq_u8_s8(vabdq_s8(a, b));
}

INLINE uint8x16_t edges_of_16(bool has_threshold, bool is_limited, int cutoff, const uint8_t *above,
                              const uint8_t *row, const uint8_t *below)
{
    const int8x16_t x = difference(row + 1, row - 1), y = difference(below, above);
    const uint8x16_t half = vmaxq_u8(distance(vqaddq_s8(x, y), difference(above - 1, below + 1)),
                                     distance(vqsubq_s8(x, y), difference(below - 1, above + 1)));
    return has_threshold
               ? mask_in_range(is_limited, vcgtq_u8(half, vdupq_n_u8((uint8_t)(cutoff / 2))))
               : in_range(is_limited, vqaddq_u8(half, half));
}

INLINE void edges_of_rows(bool has_threshold, bool is_limited, int cutoff,
                          const uint8_t *const rows[4], uint8_t *const out[2], int width)
{
    const uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3];
    uint8_t *upper = out[0], *lower = out[1];
    EP_ALONG_ROW(x, width, VECTOR, {
        const uint8x16_t first =
            edges_of_16(has_threshold, is_limited, cutoff, a + x, b + x, c + x);
        const uint8x16_t second =
            edges_of_16(has_threshold, is_limited, cutoff, b + x, c + x, d + x);
        vst1q_u8(upper + x, first);
        vst1q_u8(lower + x, second);
    });
}

void ep_neon_find_edges_in_bytes(const ep_plan *plan, const uint8_t *const rows[4],
                                 uint8_t *const out[2], int width)
{
    const bool has_threshold = plan->levels == EP_LEVELS_THRESHOLD;
    if (has_threshold && plan->is_limited)
        edges_of_rows(true, true, plan->cutoff, rows, out, width);
    else if (has_threshold)
        edges_of_rows(true, false, plan->cutoff, rows, out, width);
    else if (plan->is_limited)
        edges_of_rows(false, true, 0, rows, out, width);
    else
        edges_of_rows(false, false, 0, rows, out, width);
}
