/* The methods of cpu/avx2/default_filter.c on 64 pixels a step. Narrower rows are left to it. */
#include "cpu/rows.h"

#include <immintrin.h>
#include <pthread.h>

enum {
    VECTOR = 64
};

#define INLINE static inline __attribute__((always_inline))

/* Most loads straddle two cache lines, so the compiler must not repeat one for each use. */
INLINE __m512i load(const uint8_t *from)
{
    __m512i value = _mm512_loadu_si512(from);
    __asm__("" : "+v"(value));
    return value;
}

INLINE __m512i splat(int value)
{
    return _mm512_set1_epi16((short)value);
}

/* The sums of a vector's 32 even pixels, and of its 32 odd ones. */
typedef struct split {
    __m512i even, odd;
} split;

INLINE split add(split a, split b)
{
    return (split){_mm512_add_epi16(a.even, b.even), _mm512_add_epi16(a.odd, b.odd)};
}

INLINE __m512i weigh_pairs(__m512i pixels, int even_weight, int odd_weight)
{
    return _mm512_maddubs_epi16(pixels, splat(odd_weight * 256 + even_weight));
}

INLINE split sum_across(const uint8_t *at)
{
    const __m512i left = load(at - 2), middle = load(at), right = load(at + 2);
    const split from_left = {weigh_pairs(left, 1, 4), _mm512_srli_epi16(left, 8)},
                from_middle = {weigh_pairs(middle, 6, 4), weigh_pairs(middle, 4, 6)},
                from_right = {_mm512_and_si512(right, splat(0xff)), weigh_pairs(right, 4, 1)};
    return add(add(from_left, from_right), from_middle);
}

INLINE split add_row_above(split sums, split *above)
{
    const split total = add(sums, *above);
    *above = sums;
    return total;
}

/* 1 4 6 4 1 is 1 1 taken four times, and each stage remembers the row above in registers. */
INLINE split sum_down(const uint8_t *pixels, split above[4])
{
    const split twice = add_row_above(add_row_above(sum_across(pixels), &above[0]), &above[1]);
    return add_row_above(add_row_above(twice, &above[2]), &above[3]);
}

INLINE __m512i high_bytes(split sums)
{
    const __mmask64 odd_bytes = 0xaaaaaaaaaaaaaaaa;
    return _mm512_mask_blend_epi8(odd_bytes, _mm512_srli_epi16(sums.even, 8), sums.odd);
}

INLINE void blur_vector(const ep_row_block *block, ptrdiff_t x, int row, int count, split offset,
                        split above[4])
{
    __builtin_prefetch(block->input[count + row + 4] + x);
    const split total = add(sum_down(block->input[row + 4] + x, above), offset);
    _mm512_storeu_si512(block->blurred[row] + x, high_bytes(total));
}

/* One vector's width, down all of the block's rows. */
INLINE void blur_column(const ep_row_block *block, ptrdiff_t x)
{
    const split offset = {splat(block->offset), splat(block->offset)};
    const int count = block->count;
    split above[4] = {0};
    for (int row = 0; row < 4; row++)
        sum_down(block->input[row] + x, above);
    for (int row = 0; row < count; row += 2) {
        blur_vector(block, x, row, count, offset, above);
        blur_vector(block, x, row + 1, count, offset, above);
    }
}

static void blur_block(const ep_row_block *block, int width)
{
    const ptrdiff_t last = width - VECTOR - 2;
    if (last < 2) {
        ep_rows_avx2.blur_block(block, width);
        return;
    }
    blur_column(block, 2);
    for (ptrdiff_t x = VECTOR; x < last; x += VECTOR)
        blur_column(block, x);
    blur_column(block, last);
}

typedef struct neighbours {
    __m512i left, middle, right;
} neighbours;

INLINE neighbours load_around(const uint8_t *at)
{
    return (neighbours){load(at - 1), load(at), load(at + 1)};
}

/* |a - b| of signed bytes, as an unsigned one. */
INLINE __m512i distance(__m512i a, __m512i b)
{
    return _mm512_sub_epi8(_mm512_max_epi8(a, b), _mm512_min_epi8(a, b));
}

/* Half of |gx| + |gy|, by the formula at ep_fits_in_bytes(). */
INLINE __m512i half_magnitude(neighbours above, neighbours row, neighbours below)
{
    const __m512i x = _mm512_subs_epi8(row.right, row.left),
                  y = _mm512_subs_epi8(below.middle, above.middle),
                  falling = _mm512_subs_epi8(above.left, below.right),
                  rising = _mm512_subs_epi8(below.left, above.right);
    return _mm512_max_epu8(distance(_mm512_adds_epi8(x, y), falling),
                           distance(_mm512_subs_epi8(x, y), rising));
}

INLINE __m512i to_pixels(bool has_threshold, int cutoff, __m512i half)
{
    const __m512i most_black = _mm512_set1_epi8((char)(cutoff / 2));
    return has_threshold ? _mm512_movm_epi8(_mm512_cmpgt_epu8_mask(half, most_black))
                         : _mm512_adds_epu8(half, half);
}

INLINE void prefetch(uintptr_t address)
{
    __builtin_prefetch((const void *)address); /* NOLINT(performance-no-int-to-ptr) */
}

INLINE void edges_of_rows(bool has_threshold, int cutoff, const uint8_t *const rows[4],
                          uint8_t *const out[2], int width)
{
    const uint8_t *first = rows[0], *second = rows[1], *third = rows[2], *fourth = rows[3];
    uint8_t *upper = out[0], *lower = out[1];
    /* Plain numbers, as the next two rows may not exist. */
    const uintptr_t pitch = (uintptr_t)lower - (uintptr_t)upper, next = (uintptr_t)lower + pitch;
    EP_ALONG_ROW(x, width, VECTOR, {
        prefetch(next + (uintptr_t)x);
        prefetch(next + pitch + (uintptr_t)x);
        const neighbours a = load_around(first + x), b = load_around(second + x),
                         c = load_around(third + x), d = load_around(fourth + x);
        _mm512_storeu_si512(upper + x, to_pixels(has_threshold, cutoff, half_magnitude(a, b, c)));
        _mm512_storeu_si512(lower + x, to_pixels(has_threshold, cutoff, half_magnitude(b, c, d)));
    });
}

_Static_assert((int)EP_MIN_BLOCK_WIDTH >= VECTOR, "a row of signed pixels must fill a vector");

static void find_edges_in_bytes(const ep_plan *plan, const uint8_t *const rows[4],
                                uint8_t *const out[2], int width)
{
    if (plan->is_limited)
        ep_rows_avx2.find_edges_in_bytes(plan, rows, out, width);
    else if (plan->levels == EP_LEVELS_THRESHOLD)
        edges_of_rows(true, plan->cutoff, rows, out, width);
    else
        edges_of_rows(false, 0, rows, out, width);
}

static ep_row_kernels kernels;

static void fill_table(void)
{
    kernels = ep_rows_avx2;
    kernels.name = "avx512";
    kernels.blur_block = blur_block;
    kernels.find_edges_in_bytes = find_edges_in_bytes;
}

const ep_row_kernels *ep_rows_avx512(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return &kernels;
}
