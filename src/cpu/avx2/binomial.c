/* The 3x3 and 5x5 binomial blurs: across each row first, and then down a column in registers. */
#include "cpu/avx2/vectors.h"

enum {
    END = EP_END_SAMPLES / 2 /* the samples at each end whose neighbours may be beyond it */
};

/* A column is one vector wide. That of the ends has one of them in each half. */
typedef struct column {
    const ep_binomial *blur;
    int radius;
    bool is_ends;
    ptrdiff_t x, step; /* for the ends, x is where the last half begins */
} column;

INLINE __m256i neighbours(const column *column, const uint8_t *row, int pixels_away)
{
    const ptrdiff_t away = pixels_away * column->step;
    if (!column->is_ends)
        return load_once(row + column->x + away);
    const __m128i picks = _mm_loadu_si128((const void *)ep_end_picks(column->blur, away));
    return _mm256_shuffle_epi8(load_halves(row, row + column->x),
                               _mm256_broadcastsi128_si256(picks));
}

INLINE void store_column(const column *column, uint8_t *row, __m256i pixels)
{
    if (column->is_ends) {
        const int64_t first = _mm256_extract_epi64(pixels, 0),
                      last = _mm256_extract_epi64(pixels, 3);
        memcpy(row, &first, END);
        memcpy(row + column->x + END, &last, END);
    } else {
        store(row + column->x, pixels);
    }
}

/* Two pixels side by side, from `first` pixels away. */
INLINE wide weigh_two(const column *column, const uint8_t *row, int first, int weight,
                      int next_weight)
{
    return weigh_both(unpack(neighbours(column, row, first), neighbours(column, row, first + 1)),
                      weight, next_weight);
}

INLINE wide sum_across(const column *column, const uint8_t *row)
{
    const wide last = unpack(neighbours(column, row, column->radius), _mm256_setzero_si256());
    if (column->radius == 1)
        return add(weigh_two(column, row, -1, 1, 2), last);
    return add(add(weigh_two(column, row, -2, 1, 4), weigh_two(column, row, 0, 6, 4)), last);
}

/* The taps are 1 1 taken 2 radius times, and each stage remembers the row above. */
INLINE wide sum_down(const column *column, const uint8_t *row, wide above[4])
{
    wide sums = sum_across(column, row);
#pragma GCC unroll 4
    for (int stage = 0; stage < 2 * column->radius; stage++) {
        const wide total = add(sums, above[stage]);
        above[stage] = sums;
        sums = total;
    }
    return sums;
}

/* The rounding multiplication is signed, so it cannot take the 16 bits of a 5x5's total. */
INLINE __m256i rounded(int radius, __m256i total)
{
    return radius == 1 ? _mm256_mulhrs_epi16(total, splat(32768 / 16))
                       : _mm256_srli_epi16(_mm256_add_epi16(total, splat(128)), 8);
}

INLINE void blur_vector(const column *column, const uint8_t *from, uint8_t *to, wide above[4])
{
    __builtin_prefetch(from + column->x + 256);
    __builtin_prefetch(to + column->x + 256);
    const wide total = sum_down(column, from, above);
    store_column(column, to,
                 _mm256_packus_epi16(rounded(column->radius, total.low),
                                     rounded(column->radius, total.high)));
}

INLINE void blur_column(const ep_row_block *block, int count, column column)
{
    const uint8_t *const *last_input = block->input + 2 * column.radius;
    wide above[4] = {0};
#pragma GCC unroll 4
    for (int row = 0; row < 2 * column.radius; row++)
        sum_down(&column, block->input[row], above);
    for (int row = 0; row < count; row += 2) {
        blur_vector(&column, last_input[row], block->blurred[row], above);
        blur_vector(&column, last_input[row + 1], block->blurred[row + 1], above);
    }
}

INLINE void blur_columns(int radius, const ep_binomial *blur, const ep_row_block *block)
{
    const ptrdiff_t step = blur->channels, samples = blur->samples, last = samples - END - VECTOR;
    const int count = block->count;
    /* All but the first and the last keep the rows' alignment. */
    for (ptrdiff_t x = 0; x < last + VECTOR; x += VECTOR)
        blur_column(block, count,
                    (column){blur, radius, false, EP_MIN(EP_MAX(x, END), last), step});
    blur_column(block, count, (column){blur, radius, true, samples - EP_END_SAMPLES, step});
}

void ep_avx2_blur_binomial(const ep_binomial *blur, const ep_row_block *block)
{
    if (blur->radius == 1)
        blur_columns(1, blur, block);
    else
        blur_columns(2, blur, block);
}
