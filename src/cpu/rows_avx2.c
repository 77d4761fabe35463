/* AVX2, 32 pixels a step. */
#include "cpu/rows.h"

#include <immintrin.h>
#include <string.h>

enum {
    VECTOR = 32
};

#define INLINE static inline __attribute__((always_inline))

/* 32 values of 16 bits, in the order in which unpacking leaves them and packing undoes. */
typedef struct wide {
    __m256i low, high;
} wide;

INLINE __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

INLINE void store(void *to, __m256i value)
{
    _mm256_storeu_si256(to, value);
}

/* A frame is read and written in bursts, a row at a time, which the processor foresees too late. */
INLINE void prefetch_after(const uint8_t *pixels)
{
    __builtin_prefetch(pixels + 1024);
}

INLINE __m256i splat(int value)
{
    return _mm256_set1_epi16((short)value);
}

/* GCC 10 lacks this, and GCC 11.2 loads it into the wrong element. */
#pragma GCC poison _mm_loadu_si32

INLINE __m256i splat_pair(const uint16_t pair[2])
{
    int32_t both;
    memcpy(&both, pair, sizeof both);
    return _mm256_set1_epi32(both);
}

/* a[i] * weight_a + b[i] * weight_b, which widens the bytes at no cost. */
INLINE wide weigh(const uint8_t *a, int weight_a, const uint8_t *b, int weight_b)
{
    const __m256i weights = splat(weight_b * 256 + (weight_a & 0xff));
    return (wide){_mm256_maddubs_epi16(_mm256_unpacklo_epi8(load(a), load(b)), weights),
                  _mm256_maddubs_epi16(_mm256_unpackhi_epi8(load(a), load(b)), weights)};
}

INLINE wide add(wide a, wide b)
{
    return (wide){_mm256_add_epi16(a.low, b.low), _mm256_add_epi16(a.high, b.high)};
}

INLINE wide subtract(wide a, wide b)
{
    return (wide){_mm256_sub_epi16(a.low, b.low), _mm256_sub_epi16(a.high, b.high)};
}

INLINE wide scale(wide a, int factor)
{
    return (wide){_mm256_mullo_epi16(a.low, splat(factor)),
                  _mm256_mullo_epi16(a.high, splat(factor))};
}

INLINE void store_in_order(uint16_t *to, wide value)
{
    store(to, _mm256_permute2x128_si256(value.low, value.high, 0x20));
    store(to + 16, _mm256_permute2x128_si256(value.low, value.high, 0x31));
}

INLINE void store_as_bytes(uint8_t *to, __m256i first, __m256i second)
{
    store(to, _mm256_permute4x64_epi64(_mm256_packus_epi16(first, second), 0xd8));
}

static void binomial_down(const uint8_t *const *rows, uint16_t *sums, int width)
{
    const uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3], *e = rows[4];
    EP_ALONG_ROW(x, width, VECTOR, {
        prefetch_after(e + x);
        const wide outer = add(weigh(a + x, 1, b + x, 4), weigh(d + x, 4, e + x, 1));
        store_in_order(sums + x, add(outer, weigh(c + x, 3, c + x, 3)));
    });
}

INLINE __m256i binomial_of_16(const uint16_t *sums)
{
    const __m256i ends = _mm256_add_epi16(load(sums - 2), load(sums + 2));
    const __m256i sides = _mm256_slli_epi16(_mm256_add_epi16(load(sums - 1), load(sums + 1)), 2);
    const __m256i centre = _mm256_mullo_epi16(load(sums), splat(6));
    const __m256i total = _mm256_add_epi16(_mm256_add_epi16(ends, sides), centre);
    return _mm256_srli_epi16(_mm256_add_epi16(total, splat(128)), 8);
}

/* The sums are stored less 32768, because the multiply-add that reads them is signed. */
static void blur_down(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums, int width)
{
    if (ep_is_binomial(plan)) {
        binomial_down(rows, sums, width);
        return;
    }
    const int radius = plan->radius, last = 2 * radius;
    const wide bias = {splat(-32768), splat(-32768)};
    EP_ALONG_ROW(x, width, VECTOR, {
        prefetch_after(rows[last] + x);
        const uint8_t *centre = rows[radius] + x;
        wide sum = add(bias, scale(weigh(centre, 1, centre, 0), plan->taps[radius]));
        for (int k = 0; k < radius; k++)
            sum = add(sum, scale(weigh(rows[k] + x, 1, rows[last - k] + x, 1), plan->taps[k]));
        store_in_order(sums + x, sum);
    });
}

