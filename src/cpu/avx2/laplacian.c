#include "cpu/avx2/vectors.h"

_Static_assert((uint64_t)EP_MAX_SIDE / 8 * EP_MAX_LAPLACIAN * EP_MAX_LAPLACIAN <= UINT32_MAX,
               "a row's squares overflow their eight lanes");

ep_sums ep_avx2_sum_laplacian(const uint8_t *const rows[3], int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    __m256i values = _mm256_setzero_si256(), squares = values;
    int x = 0;
    for (; x + VECTOR <= width; x += VECTOR) {
        const wide around =
            add(weigh(above + x, 1, below + x, 1), weigh(row + x - 1, 1, row + x + 1, 1));
        const wide l = add(around, weigh(row + x, -2, row + x, -2));
        values =
            _mm256_add_epi32(values, _mm256_madd_epi16(_mm256_add_epi16(l.low, l.high), splat(1)));
        squares = _mm256_add_epi32(squares, _mm256_add_epi32(_mm256_madd_epi16(l.low, l.low),
                                                             _mm256_madd_epi16(l.high, l.high)));
    }
    int32_t lane_values[8];
    uint32_t lane_squares[8];
    store(lane_values, values);
    store(lane_squares, squares);
    ep_sums sums = ep_sum_laplacian_from(rows, x, width);
    for (int i = 0; i < 8; i++) {
        sums.values += lane_values[i];
        sums.squares += lane_squares[i];
    }
    return sums;
}
