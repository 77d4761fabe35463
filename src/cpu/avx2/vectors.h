/* What the AVX2 row kernels share. They take 32 pixels a step. */
#ifndef EP_CPU_AVX2_VECTORS_H
#define EP_CPU_AVX2_VECTORS_H

#include "cpu/rows.h"

#include <immintrin.h>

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

/* Half of such loads straddle two cache lines, so the compiler must not repeat one for each use. */
INLINE __m256i load_once(const void *from)
{
    __m256i value = load(from);
    __asm__("" : "+x"(value));
    return value;
}

INLINE __m256i load_halves(const uint8_t *low, const uint8_t *high)
{
    /* GCC 9 lacks _mm256_loadu2_m128i(). */
    return _mm256_set_m128i(_mm_loadu_si128((const void *)high),
                            _mm_loadu_si128((const void *)low));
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

INLINE wide unpack(__m256i a, __m256i b)
{
    return (wide){_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)};
}

INLINE wide interleave(const uint8_t *a, const uint8_t *b)
{
    return unpack(load_once(a), load_once(b));
}

/* a[i] * weight_a + b[i] * weight_b of interleaved pixels, which widens the bytes at no cost. */
INLINE wide weigh_both(wide pairs, int weight_a, int weight_b)
{
    const __m256i weights = splat(weight_b * 256 + (weight_a & 0xff));
    return (wide){_mm256_maddubs_epi16(pairs.low, weights),
                  _mm256_maddubs_epi16(pairs.high, weights)};
}

INLINE wide weigh(const uint8_t *a, int weight_a, const uint8_t *b, int weight_b)
{
    return weigh_both(interleave(a, b), weight_a, weight_b);
}

INLINE wide add(wide a, wide b)
{
    return (wide){_mm256_add_epi16(a.low, b.low), _mm256_add_epi16(a.high, b.high)};
}

INLINE wide subtract(wide a, wide b)
{
    return (wide){_mm256_sub_epi16(a.low, b.low), _mm256_sub_epi16(a.high, b.high)};
}

INLINE void store_in_order(void *to, wide value)
{
    store(to, _mm256_permute2x128_si256(value.low, value.high, 0x20));
    store((__m256i_u *)to + 1, _mm256_permute2x128_si256(value.low, value.high, 0x31));
}

INLINE void store_as_bytes(uint8_t *to, __m256i first, __m256i second)
{
    store(to, _mm256_permute4x64_epi64(_mm256_packus_epi16(first, second), 0xd8));
}

INLINE __m256i in_range(bool is_limited, __m256i pixels)
{
    if (!is_limited)
        return pixels;
    const __m256i zero = _mm256_setzero_si256(), scale = splat(EP_LIMITED_SCALE);
    const __m256i low = _mm256_mulhrs_epi16(_mm256_unpacklo_epi8(pixels, zero), scale),
                  high = _mm256_mulhrs_epi16(_mm256_unpackhi_epi8(pixels, zero), scale);
    return _mm256_add_epi8(_mm256_packus_epi16(low, high), _mm256_set1_epi8(EP_LIMITED_BLACK));
}

/* The same for pixels that are all 0 or 255. */
INLINE __m256i mask_in_range(bool is_limited, __m256i mask)
{
    const __m256i black = _mm256_set1_epi8(EP_LIMITED_BLACK),
                  white = _mm256_set1_epi8((char)EP_LIMITED_WHITE);
    return is_limited ? _mm256_max_epu8(_mm256_min_epu8(mask, white), black) : mask;
}

typedef struct gradient {
    wide x, y;
} gradient;

INLINE gradient sobel(const uint8_t *above, const uint8_t *row, const uint8_t *below)
{
    /* gx and gy share the two diagonals. */
    const wide falling = weigh(below + 1, 1, above - 1, -1);
    const wide rising = weigh(above + 1, 1, below - 1, -1);
    return (gradient){add(add(falling, rising), weigh(row + 1, 2, row - 1, -2)),
                      add(subtract(falling, rising), weigh(below, 2, above, -2))};
}

void ep_avx2_to_grey(ep_packing packing, const uint8_t *from, uint8_t *to, int width);
void ep_avx2_blur_down(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums,
                       int samples);
void ep_avx2_blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                         int channels);
void ep_avx2_find_edges(const ep_plan *plan, const uint8_t *const rows[3], uint8_t *out, int width);
void ep_avx2_find_gradients(const uint8_t *const rows[3], uint8_t *gx, uint8_t *gy, int width);
void ep_avx2_measure(const ep_plan *plan, const uint8_t *const rows[3], void *magnitudes,
                     int width);
void ep_avx2_thin(const ep_plan *plan, const ep_thinning *row, int width);
void ep_avx2_expand(const ep_plan *plan, const uint64_t *bits, uint8_t *out, int width);
void ep_avx2_paint(const ep_brush *brush, ep_stroke stroke, size_t words);
ep_sums ep_avx2_sum_laplacian(const uint8_t *const rows[3], int width);
void ep_avx2_blur_binomial(const ep_binomial *blur, const ep_row_block *block);
void ep_avx2_blur_block(const ep_row_block *block, int width);
void ep_avx2_find_edges_in_bytes(const ep_plan *plan, const uint8_t *const rows[4],
                                 uint8_t *const out[2], int width);

#endif
