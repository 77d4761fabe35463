/* The faster ways for the binomial blur and its sobel. */
#include "cpu/avx2/vectors.h"

/* The sums of a vector's 16 even pixels, and of its 16 odd ones. */
typedef struct split {
    __m256i even, odd;
} split;

/* A multiply-add weighs an even pixel and the odd one after it. */
INLINE __m256i weigh_pairs(const uint8_t *pixels, int even_weight, int odd_weight)
{
    return _mm256_maddubs_epi16(load(pixels), splat(odd_weight * 256 + even_weight));
}

INLINE split sum_across(const uint8_t *at)
{
    const __m256i even = _mm256_add_epi16(weigh_pairs(at - 2, 1, 4), weigh_pairs(at, 6, 4));
    const __m256i odd = _mm256_add_epi16(weigh_pairs(at, 4, 6), weigh_pairs(at + 2, 4, 1));
    return (split){_mm256_add_epi16(even, _mm256_and_si256(load(at + 2), splat(0xff))),
                   _mm256_add_epi16(odd, _mm256_srli_epi16(load(at - 2), 8))};
}

INLINE split add_row_above(split sums, split *above)
{
    const split total = {_mm256_add_epi16(sums.even, above->even),
                         _mm256_add_epi16(sums.odd, above->odd)};
    *above = sums;
    return total;
}

/* 1 4 6 4 1 is 1 1 taken four times, and each stage remembers the row above in registers. */
INLINE split sum_down(const uint8_t *pixels, split above[4])
{
    const split twice = add_row_above(add_row_above(sum_across(pixels), &above[0]), &above[1]);
    return add_row_above(add_row_above(twice, &above[2]), &above[3]);
}

INLINE void blur_vector(const ep_row_block *block, ptrdiff_t x, int row, int count, __m256i offset,
                        split above[4])
{
    __builtin_prefetch(block->input[count + row + 4] + x);
    const split total = sum_down(block->input[row + 4] + x, above);
    const __m256i even = _mm256_srli_epi16(_mm256_add_epi16(total.even, offset), 8);
    const __m256i odd = _mm256_and_si256(_mm256_add_epi16(total.odd, offset), splat(0xff00));
    store(block->blurred[row] + x, _mm256_or_si256(even, odd));
}

/* One vector's width, down all of the block's rows. */
INLINE void blur_column(const ep_row_block *block, ptrdiff_t x)
{
    const __m256i offset = splat(block->offset);
    const int count = block->count;
    split above[4] = {0};
    for (int row = 0; row < 4; row++)
        sum_down(block->input[row] + x, above);
    for (int row = 0; row < count; row += 2) {
        blur_vector(block, x, row, count, offset, above);
        blur_vector(block, x, row + 1, count, offset, above);
    }
}

void ep_avx2_blur_block(const ep_row_block *block, int width)
{
    const ptrdiff_t last = width - VECTOR - 2;
    blur_column(block, 2);
    for (ptrdiff_t x = VECTOR; x < last; x += VECTOR)
        blur_column(block, x);
    blur_column(block, last);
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

INLINE __m256i to_pixels(bool has_threshold, bool is_limited, int cutoff, __m256i half)
{
    const __m256i least_white = _mm256_set1_epi8((char)(cutoff / 2 + 1));
    return has_threshold
               ? mask_in_range(is_limited,
                               _mm256_cmpeq_epi8(_mm256_max_epu8(half, least_white), half))
               : in_range(is_limited, _mm256_adds_epu8(half, half));
}

INLINE void prefetch(uintptr_t address)
{
    __builtin_prefetch((const void *)address); /* NOLINT(performance-no-int-to-ptr) */
}

INLINE void edges_of_rows(bool has_threshold, bool is_limited, int cutoff,
                          const uint8_t *const rows[4], uint8_t *const out[2], int width)
{
    const uint8_t *a = rows[0], *b = rows[1], *c = rows[2], *d = rows[3];
    uint8_t *upper = out[0], *lower = out[1];
    /* Plain numbers, as the next two rows may not exist. */
    const uintptr_t pitch = (uintptr_t)lower - (uintptr_t)upper, next = (uintptr_t)lower + pitch;
    EP_ALONG_ROW(x, width, VECTOR, {
        prefetch(next + (uintptr_t)x);
        prefetch(next + pitch + (uintptr_t)x);
        const __m256i first = half_magnitude(a + x, b + x, c + x),
                      second = half_magnitude(b + x, c + x, d + x);
        store(upper + x, to_pixels(has_threshold, is_limited, cutoff, first));
        store(lower + x, to_pixels(has_threshold, is_limited, cutoff, second));
    });
}

void ep_avx2_find_edges_in_bytes(const ep_plan *plan, const uint8_t *const rows[4],
                                 uint8_t *const out[2], int width)
{
    const bool has_threshold = plan->levels == EP_LEVELS_THRESHOLD;
    if (has_threshold && plan->is_limited)
        edges_of_rows(true, true, plan->cutoff, rows, out, width);
    else if (has_threshold)
        edges_of_rows(true, false, plan->cutoff, rows, out, width);
    else if (plan->is_limited)
        edges_of_rows(false, true, 0, rows, out, width);
    else
        edges_of_rows(false, false, 0, rows, out, width);
}