/* Two taps at a time: a load at an even offset serves the even pixels, the next one the odd. */
INLINE void add_two_taps(const uint16_t *sums, __m256i taps, __m256i *even, __m256i *odd)
{
    *even = _mm256_add_epi32(*even, _mm256_madd_epi16(load(sums), taps));
    *odd = _mm256_add_epi32(*odd, _mm256_madd_epi16(load(sums + 1), taps));
}

INLINE __m256i interleave_high_halves(__m256i even, __m256i odd)
{
    return _mm256_blend_epi16(_mm256_srli_epi32(even, 16), odd, 0xaa);
}

static void blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int width)
{
    if (ep_is_binomial(plan)) {
        EP_ALONG_ROW(
            x, width, VECTOR,
            store_as_bytes(blurred + x, binomial_of_16(sums + x), binomial_of_16(sums + x + 16)));
        return;
    }
    const int radius = plan->radius;
    const __m256i bias_and_rounding = _mm256_set1_epi32(256 * 32768 + 32768);
    EP_ALONG_ROW(x, width, VECTOR, {
        __m256i even[2] = {bias_and_rounding, bias_and_rounding}, odd[2] = {even[0], even[1]};
        for (int k = 0; k <= 2 * radius; k += 2) {
            const __m256i taps = splat_pair(plan->taps + k);
            add_two_taps(sums + x - radius + k, taps, &even[0], &odd[0]);
            add_two_taps(sums + x - radius + k + 16, taps, &even[1], &odd[1]);
        }
        store_as_bytes(blurred + x, interleave_high_halves(even[0], odd[0]),
                       interleave_high_halves(even[1], odd[1]));
    });
}

/* A float's root of a sum this small never falls on a half, so rounding it is exact. */
INLINE __m256i length_of_pairs(__m256i pairs)
{
    const __m256 squares = _mm256_cvtepi32_ps(_mm256_madd_epi16(pairs, pairs));
    return _mm256_cvtps_epi32(_mm256_sqrt_ps(squares));
}

INLINE __m256i magnitude(ep_edges edges, __m256i gx, __m256i gy)
{
    if (edges == EP_EDGES_L1)
        return _mm256_add_epi16(_mm256_abs_epi16(gx), _mm256_abs_epi16(gy));
    if (edges == EP_EDGES_L2)
        return _mm256_packs_epi32(length_of_pairs(_mm256_unpacklo_epi16(gx, gy)),
                                  length_of_pairs(_mm256_unpackhi_epi16(gx, gy)));
    return _mm256_abs_epi16(edges == EP_EDGES_X ? gx : gy);
}

INLINE wide sobel(ep_edges edges, const uint8_t *above, const uint8_t *row, const uint8_t *below)
{
    if (edges == EP_EDGES_NONE)
        return weigh(row, 1, row, 0);
    /* gx and gy share the two diagonals. */
    const wide falling = weigh(below + 1, 1, above - 1, -1);
    const wide rising = weigh(above + 1, 1, below - 1, -1);
    const wide gx = add(add(falling, rising), weigh(row + 1, 2, row - 1, -2));
    const wide gy = add(subtract(falling, rising), weigh(below, 2, above, -2));
    return (wide){magnitude(edges, gx.low, gy.low), magnitude(edges, gx.high, gy.high)};
}

INLINE __m256i amplify(__m256i m, int gain, int limit)
{
    const __m256i product = _mm256_add_epi16(_mm256_mullo_epi16(m, splat(gain)), splat(128));
    return _mm256_srli_epi16(_mm256_or_si256(product, _mm256_cmpgt_epi16(m, splat(limit))), 8);
}

INLINE void edges_of_row(ep_edges edges, const ep_plan *plan, const uint8_t *const rows[3],
                         uint8_t *out, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    const int cutoff = plan->cutoff, gain = plan->gain, limit = plan->gain_limit;
    EP_ALONG_ROW(x, width, VECTOR, {
        prefetch_after(out + x);
        const wide m = sobel(edges, above + x, row + x, below + x);
        if (cutoff != EP_NO_THRESHOLD)
            store(out + x, _mm256_packs_epi16(_mm256_cmpgt_epi16(m.low, splat(cutoff)),
                                              _mm256_cmpgt_epi16(m.high, splat(cutoff))));
        else if (gain != EP_UNIT_GAIN)
            store(out + x,
                  _mm256_packus_epi16(amplify(m.low, gain, limit), amplify(m.high, gain, limit)));
        else
            store(out + x, _mm256_packus_epi16(m.low, m.high));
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

const ep_row_kernels ep_rows_avx2 = {"avx2", VECTOR, blur_down, blur_across, find_edges};
