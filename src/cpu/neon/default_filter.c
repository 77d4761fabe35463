/* The faster ways for the binomial blur and its sobel. */
#include "cpu/neon/vectors.h"

/* The blur takes 32 pixels a step, as 16 even ones and 16 odd. */
enum {
    STEP = 2 * VECTOR
};

typedef struct split {
    wide even, odd;
} split;

/* Each of the horizontal blur's four stages carries its last odd sums into the next step. */
typedef struct carries {
    uint16x8_t stages[4];
} carries;

INLINE wide sum_down(uint8x16_t a, uint8x16_t b, uint8x16_t c, uint8x16_t d, uint8x16_t e)
{
    const uint8x16_t four = vdupq_n_u8(4), six = vdupq_n_u8(6);
    uint16x8_t low = vaddl_u8(vget_low_u8(a), vget_low_u8(e)), high = vaddl_high_u8(a, e);
    low = vmlal_u8(low, vget_low_u8(b), vget_low_u8(four));
    high = vmlal_high_u8(high, b, four);
    low = vmlal_u8(low, vget_low_u8(c), vget_low_u8(six));
    high = vmlal_high_u8(high, c, six);
    return (wide){vmlal_u8(low, vget_low_u8(d), vget_low_u8(four)), vmlal_high_u8(high, d, four)};
}

INLINE split sum_rows(uint8x16x2_t a, uint8x16x2_t b, uint8x16x2_t c, uint8x16x2_t d,
                      uint8x16x2_t e)
{
    return (split){sum_down(a.val[0], b.val[0], c.val[0], d.val[0], e.val[0]),
                   sum_down(a.val[1], b.val[1], c.val[1], d.val[1], e.val[1])};
}

/* The odd sums that lie just left of the even ones. */
INLINE wide left_of_even(wide odd, uint16x8_t *carry)
{
    const wide left = {vextq_u16(*carry, odd.low, 7), vextq_u16(odd.low, odd.high, 7)};
    *carry = odd.high;
    return left;
}

INLINE split add_left_neighbour(split sums, uint16x8_t *carry)
{
    return (split){add(sums.even, left_of_even(sums.odd, carry)), add(sums.odd, sums.even)};
}

INLINE uint8x16_t add_and_round(wide a, wide b)
{
    return vraddhn_high_u16(vraddhn_u16(a.low, b.low), a.high, b.high);
}

/* 1 4 6 4 1 is 1 1 taken four times. Each stage looks left, so the result lies two pixels left. */
INLINE void blur_across(split sums, carries *carries, bool as_signed, uint8_t *blurred)
{
    sums = add_left_neighbour(sums, &carries->stages[0]);
    sums = add_left_neighbour(sums, &carries->stages[1]);
    sums = add_left_neighbour(sums, &carries->stages[2]);
    const uint8x16_t even = add_and_round(sums.even, left_of_even(sums.odd, &carries->stages[3]));
    const uint8x16_t odd = add_and_round(sums.odd, sums.even),
                     flip = vdupq_n_u8(as_signed ? 0x80 : 0);
    vst2q_u8(blurred - 2, ((uint8x16x2_t){{veorq_u8(even, flip), veorq_u8(odd, flip)}}));
}

/* Gives pixels first + 2 to end - 3, and spoils the four before them. */
INLINE void blur_steps(const ep_row_pair *pair, bool as_signed, ptrdiff_t first, ptrdiff_t end)
{
    const ep_row_pair rows = *pair; /* so that no store can be thought to change its pointers */
    carries upper = {0}, lower = {0};
    for (ptrdiff_t x = first; x < end; x += STEP) {
        __builtin_prefetch(rows.upcoming[0] + x);
        __builtin_prefetch(rows.upcoming[1] + x);
        const uint8x16x2_t a = vld2q_u8(rows.input[0] + x), b = vld2q_u8(rows.input[1] + x),
                           c = vld2q_u8(rows.input[2] + x), d = vld2q_u8(rows.input[3] + x),
                           e = vld2q_u8(rows.input[4] + x), f = vld2q_u8(rows.input[5] + x);
        blur_across(sum_rows(a, b, c, d, e), &upper, as_signed, rows.blurred[0] + x);
        blur_across(sum_rows(b, c, d, e, f), &lower, as_signed, rows.blurred[1] + x);
    }
}

