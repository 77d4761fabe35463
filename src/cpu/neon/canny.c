/* L1 magnitudes take 16 bits and squared ones 32. Each test on them gives a byte for each pixel. */
#include "cpu/neon/vectors.h"

static const uint8_t BIT_OF_PIXEL[VECTOR] = {1, 2, 4, 8, 16, 32, 64, 128,
                                             1, 2, 4, 8, 16, 32, 64, 128};

INLINE void store_squares(uint32_t *to, uint16x8_t x, uint16x8_t y)
{
    const uint16x4_t low_x = vget_low_u16(x), low_y = vget_low_u16(y);
    vst1q_u32(to, vmlal_u16(vmull_u16(low_x, low_x), low_y, low_y));
    vst1q_u32(to + 4, vmlal_high_u16(vmull_high_u16(x, x), y, y));
}

INLINE void measure_row(bool is_squared, const uint8_t *const rows[3], void *magnitudes, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    for (ptrdiff_t x = 0; x < width; x += VECTOR) {
        const gradient g = sobel(above + x, row + x, below + x, true);
        if (is_squared) {
            store_squares((uint32_t *)magnitudes + x, g.x.low, g.y.low);
            store_squares((uint32_t *)magnitudes + x + 8, g.x.high, g.y.high);
        } else {
            store((uint16_t *)magnitudes + x, add(g.x, g.y));
        }
    }
    ep_clear_sides(magnitudes, is_squared ? 4 : 2, width);
}

void ep_neon_measure(const ep_plan *plan, const uint8_t *const rows[3], void *magnitudes, int width)
{
    if (plan->edges == EP_EDGES_L2)
        measure_row(true, rows, magnitudes, width);
    else
        measure_row(false, rows, magnitudes, width);
}

INLINE uint8x16_t narrow_masks(uint16x8_t low, uint16x8_t high)
{
    return vuzp1q_u8(vreinterpretq_u8_u16(low), vreinterpretq_u8_u16(high));
}

/* Eight magnitudes from x on, against a level. */
INLINE uint16x8_t above_level(bool is_squared, const void *row, int x, int level)
{
    if (!is_squared)
        return vcgtq_s16(vld1q_s16((const int16_t *)row + x), vdupq_n_s16((int16_t)level));
    const int32_t *m = (const int32_t *)row + x;
    return vuzp1q_u16(vreinterpretq_u16_u32(vcgtq_s32(vld1q_s32(m), vdupq_n_s32(level))),
                      vreinterpretq_u16_u32(vcgtq_s32(vld1q_s32(m + 4), vdupq_n_s32(level))));
}

INLINE uint8x16_t find_above(bool is_squared, const ep_thinning *row, int x, int level)
{
    return narrow_masks(above_level(is_squared, row->magnitudes[1], x, level),
                        above_level(is_squared, row->magnitudes[1], x + 8, level));
}

/* Where m is above `first`, and above `second` or, with `tie`, equal to it. */
INLINE uint16x8_t peaks_of_16_bits(const int16_t *m, const int16_t *first, const int16_t *second,
                                   bool tie)
{
    const int16x8_t beaten = vsubq_s16(vld1q_s16(second), vdupq_n_s16(tie));
    return vcgtq_s16(vld1q_s16(m), vmaxq_s16(vld1q_s16(first), beaten));
}

INLINE uint16x8_t peaks_of_32_bits(const int32_t *m, const int32_t *first, const int32_t *second,
                                   bool tie)
{
    const int32x4_t beaten = vsubq_s32(vld1q_s32(second), vdupq_n_s32(tie));
    return vreinterpretq_u16_u32(vcgtq_s32(vld1q_s32(m), vmaxq_s32(vld1q_s32(first), beaten)));
}

/* Where eight pixels are above their neighbours at (-dx, -dy) and (dx, dy). */
INLINE uint16x8_t peaks_along(bool is_squared, const ep_thinning *row, int x, int dx, int dy)
{
    const void *here = row->magnitudes[1], *before = row->magnitudes[1 - dy],
               *after = row->magnitudes[1 + dy];
    const bool tie = dx == 0 || dy == 0;
    if (!is_squared)
        return peaks_of_16_bits((const int16_t *)here + x, (const int16_t *)before + x - dx,
                                (const int16_t *)after + x + dx, tie);
    const int32_t *m = (const int32_t *)here + x, *first = (const int32_t *)before + x - dx,
                  *second = (const int32_t *)after + x + dx;
    return vuzp1q_u16(peaks_of_32_bits(m, first, second, tie),
                      peaks_of_32_bits(m + 4, first + 4, second + 4, tie));
}

