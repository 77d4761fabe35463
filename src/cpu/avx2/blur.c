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

/* What the blur down needs of the taps, in the form that it loads fastest. */
typedef struct outer_taps {
    int count;
    bool are_small; /* up to 64, so that two pixels times a tap stay within 15 bits */
    int32_t repeated[EP_MAX_RADIUS]; /* in each byte if they are small, else in each 16 bits */
} outer_taps;

static void prepare_taps(const ep_plan *plan, outer_taps *taps)
{
    taps->count = plan->radius;
    taps->are_small = true;
    for (int k = 0; k < plan->radius; k++)
        taps->are_small &= plan->taps[k] <= 64;
    for (int k = 0; k < plan->radius; k++)
        taps->repeated[k] = plan->taps[k] * (taps->are_small ? 0x01010101 : 0x00010001);
}

INLINE __m256i times_tap(__m256i pixel_pairs, __m256i tap, bool is_small)
{
    return is_small
               ? _mm256_maddubs_epi16(pixel_pairs, tap)
               : _mm256_mullo_epi16(_mm256_maddubs_epi16(pixel_pairs, _mm256_set1_epi8(1)), tap);
}

/* The sums are stored less 32768, because the multiply-add that reads them is signed. */
INLINE void sum_down(const outer_taps *taps, bool are_small, int centre_tap,
                     const uint8_t *const *rows, uint16_t *sums, ptrdiff_t x)
{
    const int radius = taps->count, last = 2 * radius;
    const uint8_t *centre = rows[radius] + x;
    const wide bias = {splat(-32768), splat(-32768)};
    wide sum = add(bias, scale(weigh(centre, 1, centre, 0), centre_tap));
    prefetch_after(rows[last] + x);
#pragma GCC unroll 2
    for (int k = 0; k < radius; k++) {
        const wide pairs = interleave(rows[k] + x, rows[last - k] + x);
        const __m256i tap = _mm256_set1_epi32(taps->repeated[k]);
        sum = add(sum, (wide){times_tap(pairs.low, tap, are_small),
                              times_tap(pairs.high, tap, are_small)});
    }
    store_in_order(sums + x, sum);
}

void ep_avx2_blur_down(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums, int samples)
{
    const int centre_tap = plan->taps[plan->radius];
    outer_taps taps;
    prepare_taps(plan, &taps);
    if (taps.are_small)
        EP_ALONG_ROW(x, samples, VECTOR, sum_down(&taps, true, centre_tap, rows, sums, x));
    else
        EP_ALONG_ROW(x, samples, VECTOR, sum_down(&taps, false, centre_tap, rows, sums, x));
}

/* Sixteen totals of 32 bits, in two vectors. They start at the sums' bias, and a half to round. */
INLINE wide first_totals(void)
{
    const __m256i start = _mm256_set1_epi32(256 * 32768 + 32768);
    return (wide){start, start};
}

/*
 * A multiply-add takes two taps at a time, from sums that lie side by side. Those of grey do so
 * already, for the even pixels in one load and for the odd ones in another.
 */
INLINE wide add_two_taps(wide totals, const uint16_t *sums, ptrdiff_t step, __m256i taps)
{
    const __m256i left = load_once(sums), right = load_once(sums + step);
    const __m256i low = step == 1 ? left : _mm256_unpacklo_epi16(left, right),
                  high = step == 1 ? right : _mm256_unpackhi_epi16(left, right);
    return (wide){_mm256_add_epi32(totals.low, _mm256_madd_epi16(low, taps)),
                  _mm256_add_epi32(totals.high, _mm256_madd_epi16(high, taps))};
}

INLINE __m256i upper_halves(wide totals, ptrdiff_t step)
{
    const __m256i low = _mm256_srli_epi32(totals.low, 16);
    return step == 1 ? _mm256_blend_epi16(low, totals.high, 0xaa)
                     : _mm256_packus_epi32(low, _mm256_srli_epi32(totals.high, 16));
}

INLINE void sum_across(const ep_plan *plan, const uint16_t *sums, ptrdiff_t step, uint8_t *blurred)
{
    wide first = first_totals(), second = first_totals();
    prefetch_after(blurred);
    for (int k = 0; k <= 2 * plan->radius; k += 2, sums += 2 * step) {
        const __m256i taps = splat_pair(plan->taps + k);
        first = add_two_taps(first, sums, step, taps);
        second = add_two_taps(second, sums + 16, step, taps);
    }
    store_as_bytes(blurred, upper_halves(first, step), upper_halves(second, step));
}

void ep_avx2_blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                         int channels)
{
    const uint16_t *first = sums - (ptrdiff_t)plan->radius * channels;
    if (channels == 1)
        EP_ALONG_ROW(x, samples, VECTOR, sum_across(plan, first + x, 1, blurred + x));
    else
        EP_ALONG_ROW(x, samples, VECTOR, sum_across(plan, first + x, channels, blurred + x));
}