static void blur_interior(const ep_row_pair *pair, ptrdiff_t first, ptrdiff_t end)
{
    if (pair->as_signed)
        blur_steps(pair, true, first, end);
    else
        blur_steps(pair, false, first, end);
}

/* The pixel at `side` and the next one inward, whose taps reach beyond the row. */
INLINE void blur_side(const ep_plan *plan, const ep_row_pair *pair, int row, int side, int inward)
{
    const uint8_t *const *rows = pair->input + row;
    int s[4];
    for (int k = 0, x = side; k < 4; k++, x += inward)
        s[k] = rows[0][x] + rows[4][x] + 4 * (rows[1][x] + rows[3][x]) + 6 * rows[2][x];
    const bool replicates = plan->border == EP_BORDER_REPLICATE;
    const int near = replicates ? s[0] : s[1], far = replicates ? s[0] : s[2];
    const int offset = pair->as_signed ? 0x8080 : 0x80;
    uint8_t *blurred = pair->blurred[row] + side;
    blurred[0] = (uint8_t)((far + s[2] + 4 * (near + s[1]) + 6 * s[0] + offset) >> 8);
    blurred[inward] = (uint8_t)((near + s[3] + 4 * (s[0] + s[2]) + 6 * s[1] + offset) >> 8);
}

void ep_neon_blur_pair(const ep_plan *plan, const ep_row_pair *pair, int width)
{
    /* A ragged end is done first, so that the rest of the row mends what that spoils. */
    if (width % STEP)
        blur_interior(pair, width - 2 * STEP, width);
    blur_interior(pair, 0, width - width % STEP);
    for (int row = 0; row < 2; row++) {
        blur_side(plan, pair, row, 0, 1);
        blur_side(plan, pair, row, width - 1, -1);
    }
}

INLINE int8x16_t difference(const uint8_t *a, const uint8_t *b)
{
    return vqsubq_s8(vld1q_s8((const int8_t *)a), vld1q_s8((const int8_t *)b));
}

INLINE uint8x16_t distance(int8x16_t a, int8x16_t b)
{
    return vreinterpretq_u8_s8(vabdq_s8(a, b));
}

INLINE uint8x16_t edges_of_16(bool has_threshold, int cutoff, const uint8_t *above,
                              const uint8_t *row, const uint8_t *below)
{
    const int8x16_t x = difference(row + 1, row - 1), y = difference(below, above);
    const uint8x16_t half = vmaxq_u8(distance(vqaddq_s8(x, y), difference(above - 1, below + 1)),
                                     distance(vqsubq_s8(x, y), difference(below - 1, above + 1)));
    return has_threshold ? vcgtq_u8(half, vdupq_n_u8((uint8_t)(cutoff / 2)))
                         : vqaddq_u8(half, half);
}

INLINE void edges_of_row(bool has_threshold, int cutoff, const uint8_t *const rows[3], uint8_t *out,
                         int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    EP_ALONG_ROW(x, width, STEP, {
        const uint8x16_t first = edges_of_16(has_threshold, cutoff, above + x, row + x, below + x);
        const uint8x16_t second = edges_of_16(has_threshold, cutoff, above + x + VECTOR,
                                              row + x + VECTOR, below + x + VECTOR);
        vst1q_u8(out + x, first);
        vst1q_u8(out + x + VECTOR, second);
    });
}

void ep_neon_find_edges_in_bytes(const ep_plan *plan, const uint8_t *const rows[3], uint8_t *out,
                                 int width)
{
    if (plan->levels == EP_LEVELS_THRESHOLD)
        edges_of_row(true, plan->cutoff, rows, out, width);
    else
        edges_of_row(false, 0, rows, out, width);
}
