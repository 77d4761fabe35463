#include "cpu/neon/vectors.h"

_Static_assert((uint64_t)EP_MAX_SIDE / 16 * EP_MAX_LAPLACIAN * EP_MAX_LAPLACIAN <= INT32_MAX,
               "a row's squares overflow their sixteen lanes");

INLINE void add_squares(int32x4_t squares[2], int16x8_t values)
{
    squares[0] = vmlal_s16(squares[0], vget_low_s16(values), vget_low_s16(values));
    squares[1] = vmlal_high_s16(squares[1], values, values);
}

ep_sums ep_neon_sum_laplacian(const uint8_t *const rows[3], int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    const uint8x16_t four = vdupq_n_u8(4);
    int32x4_t values = vdupq_n_s32(0), squares[4] = {values, values, values, values};
    ptrdiff_t x = 0;
    for (; x + VECTOR <= width; x += VECTOR) {
        const wide around = add(sum_of(above + x, below + x), sum_of(row + x - 1, row + x + 1));
        const uint8x16_t centre = vld1q_u8(row + x);
        const int16x8_t low =
            vreinterpretq_s16_u16(vmlsl_u8(around.low, vget_low_u8(centre), vget_low_u8(four)));
        const int16x8_t high = vreinterpretq_s16_u16(vmlsl_high_u8(around.high, centre, four));
        values = vpadalq_s16(values, vaddq_s16(low, high));
        add_squares(squares, low);
        add_squares(squares + 2, high);
    }
    ep_sums sums = ep_sum_laplacian_from(rows, (int)x, width);
    sums.values += vaddvq_s32(values);
    for (int i = 0; i < 4; i++)
        sums.squares += (uint64_t)vaddlvq_s32(squares[i]);
    return sums;
}
