/* The faster ways for the binomial blur and its sobel. */
#include "cpu/avx2/vectors.h"

INLINE void sum_down(const ep_row_pair *pair, ptrdiff_t x)
{
    const uint8_t *const *rows = pair->input;
    const wide top = interleave(rows[0] + x, rows[1] + x),
               middle = interleave(rows[2] + x, rows[3] + x),
               bottom = interleave(rows[4] + x, rows[5] + x);
    store_in_order(pair->sums[0] + x, add(add(weigh_both(top, 1, 4), weigh_both(middle, 6, 4)),
                                          weigh_both(bottom, 1, 0)));
    store_in_order(pair->sums[1] + x, add(add(weigh_both(top, 0, 1), weigh_both(middle, 4, 6)),
                                          weigh_both(bottom, 4, 1)));
}

/* `offset` rounds, and may flip the top bit. */
INLINE __m256i blur_16(const uint16_t *sums, __m256i offset)
{
    const __m256i ends = _mm256_add_epi16(_mm256_add_epi16(offset, load(sums - 2)), load(sums + 2));
    const __m256i sides = _mm256_slli_epi16(_mm256_add_epi16(load(sums - 1), load(sums + 1)), 2);
    const __m256i centre = _mm256_mullo_epi16(load(sums), opaque(splat(6)));
    return _mm256_srli_epi16(_mm256_add_epi16(_mm256_add_epi16(ends, sides), centre), 8);
}

void ep_avx2_blur_pair(const ep_plan *plan, const ep_row_pair *given, int width)
{
    const ep_row_pair pair = *given; /* so that no store can be thought to change its pointers */
    EP_ALONG_ROW(x, width, VECTOR, sum_down(&pair, x));
    const __m256i offset = splat(pair.as_signed ? 0x8080 : 0x80);
    for (int row = 0; row < 2; row++) {
        const uint16_t *sums = pair.sums[row];
        const uint8_t *upcoming = pair.upcoming[row];
        uint8_t *blurred = pair.blurred[row];
        ep_extend_sums(plan, pair.sums[row], width, 1);
        for (int x = 0; x < width; x += VECTOR) {
            __builtin_prefetch(upcoming + x);
            store_as_bytes(blurred + x, blur_16(sums + x, offset), blur_16(sums + x + 16, offset));
        }
    }
}

/* |a - b| of signed bytes, as an unsigned one. */
INLINE __m256i distance(__m256i a, __m256i b)
{
    return _mm256_sub_epi8(_mm256_max_epi8(a, b), _mm256_min_epi8(a, b));
}

INLINE __m256i difference(const uint8_t *a, const uint8_t *b)
{
    return _mm256_subs_epi8(load(a), load(b));
}

/* Half of |gx| + |gy|. */
INLINE __m256i half_magnitude(const uint8_t *above, const uint8_t *row, const uint8_t *below)
{
    const __m256i x = difference(row + 1, row - 1), y = difference(below, above);
    return _mm256_max_epu8(distance(_mm256_adds_epi8(x, y), difference(above - 1, below + 1)),
                           distance(_mm256_subs_epi8(x, y), difference(below - 1, above + 1)));
}

INLINE __m256i to_pixels(bool has_threshold, int cutoff, __m256i half)
{
    const __m256i least_white = _mm256_set1_epi8((char)(cutoff / 2 + 1));
    return has_threshold ? _mm256_cmpeq_epi8(_mm256_max_epu8(half, least_white), half)
                         : _mm256_adds_epu8(half, half);
}

INLINE void edges_of_rows(bool has_threshold, int cutoff, const uint8_t *const rows[4],
                          uint8_t *const out[2], int width)
{
    const uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3];
    uint8_t *upper = out[0], *lower = out[1];
    const ptrdiff_t to_next_pair = 2 * (ptrdiff_t)((uintptr_t)lower - (uintptr_t)upper);
    EP_ALONG_ROW(x, width, VECTOR, {
        __builtin_prefetch(upper + x + to_next_pair);
        __builtin_prefetch(lower + x + to_next_pair);
        const __m256i first = half_magnitude(a + x, b + x, c + x),
                      second = half_magnitude(b + x, c + x, d + x);
        store(upper + x, to_pixels(has_threshold, cutoff, first));
        store(lower + x, to_pixels(has_threshold, cutoff, second));
    });
}

void ep_avx2_find_edges_in_bytes(const ep_plan *plan, const uint8_t *const rows[4],
                                 uint8_t *const out[2], int width)
{
    if (plan->levels == EP_LEVELS_THRESHOLD)
        edges_of_rows(true, plan->cutoff, rows, out, width);
    else
        edges_of_rows(false, 0, rows, out, width);
}
