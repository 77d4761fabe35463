/* L1 magnitudes take 16 bits and squared ones 32. Each test on them gives a byte for each pixel. */
#include "cpu/avx2/vectors.h"

INLINE __m256i sum_of_sizes(__m256i gx, __m256i gy)
{
    return _mm256_add_epi16(_mm256_abs_epi16(gx), _mm256_abs_epi16(gy));
}

INLINE __m256i square_pairs(__m256i pairs)
{
    return _mm256_madd_epi16(pairs, pairs);
}

/* Half of a `wide` holds eight pixels, and the eight that lie 16 further on. */
INLINE void store_squares(int32_t *to, __m256i gx, __m256i gy)
{
    const __m256i first = square_pairs(_mm256_unpacklo_epi16(gx, gy));
    const __m256i second = square_pairs(_mm256_unpackhi_epi16(gx, gy));
    store(to, _mm256_permute2x128_si256(first, second, 0x20));
    store(to + 16, _mm256_permute2x128_si256(first, second, 0x31));
}

INLINE void measure_row(bool is_squared, const uint8_t *const rows[3], void *magnitudes, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    for (int x = 0; x < width; x += VECTOR) {
        const gradient g = sobel(above + x, row + x, below + x);
        if (is_squared) {
            store_squares((int32_t *)magnitudes + x, g.x.low, g.y.low);
            store_squares((int32_t *)magnitudes + x + 8, g.x.high, g.y.high);
        } else {
            store_in_order((int16_t *)magnitudes + x, (wide){sum_of_sizes(g.x.low, g.y.low),
                                                             sum_of_sizes(g.x.high, g.y.high)});
        }
    }
    ep_clear_sides(magnitudes, is_squared ? 4 : 2, width);
}

void ep_avx2_measure(const ep_plan *plan, const uint8_t *const rows[3], void *magnitudes, int width)
{
    if (plan->edges == EP_EDGES_L2)
        measure_row(true, rows, magnitudes, width);
    else
        measure_row(false, rows, magnitudes, width);
}

/* 32 magnitudes, in two vectors or in four. */
typedef struct magnitudes {
    __m256i parts[4];
} magnitudes;

INLINE magnitudes load_magnitudes(bool is_squared, const void *row, int x)
{
    const __m256i_u *at = (const void *)((const char *)row + (ptrdiff_t)x * (is_squared ? 4 : 2));
    return is_squared ? (magnitudes){{load(at), load(at + 1), load(at + 2), load(at + 3)}}
                      : (magnitudes){{load(at), load(at + 1)}};
}

INLINE magnitudes level(bool is_squared, int value)
{
    const __m256i all = is_squared ? _mm256_set1_epi32(value) : splat(value);
    return (magnitudes){{all, all, all, all}};
}

INLINE __m256i exceeds(bool is_squared, magnitudes m, magnitudes other)
{
    const __m256i *a = m.parts, *b = other.parts;
    if (!is_squared)
        return _mm256_permute4x64_epi64(
            _mm256_packs_epi16(_mm256_cmpgt_epi16(a[0], b[0]), _mm256_cmpgt_epi16(a[1], b[1])),
            0xd8);
    const __m256i packed = _mm256_packs_epi16(
        _mm256_packs_epi32(_mm256_cmpgt_epi32(a[0], b[0]), _mm256_cmpgt_epi32(a[1], b[1])),
        _mm256_packs_epi32(_mm256_cmpgt_epi32(a[2], b[2]), _mm256_cmpgt_epi32(a[3], b[3])));
    return _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
}

/* What a peak must exceed: the larger neighbour, the second less 1 if a tie with it is enough. */
INLINE __m256i larger_part(bool is_squared, __m256i first, __m256i second, int tie)
{
    return is_squared ? _mm256_max_epi32(first, _mm256_sub_epi32(second, _mm256_set1_epi32(tie)))
                      : _mm256_max_epi16(first, _mm256_sub_epi16(second, splat(tie)));
}

/* Where the pixels are above their neighbours at (-dx, -dy) and (dx, dy). */
INLINE __m256i peaks_along(bool is_squared, const ep_thinning *row, int x, int dx, int dy)
{
    const magnitudes a = load_magnitudes(is_squared, row->magnitudes[1 - dy], x - dx);
    const magnitudes b = load_magnitudes(is_squared, row->magnitudes[1 + dy], x + dx);
    const int tie = dx == 0 || dy == 0;
    const magnitudes larger = {{larger_part(is_squared, a.parts[0], b.parts[0], tie),
                                larger_part(is_squared, a.parts[1], b.parts[1], tie),
                                larger_part(is_squared, a.parts[2], b.parts[2], tie),
                                larger_part(is_squared, a.parts[3], b.parts[3], tie)}};
    return exceeds(is_squared, load_magnitudes(is_squared, row->magnitudes[1], x), larger);
}

