#include "cpu/neon/vectors.h"

INLINE wide add_scaled(wide sum, wide a, uint16_t factor)
{
    return (wide){vmlaq_n_u16(sum.low, a.low, factor), vmlaq_n_u16(sum.high, a.high, factor)};
}

/* 1 4 6 4 1 by additions: a Cortex-A72 multiplies vectors at a quarter of their rate. */
INLINE wide binomial(wide ends, wide sides, wide centre)
{
    return add(ends, twice(add(twice(add(sides, centre)), centre)));
}

static void binomial_down(const uint8_t *const *rows, uint16_t *sums, int samples)
{
    const uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3], *e = rows[4];
    EP_ALONG_ROW(
        x, samples, VECTOR,
        store(sums + x, binomial(sum_of(a + x, e + x), sum_of(b + x, d + x), widen(c + x))));
}

static void binomial_across(const uint16_t *sums, uint8_t *blurred, int samples, ptrdiff_t step)
{
    EP_ALONG_ROW(x, samples, VECTOR, {
        const uint16_t *at = sums + x;
        const wide total = binomial(add(load(at - 2 * step), load(at + 2 * step)),
                                    add(load(at - step), load(at + step)), load(at));
        vst1q_u8(blurred + x, vrshrn_high_n_u16(vrshrn_n_u16(total.low, 8), total.high, 8));
    });
}

void ep_neon_blur_down(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums, int samples)
{
    if (ep_is_binomial(plan)) {
        binomial_down(rows, sums, samples);
        return;
    }
    const int radius = plan->radius, last = 2 * radius;
    const wide zero = {vdupq_n_u16(0), vdupq_n_u16(0)};
    EP_ALONG_ROW(x, samples, VECTOR, {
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

void ep_neon_blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                         int channels)
{
    if (ep_is_binomial(plan)) {
        binomial_across(sums, blurred, samples, channels);
        return;
    }
    const int radius = plan->radius;
    EP_ALONG_ROW(x, samples, VECTOR, {
        uint32x4_t low[2] = {vdupq_n_u32(0), vdupq_n_u32(0)}, high[2] = {low[0], low[1]};
        for (int k = 0; k <= 2 * radius; k++) {
            const wide window = load(&sums[x + (k - radius) * channels]);
            add_tap(low, window.low, plan->taps[k]);
            add_tap(high, window.high, plan->taps[k]);
        }
        vst1q_u8(blurred + x, vcombine_u8(round_totals(low), round_totals(high)));
    });
}
