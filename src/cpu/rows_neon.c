/* NEON on AArch64, 16 pixels a step. */
#include "cpu/rows.h"

#include <arm_neon.h>

enum {
    VECTOR = 16
};

#define INLINE static inline __attribute__((always_inline))

/* 16 values of 16 bits. Differences wrap around, and are read as signed where that matters. */
typedef struct wide {
    uint16x8_t low, high;
} wide;

INLINE wide widen(const uint8_t *from)
{
    const uint8x16_t bytes = vld1q_u8(from);
    return (wide){vmovl_u8(vget_low_u8(bytes)), vmovl_high_u8(bytes)};
}

INLINE wide sum_of(const uint8_t *a, const uint8_t *b)
{
    const uint8x16_t left = vld1q_u8(a), right = vld1q_u8(b);
    return (wide){vaddl_u8(vget_low_u8(left), vget_low_u8(right)), vaddl_high_u8(left, right)};
}

INLINE wide difference_of(const uint8_t *a, const uint8_t *b)
{
    const uint8x16_t left = vld1q_u8(a), right = vld1q_u8(b);
    return (wide){vsubl_u8(vget_low_u8(left), vget_low_u8(right)), vsubl_high_u8(left, right)};
}

INLINE wide add(wide a, wide b)
{
    return (wide){vaddq_u16(a.low, b.low), vaddq_u16(a.high, b.high)};
}

INLINE wide subtract(wide a, wide b)
{
    return (wide){vsubq_u16(a.low, b.low), vsubq_u16(a.high, b.high)};
}

INLINE wide twice(wide a)
{
    return add(a, a);
}

INLINE wide add_scaled(wide sum, wide a, uint16_t factor)
{
    return (wide){vmlaq_n_u16(sum.low, a.low, factor), vmlaq_n_u16(sum.high, a.high, factor)};
}

INLINE wide load(const uint16_t *from)
{
    return (wide){vld1q_u16(from), vld1q_u16(from + 8)};
}

INLINE void store(uint16_t *to, wide value)
{
    vst1q_u16(to, value.low);
    vst1q_u16(to + 8, value.high);
}

/* 1 4 6 4 1 by additions: a Cortex-A72 multiplies vectors at a quarter of their rate. */
INLINE wide binomial(wide ends, wide sides, wide centre)
{
    return add(ends, twice(add(twice(add(sides, centre)), centre)));
}

static void binomial_down(const uint8_t *const *rows, uint16_t *sums, int width)
{
    const uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3], *e = rows[4];
    EP_ALONG_ROW(
        x, width, VECTOR,
        store(sums + x, binomial(sum_of(a + x, e + x), sum_of(b + x, d + x), widen(c + x))));
}

static void binomial_across(const uint16_t *sums, uint8_t *blurred, int width)
{
    EP_ALONG_ROW(x, width, VECTOR, {
        const uint16_t *at = sums + x;
        const wide total =
            binomial(add(load(at - 2), load(at + 2)), add(load(at - 1), load(at + 1)), load(at));
        vst1q_u8(blurred + x, vrshrn_high_n_u16(vrshrn_n_u16(total.low, 8), total.high, 8));
    });
}

static void blur_down(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums, int width)
{
    if (ep_is_binomial(plan)) {
        binomial_down(rows, sums, width);
        return;
    }
    const int radius = plan->radius, last = 2 * radius;
    const wide zero = {vdupq_n_u16(0), vdupq_n_u16(0)};
    EP_ALONG_ROW(x, width, VECTOR, {
        wide sum = add_scaled(zero, widen(rows[radius] + x), plan->taps[radius]);
        for (int k = 0; k < radius; k++)
            sum = add_scaled(sum, sum_of(rows[k] + x, rows[last - k] + x), plan->taps[k]);
        store(sums + x, sum);
    });
}

INLINE void add_tap(uint32x4_t totals[2], uint16x8_t sums, uint16_t tap)
{
    totals[0] = vmlal_n_u16(totals[0], vget_low_u16(sums), tap);
    totals[1] = vmlal_high_n_u16(totals[1], sums, tap);
}

INLINE uint8x8_t round_totals(const uint32x4_t totals[2])
{
    return vmovn_u16(vrshrn_high_n_u32(vrshrn_n_u32(totals[0], 16), totals[1], 16));
}