/* Each is told by a sign bit, which packing keeps. */
typedef struct direction {
    __m256i is_not_horizontal, is_vertical, is_rising;
} direction;

INLINE direction direction_of_16(__m256i gx, __m256i gy)
{
    const __m256i x = _mm256_abs_epi16(gx), y = _mm256_abs_epi16(gy);
    const __m256i t_less_y = _mm256_sub_epi16(_mm256_mulhi_epu16(x, splat(2 * EP_TAN_22_5)), y);
    return (direction){t_less_y, _mm256_add_epi16(t_less_y, _mm256_add_epi16(x, x)),
                       _mm256_xor_si256(gx, gy)};
}

INLINE __m256i choose(__m256i low_signs, __m256i high_signs, __m256i if_set, __m256i otherwise)
{
    return _mm256_blendv_epi8(otherwise, if_set, _mm256_packs_epi16(low_signs, high_signs));
}

INLINE uint32_t find_peaks(bool is_squared, const ep_thinning *row, int x)
{
    const gradient g = sobel(row->blurred[0] + x, row->blurred[1] + x, row->blurred[2] + x);
    const direction low = direction_of_16(g.x.low, g.y.low);
    const direction high = direction_of_16(g.x.high, g.y.high);
    const __m256i diagonal =
        choose(low.is_rising, high.is_rising, peaks_along(is_squared, row, x, -1, 1),
               peaks_along(is_squared, row, x, 1, 1));
    const __m256i steep =
        choose(low.is_vertical, high.is_vertical, peaks_along(is_squared, row, x, 0, 1), diagonal);
    return (uint32_t)_mm256_movemask_epi8(choose(low.is_not_horizontal, high.is_not_horizontal,
                                                 steep, peaks_along(is_squared, row, x, 1, 0)));
}

INLINE uint32_t find_above(bool is_squared, const ep_thinning *row, int x, int value)
{
    const magnitudes m = load_magnitudes(is_squared, row->magnitudes[1], x);
    return (uint32_t)_mm256_movemask_epi8(exceeds(is_squared, m, level(is_squared, value)));
}

/* The row is taken by value, so that no store can be thought to change its pointers. */
INLINE void thin_row(bool is_squared, int low, int high, const ep_thinning row, int width)
{
    for (int x = 0; x < width; x += 2 * VECTOR) {
        uint64_t peaks = 0, strong = 0;
        for (int bit = 0; bit < 2 * VECTOR; bit += VECTOR) {
            /* In a photograph, most vectors have nothing above the low threshold. */
            const uint32_t above_low = find_above(is_squared, &row, x + bit, low);
            if (!above_low)
                continue;
            peaks |= (uint64_t)(above_low & find_peaks(is_squared, &row, x + bit)) << bit;
            strong |= (uint64_t)find_above(is_squared, &row, x + bit, high) << bit;
        }
        row.weak[x / 64] = peaks & ~strong;
        row.strong[x / 64] = peaks & strong;
    }
}

void ep_avx2_thin(const ep_plan *plan, const ep_thinning *row, int width)
{
    if (plan->edges == EP_EDGES_L2)
        thin_row(true, plan->low, plan->high, *row, width);
    else
        thin_row(false, plan->low, plan->high, *row, width);
}

INLINE void expand_row(bool is_limited, const uint64_t *bits, uint8_t *out, int width)
{
    const int64_t each_byte = 0x0101010101010101;
    const __m256i byte_of_pixel = _mm256_setr_epi64x(0, each_byte, 2 * each_byte, 3 * each_byte);
    const __m256i bit_of_pixel = _mm256_set1_epi64x((int64_t)0x8040201008040201);
    EP_ALONG_ROW(x, width, VECTOR, {
        prefetch_after(out + x);
        const __m256i spread =
            _mm256_shuffle_epi8(_mm256_set1_epi32((int32_t)ep_bits_from(bits, x)), byte_of_pixel);
        const __m256i is_set =
            _mm256_cmpeq_epi8(_mm256_and_si256(spread, bit_of_pixel), bit_of_pixel);
        store(out + x, mask_in_range(is_limited, is_set));
    });
}

void ep_avx2_expand(const ep_plan *plan, const uint64_t *bits, uint8_t *out, int width)
{
    if (plan->is_limited)
        expand_row(true, bits, out, width);
    else
        expand_row(false, bits, out, width);
}
