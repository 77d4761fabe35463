#include "cpu/neon/vectors.h"

/* The loops over taps take several vectors at once, to spread the cost of each tap's own steps. */
#define EACH_VECTOR(i)                                                                             \
    _Pragma("GCC unroll 4") for (ptrdiff_t i = 0; (i) < WIDEST_STEP / VECTOR; (i)++)

/* A frame is read a row at a time, between other work, which a little core foresees too late. */
INLINE void prefetch_after(const uint8_t *pixels)
{
    __builtin_prefetch(pixels + 512);
}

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
    EP_ALONG_ROW(first, samples, WIDEST_STEP, {
        prefetch_after(e + first);
        EACH_VECTOR (i) {
            const ptrdiff_t x = first + i * VECTOR;
            store(sums + x, binomial(sum_of(a + x, e + x), sum_of(b + x, d + x), widen(c + x)));
        }
    });
}

INLINE uint8x16_t binomial_of_16(const uint16_t *at, ptrdiff_t step)
{
    const wide total = binomial(add(load(at - 2 * step), load(at + 2 * step)),
                                add(load(at - step), load(at + step)), load(at));
    return vrshrn_high_n_u16(vrshrn_n_u16(total.low, 8), total.high, 8);
}

static void binomial_across(const uint16_t *sums, uint8_t *blurred, int samples, ptrdiff_t step)
{
    EP_ALONG_ROW(x, samples, WIDEST_STEP, {
        EACH_VECTOR (i)
            vst1q_u8(blurred + x + i * VECTOR, binomial_of_16(sums + x + i * VECTOR, step));
    });
}

INLINE void sum_down(const ep_plan *plan, const uint8_t *const *rows, ptrdiff_t x, uint16_t *sums)
{
    const int radius = plan->radius, last = 2 * radius;
    const wide zero = {vdupq_n_u16(0), vdupq_n_u16(0)};
    wide sum[WIDEST_STEP / VECTOR];
    prefetch_after(rows[last] + x);
    EACH_VECTOR (i)
        sum[i] = add_scaled(zero, widen(rows[radius] + x + i * VECTOR), plan->taps[radius]);
    for (int k = 0; k < radius; k++) {
        const uint8_t *upper = rows[k] + x, *lower = rows[last - k] + x;
        EACH_VECTOR (i)
            sum[i] =
                add_scaled(sum[i], sum_of(upper + i * VECTOR, lower + i * VECTOR), plan->taps[k]);
    }
    EACH_VECTOR (i)
        store(sums + x + i * VECTOR, sum[i]);
}

void ep_neon_blur_down(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums, int samples)
{
    if (ep_is_binomial(plan))
        binomial_down(rows, sums, samples);
    else
        EP_ALONG_ROW(x, samples, WIDEST_STEP, sum_down(plan, rows, x, sums));
}

/* 16 values of 32 bits. */
typedef struct totals {
    uint32x4_t a, b, c, d;
} totals;

INLINE totals add_tap(totals sum, wide sums, uint16_t tap)
{
    return (totals){
        vmlal_n_u16(sum.a, vget_low_u16(sums.low), tap), vmlal_high_n_u16(sum.b, sums.low, tap),
        vmlal_n_u16(sum.c, vget_low_u16(sums.high), tap), vmlal_high_n_u16(sum.d, sums.high, tap)};
}

/* The totals began at a half, so each result is its total's third byte. */
INLINE uint8x16_t third_bytes(totals sum)
{
    const uint16x8_t low = vuzp2q_u16(vreinterpretq_u16_u32(sum.a), vreinterpretq_u16_u32(sum.b));
    const uint16x8_t high = vuzp2q_u16(vreinterpretq_u16_u32(sum.c), vreinterpretq_u16_u32(sum.d));
    return vuzp1q_u8(vreinterpretq_u8_u16(low), vreinterpretq_u8_u16(high));
}

INLINE void sum_across(const ep_plan *plan, const uint16_t *sums, ptrdiff_t step, uint8_t *blurred)
{
    const uint32x4_t half = vdupq_n_u32(32768);
    const uint16_t *window = sums - plan->radius * step, *last_tap = &plan->taps[2 * plan->radius];
    totals sum[WIDEST_STEP / VECTOR];
    EACH_VECTOR (i)
        sum[i] = (totals){half, half, half, half};
    for (const uint16_t *tap = plan->taps; tap <= last_tap; tap++, window += step)
        EACH_VECTOR (i)
            sum[i] = add_tap(sum[i], load(window + i * VECTOR), *tap);
    EACH_VECTOR (i)
        vst1q_u8(blurred + i * VECTOR, third_bytes(sum[i]));
}

void ep_neon_blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                         int channels)
{
    if (ep_is_binomial(plan))
        binomial_across(sums, blurred, samples, channels);
    else
        EP_ALONG_ROW(x, samples, WIDEST_STEP, sum_across(plan, sums + x, channels, blurred + x));
}
