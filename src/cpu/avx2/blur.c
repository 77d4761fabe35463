#include "cpu/avx2/vectors.h"

/* GCC 10 lacks this, and GCC 11.2 loads it into the wrong element. */
#pragma GCC poison _mm_loadu_si32

INLINE __m256i splat_pair(const uint16_t pair[2])
{
    int32_t both;
    memcpy(&both, pair, sizeof both);
    return _mm256_set1_epi32(both);
}

INLINE wide scale(wide a, int factor)
{
    return (wide){_mm256_mullo_epi16(a.low, splat(factor)),
                  _mm256_mullo_epi16(a.high, splat(factor))};
}

static void binomial_down(const uint8_t *const *rows, uint16_t *sums, int samples)
{
    const uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3], *e = rows[4];
    EP_ALONG_ROW(x, samples, VECTOR, {
        prefetch_after(e + x);
        const wide outer = add(weigh(a + x, 1, b + x, 4), weigh(d + x, 4, e + x, 1));
        store_in_order(sums + x, add(outer, weigh(c + x, 3, c + x, 3)));
    });
}

/* The sums are stored less 32768, because the multiply-add that reads them is signed. */
INLINE void sum_down(const ep_plan *plan, bool has_small_taps, const uint8_t *const *rows,
                     uint16_t *sums, ptrdiff_t x)
{
    const int radius = plan->radius, last = 2 * radius;
    const uint8_t *centre = rows[radius] + x;
    const wide bias = {splat(-32768), splat(-32768)};
    wide sum = add(bias, scale(weigh(centre, 1, centre, 0), plan->taps[radius]));
    prefetch_after(rows[last] + x);
    for (int k = 0; k < radius; k++) {
        const uint8_t *upper = rows[k] + x, *lower = rows[last - k] + x;
        const int tap = plan->taps[k];
        sum = add(sum, has_small_taps ? weigh(upper, tap, lower, tap)
                                      : scale(weigh(upper, 1, lower, 1), tap));
    }
    store_in_order(sums + x, sum);
}

/* Two pixels times a tap of up to 64 stay within the 15 bits at which weigh() saturates. */
static bool has_small_taps(const ep_plan *plan)
{
    for (int k = 0; k < plan->radius; k++)
        if (plan->taps[k] > 64)
            return false;
    return true;
}

void ep_avx2_blur_down(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums, int samples)
{
    if (ep_is_binomial(plan))
        binomial_down(rows, sums, samples);
    else if (has_small_taps(plan))
        EP_ALONG_ROW(x, samples, VECTOR, sum_down(plan, true, rows, sums, x));
    else
        EP_ALONG_ROW(x, samples, VECTOR, sum_down(plan, false, rows, sums, x));
}

INLINE __m256i binomial_of_16(const uint16_t *sums, ptrdiff_t step)
{
    const __m256i ends = _mm256_add_epi16(load(sums - 2 * step), load(sums + 2 * step));
    const __m256i sides =
        _mm256_slli_epi16(_mm256_add_epi16(load(sums - step), load(sums + step)), 2);
    const __m256i centre = _mm256_mullo_epi16(load(sums), opaque(splat(6)));
    const __m256i total = _mm256_add_epi16(_mm256_add_epi16(ends, sides), centre);
    return _mm256_srli_epi16(_mm256_add_epi16(total, splat(128)), 8);
}

/*
 * The totals of 16 samples, which gain two taps at a time. A multiply-add wants those taps' sums
 * side by side. With one channel they already are: a load at an even offset serves the even pixels,
 * and the next one the odd. With more channels, unpacking brings them together.
 */
typedef struct totals {
    __m256i first, second;
} totals;

INLINE totals add_two_taps(totals sum, const uint16_t *sums, ptrdiff_t step, bool is_grey,
                           __m256i taps)
{
    const __m256i a = load(sums), b = load(sums + step);
    const __m256i first = is_grey ? a : _mm256_unpacklo_epi16(a, b);
    const __m256i second = is_grey ? b : _mm256_unpackhi_epi16(a, b);
    return (totals){_mm256_add_epi32(sum.first, _mm256_madd_epi16(first, taps)),
                    _mm256_add_epi32(sum.second, _mm256_madd_epi16(second, taps))};
}

INLINE __m256i high_halves(totals sum, bool is_grey)
{
    const __m256i first = _mm256_srli_epi32(sum.first, 16);
    return is_grey ? _mm256_blend_epi16(first, sum.second, 0xaa)
                   : _mm256_packus_epi32(first, _mm256_srli_epi32(sum.second, 16));
}

INLINE void sum_across(const ep_plan *plan, const uint16_t *sums, ptrdiff_t step, bool is_grey,
                       uint8_t *blurred)
{
    const int radius = plan->radius;
    const __m256i bias_and_rounding = _mm256_set1_epi32(256 * 32768 + 32768);
    totals left = {bias_and_rounding, bias_and_rounding}, right = left;
    for (int k = 0; k <= 2 * radius; k += 2) {
        const __m256i taps = splat_pair(plan->taps + k);
        const uint16_t *window = sums + (k - radius) * step;
        left = add_two_taps(left, window, step, is_grey, taps);
        right = add_two_taps(right, window + 16, step, is_grey, taps);
    }
    store_as_bytes(blurred, high_halves(left, is_grey), high_halves(right, is_grey));
}

void ep_avx2_blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                         int channels)
{
    if (ep_is_binomial(plan))
        EP_ALONG_ROW(x, samples, VECTOR, {
            prefetch_after(blurred + x);
            store_as_bytes(blurred + x, binomial_of_16(sums + x, channels),
                           binomial_of_16(sums + x + 16, channels));
        });
    else if (channels == 1)
        EP_ALONG_ROW(x, samples, VECTOR, sum_across(plan, sums + x, 1, true, blurred + x));
    else
        EP_ALONG_ROW(x, samples, VECTOR, sum_across(plan, sums + x, channels, false, blurred + x));
}