INLINE uint16x8_t peaks_of_8(bool is_squared, const ep_thinning *row, int x, uint16x8_t gx,
                             uint16x8_t gy)
{
    const int16x8_t size_x = vabsq_s16(vreinterpretq_s16_u16(gx));
    const int16x8_t size_y = vabsq_s16(vreinterpretq_s16_u16(gy));
    const int16x8_t t = vqdmulhq_n_s16(size_x, EP_TAN_22_5);
    const uint16x8_t is_rising = vcltzq_s16(vreinterpretq_s16_u16(veorq_u16(gx, gy)));
    const uint16x8_t is_vertical = vcgtq_s16(size_y, vaddq_s16(t, vaddq_s16(size_x, size_x)));
    const uint16x8_t diagonal = vbslq_u16(is_rising, peaks_along(is_squared, row, x, -1, 1),
                                          peaks_along(is_squared, row, x, 1, 1));
    const uint16x8_t steep =
        vbslq_u16(is_vertical, peaks_along(is_squared, row, x, 0, 1), diagonal);
    return vbslq_u16(vcgtq_s16(size_y, t), steep, peaks_along(is_squared, row, x, 1, 0));
}

INLINE uint8x16_t find_peaks(bool is_squared, const ep_thinning *row, int x)
{
    const gradient g = sobel(row->blurred[0] + x, row->blurred[1] + x, row->blurred[2] + x, false);
    return narrow_masks(peaks_of_8(is_squared, row, x, g.x.low, g.y.low),
                        peaks_of_8(is_squared, row, x + 8, g.x.high, g.y.high));
}

/* Adding neighbouring bytes three times over gathers each mask's 16 bits. */
INLINE void store_marks(const ep_thinning *row, int x, uint8x16_t peaks, uint8x16_t is_strong)
{
    const uint8x16_t bits = vandq_u8(peaks, vld1q_u8(BIT_OF_PIXEL));
    uint8x16_t sums = vpaddq_u8(vbicq_u8(bits, is_strong), vandq_u8(bits, is_strong));
    sums = vpaddq_u8(sums, sums);
    const uint16x8_t both = vreinterpretq_u16_u8(vpaddq_u8(sums, sums));
    const uint16_t weak = vgetq_lane_u16(both, 0), strong = vgetq_lane_u16(both, 1);
    memcpy((uint8_t *)row->weak + x / 8, &weak, sizeof weak);
    memcpy((uint8_t *)row->strong + x / 8, &strong, sizeof strong);
}

/* The row is taken by value, so that no store can be thought to change its pointers. */
INLINE void thin_row(bool is_squared, int low, int high, const ep_thinning row, int width)
{
    const size_t bytes = ep_divide_up((size_t)width, 64) * sizeof *row.weak;
    memset(row.weak, 0, bytes);
    memset(row.strong, 0, bytes);
    for (int x = 0; x < width; x += VECTOR) {
        /* In a photograph, most vectors have nothing above the low threshold. */
        const uint8x16_t above_low = find_above(is_squared, &row, x, low);
        if (vmaxvq_u32(vreinterpretq_u32_u8(above_low)))
            store_marks(&row, x, vandq_u8(above_low, find_peaks(is_squared, &row, x)),
                        find_above(is_squared, &row, x, high));
    }
}

void ep_neon_thin(const ep_plan *plan, const ep_thinning *row, int width)
{
    if (plan->edges == EP_EDGES_L2)
        thin_row(true, plan->low, plan->high, *row, width);
    else
        thin_row(false, plan->low, plan->high, *row, width);
}

INLINE void expand_row(bool is_limited, const uint64_t *bits, uint8_t *out, int width)
{
    const uint8x16_t byte_of_pixel = vcombine_u8(vdup_n_u8(0), vdup_n_u8(1));
    EP_ALONG_ROW(x, width, VECTOR, {
        const uint8x16_t word = vreinterpretq_u8_u32(vdupq_n_u32(ep_bits_from(bits, x)));
        const uint8x16_t is_set = vtstq_u8(vqtbl1q_u8(word, byte_of_pixel), vld1q_u8(BIT_OF_PIXEL));
        vst1q_u8(out + x, mask_in_range(is_limited, is_set));
    });
}

void ep_neon_expand(const ep_plan *plan, const uint64_t *bits, uint8_t *out, int width)
{
    if (plan->is_limited)
        expand_row(true, bits, out, width);
    else
        expand_row(false, bits, out, width);
}
