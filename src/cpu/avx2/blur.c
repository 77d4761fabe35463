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
    if (ep_is_binomial(plan)) {
        binomial_down(rows, sums, samples);
        return;
    }
    const int centre_tap = plan->taps[plan->radius];
    outer_taps taps;
    prepare_taps(plan, &taps);
    if (taps.are_small)
        EP_ALONG_ROW(x, samples, VECTOR, sum_down(&taps, true, centre_tap, rows, sums, x));
    else
        EP_ALONG_ROW(x, samples, VECTOR, sum_down(&taps, false, centre_tap, rows, sums, x));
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
 * A multiply-add takes two taps at a time, from sums that lie side by side. `even` has such a pair
 * for each even sample, which starts at its first tap, and `odd` has those for the odd samples.
 */
INLINE void sum_across(const ep_plan *plan, const uint16_t *even, const uint16_t *odd,
                       ptrdiff_t step, uint8_t *blurred)
{
    const __m256i bias_and_rounding = _mm256_set1_epi32(256 * 32768 + 32768);
    __m256i totals[4] = {bias_and_rounding, bias_and_rounding, bias_and_rounding,
                         bias_and_rounding};
    prefetch_after(blurred);
    for (int k = 0; k <= 2 * plan->radius; k += 2, even += 2 * step, odd += 2 * step) {
        const __m256i taps = splat_pair(plan->taps + k);
        totals[0] = _mm256_add_epi32(totals[0], _mm256_madd_epi16(load(even), taps));
        totals[1] = _mm256_add_epi32(totals[1], _mm256_madd_epi16(load(odd), taps));
        totals[2] = _mm256_add_epi32(totals[2], _mm256_madd_epi16(load(even + 16), taps));
        totals[3] = _mm256_add_epi32(totals[3], _mm256_madd_epi16(load(odd + 16), taps));
    }
    store_as_bytes(blurred, _mm256_blend_epi16(_mm256_srli_epi32(totals[0], 16), totals[1], 0xaa),
                   _mm256_blend_epi16(_mm256_srli_epi32(totals[2], 16), totals[3], 0xaa));
}

enum {
    PIECE = 1024 /* samples of a colour row that are paired up at a time */
};

/* A grey row's neighbours are side by side already. With several channels they are put there. */
static void blur_piece(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                       ptrdiff_t step)
{
    _Alignas(VECTOR) uint16_t even[PIECE + 2 * EP_ROW_SLACK], odd[PIECE + 2 * EP_ROW_SLACK];
    const uint16_t *first = sums - plan->radius * step;
    for (ptrdiff_t x = 0; x < samples + 2 * plan->radius * step; x += 16) {
        store(even + x, _mm256_blend_epi16(load(first + x), load(first + x + step - 1), 0xaa));
        store(odd + x, _mm256_blend_epi16(load(first + x + 1), load(first + x + step), 0xaa));
    }
    for (ptrdiff_t x = 0; x < samples; x += VECTOR)
        sum_across(plan, even + x, odd + x, step, blurred + x);
}

static void blur_channels(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                          int channels)
{
    const int whole = samples - samples % VECTOR, last = samples - VECTOR;
    for (int x = 0; x < whole; x += PIECE)
        blur_piece(plan, sums + x, blurred + x, EP_MIN(PIECE, whole - x), channels);
    if (whole < samples)
        blur_piece(plan, sums + last, blurred + last, VECTOR, channels);
}

void ep_avx2_blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                         int channels)
{
    const uint16_t *first = sums - plan->radius;
    if (ep_is_binomial(plan))
        EP_ALONG_ROW(x, samples, VECTOR, {
            prefetch_after(blurred + x);
            store_as_bytes(blurred + x, binomial_of_16(sums + x, channels),
                           binomial_of_16(sums + x + 16, channels));
        });
    else if (channels == 1)
        EP_ALONG_ROW(x, samples, VECTOR,
                     sum_across(plan, first + x, first + x + 1, 1, blurred + x));
    else
        blur_channels(plan, sums, blurred, samples, channels);
}