static void blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int width)
{
    if (ep_is_binomial(plan)) {
        binomial_across(sums, blurred, width);
        return;
    }
    const int radius = plan->radius;
    EP_ALONG_ROW(x, width, VECTOR, {
        uint32x4_t low[2] = {vdupq_n_u32(0), vdupq_n_u32(0)}, high[2] = {low[0], low[1]};
        for (int k = 0; k <= 2 * radius; k++) {
            const wide window = load(sums + x - radius + k);
            add_tap(low, window.low, plan->taps[k]);
            add_tap(high, window.high, plan->taps[k]);
        }
        vst1q_u8(blurred + x, vcombine_u8(round_totals(low), round_totals(high)));
    });
}

INLINE uint16x8_t distance_of_8(uint16x8_t a, uint16x8_t b)
{
    return vreinterpretq_u16_s16(vabdq_s16(vreinterpretq_s16_u16(a), vreinterpretq_s16_u16(b)));
}

/* |a - b| is one instruction, so sobel's last term is taken negated and added for nothing. */
INLINE wide distance(wide a, wide b)
{
    return (wide){distance_of_8(a.low, b.low), distance_of_8(a.high, b.high)};
}

/* A float's root of a sum this small never falls on a half, so rounding it is exact. */
INLINE uint16x4_t length(uint16x4_t x, uint16x4_t y)
{
    const float32x4_t squares = vcvtq_f32_u32(vmlal_u16(vmull_u16(x, x), y, y));
    return vmovn_u32(vcvtnq_u32_f32(vsqrtq_f32(squares)));
}

INLINE uint16x8_t magnitude(ep_edges edges, uint16x8_t x, uint16x8_t y)
{
    if (edges == EP_EDGES_L1)
        return vaddq_u16(x, y);
    if (edges == EP_EDGES_L2)
        return vcombine_u16(length(vget_low_u16(x), vget_low_u16(y)),
                            length(vget_high_u16(x), vget_high_u16(y)));
    return edges == EP_EDGES_X ? x : y;
}

INLINE wide sobel(ep_edges edges, const uint8_t *above, const uint8_t *row, const uint8_t *below)
{
    if (edges == EP_EDGES_NONE)
        return widen(row);
    /* gx and gy share the two diagonals. */
    const wide falling = difference_of(below + 1, above - 1);
    const wide rising = difference_of(above + 1, below - 1);
    const wide gx = distance(add(falling, rising), twice(difference_of(row - 1, row + 1)));
    const wide gy = distance(subtract(falling, rising), twice(difference_of(above, below)));
    return (wide){magnitude(edges, gx.low, gy.low), magnitude(edges, gx.high, gy.high)};
}

INLINE uint8x8_t exceeds(uint16x8_t m, int level)
{
    return vmovn_u16(vcgtq_u16(m, vdupq_n_u16((uint16_t)level)));
}

INLINE uint8x8_t amplify(uint16x8_t m, int gain, int limit)
{
    return vorr_u8(vrshrn_n_u16(vmulq_n_u16(m, (uint16_t)gain), 8), exceeds(m, limit));
}

INLINE void edges_of_row(ep_edges edges, const ep_plan *plan, const uint8_t *const rows[3],
                         uint8_t *out, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    const int cutoff = plan->cutoff, gain = plan->gain, limit = plan->gain_limit;
    EP_ALONG_ROW(x, width, VECTOR, {
        const wide m = sobel(edges, above + x, row + x, below + x);
        if (cutoff != EP_NO_THRESHOLD)
            vst1q_u8(out + x, vcombine_u8(exceeds(m.low, cutoff), exceeds(m.high, cutoff)));
        else if (gain != EP_UNIT_GAIN)
            vst1q_u8(out + x,
                     vcombine_u8(amplify(m.low, gain, limit), amplify(m.high, gain, limit)));
        else
            vst1q_u8(out + x, vqmovn_high_u16(vqmovn_u16(m.low), m.high));
    });
}

static void find_edges(const ep_plan *plan, const uint8_t *const rows[3], uint8_t *out, int width)
{
    /* A constant argument gives the default a loop of its own, with no choice left in it. */
    if (plan->edges == EP_EDGES_L1)
        edges_of_row(EP_EDGES_L1, plan, rows, out, width);
    else
        edges_of_row(plan->edges, plan, rows, out, width);
}

const ep_row_kernels ep_rows_neon = {"neon", VECTOR, blur_down, blur_across, find_edges};
