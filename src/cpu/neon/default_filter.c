/* The faster ways for the binomial blur and its sobel. */
#include "cpu/neon/vectors.h"

enum {
    STEP = 2 * VECTOR
};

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

/* Added to a total, this rounds it, and may flip the pixel's top bit. */
static int offset_of(const ep_row_pair *pair)
{
    return pair->as_signed ? 0x8080 : 0x80;
}

INLINE void blur_vector(const ep_row_pair *pair, ptrdiff_t x, carries *upper, carries *lower)
{
    const uint16x8_t offset = vdupq_n_u16((uint16_t)(offset_of(pair) / 8));
    const uint8_t *const *rows = pair->input;
    const uint8x16_t a = vld1q_u8(rows[0] + x), b = vld1q_u8(rows[1] + x),
                     c = vld1q_u8(rows[2] + x), d = vld1q_u8(rows[3] + x),
                     e = vld1q_u8(rows[4] + x), f = vld1q_u8(rows[5] + x);
    vst1q_u8(pair->blurred[0] - 2 + x, blur_across(sum_down(a, b, c, d, e), upper, offset));
    vst1q_u8(pair->blurred[1] - 2 + x, blur_across(sum_down(b, c, d, e, f), lower, offset));
}

/* Gives pixels first + 2 to end - 3, and spoils the four before them. */
static void blur_interior(const ep_row_pair *given, ptrdiff_t first, ptrdiff_t end)
{
    const ep_row_pair pair = *given; /* so that no store can be thought to change its pointers */
    carries upper = {0}, lower = {0};
    for (ptrdiff_t x = first; x < end; x += STEP) {
        __builtin_prefetch(pair.upcoming[0] + x);
        __builtin_prefetch(pair.upcoming[1] + x);
        blur_vector(&pair, x, &upper, &lower);
        blur_vector(&pair, x + VECTOR, &upper, &lower);
    }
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
    const int offset = offset_of(pair);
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

INLINE void edges_of_rows(bool has_threshold, int cutoff, const uint8_t *const rows[4],
                          uint8_t *const out[2], int width)
{
    const uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3];
    uint8_t *upper = out[0], *lower = out[1];
    EP_ALONG_ROW(x, width, VECTOR, {
        const uint8x16_t first = edges_of_16(has_threshold, cutoff, a + x, b + x, c + x);
        const uint8x16_t second = edges_of_16(has_threshold, cutoff, b + x, c + x, d + x);
        vst1q_u8(upper + x, first);
        vst1q_u8(lower + x, second);
    });
}

void ep_neon_find_edges_in_bytes(const ep_plan *plan, const uint8_t *const rows[4],
                                 uint8_t *const out[2], int width)
{
    if (plan->levels == EP_LEVELS_THRESHOLD)
        edges_of_rows(true, plan->cutoff, rows, out, width);
    else
        edges_of_rows(false, 0, rows, out, width);
}
