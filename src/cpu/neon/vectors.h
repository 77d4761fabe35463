/* What the NEON row kernels for AArch64 share. A vector holds 16 pixels. */
#ifndef EP_CPU_NEON_VECTORS_H
#define EP_CPU_NEON_VECTORS_H

#include "cpu/rows.h"

#include <arm_neon.h>

enum {
    VECTOR = 16,
    STEP = 2 * VECTOR,
    WIDEST_STEP = 4 * VECTOR,
};

#define INLINE static inline __attribute__((always_inline))

/* 16 values of 16 bits. Differences wrap around, and are read as signed where that matters. */
typedef struct wide {
    uint16x8_t low, high;
} wide;

INLINE wide widen(const uint8_t *from)
{
    const uint8x16_t bytes = vld1q_u8(from);
    return (wide){vmovl_u8(vget_low_u8(bytes)), vmovl_high_u8(bytes)};
}

INLINE wide add_bytes(uint8x16_t a, uint8x16_t b)
{
    return (wide){vaddl_u8(vget_low_u8(a), vget_low_u8(b)), vaddl_high_u8(a, b)};
}

INLINE wide product(uint8x16_t a, uint8x16_t b)
{
    return (wide){vmull_u8(vget_low_u8(a), vget_low_u8(b)), vmull_high_u8(a, b)};
}

INLINE wide add_product(wide sum, uint8x16_t a, uint8x16_t b)
{
    return (wide){vmlal_u8(sum.low, vget_low_u8(a), vget_low_u8(b)), vmlal_high_u8(sum.high, a, b)};
}

INLINE wide add_weighed(wide sum, uint8x16_t bytes, uint8_t weight)
{
    return add_product(sum, bytes, vdupq_n_u8(weight));
}

INLINE wide sum_of(const uint8_t *a, const uint8_t *b)
{
    return add_bytes(vld1q_u8(a), vld1q_u8(b));
}

INLINE wide difference_of(const uint8_t *a, const uint8_t *b)
{
    const uint8x16_t left = vld1q_u8(a), right = vld1q_u8(b);
    return (wide){vsubl_u8(vget_low_u8(left), vget_low_u8(right)), vsubl_high_u8(left, right)};
}

INLINE wide add(wide a, wide b)
{
    return (wide){vaddq_u16(a.low, b.low), vaddq_u16(a.high, b.high)};
}

INLINE wide subtract(wide a, wide b)
{
    return (wide){vsubq_u16(a.low, b.low), vsubq_u16(a.high, b.high)};
}

INLINE wide twice(wide a)
{
    return add(a, a);
}

INLINE wide load(const uint16_t *from)
{
    return (wide){vld1q_u16(from), vld1q_u16(from + 8)};
}

INLINE void store(uint16_t *to, wide value)
{
    vst1q_u16(to, value.low);
    vst1q_u16(to + 8, value.high);
}

INLINE uint16x8_t distance_of_8(uint16x8_t a, uint16x8_t b)
{
    return vreinterpretq_u16_s16(vabdq_s16(vreinterpretq_s16_u16(a), vreinterpretq_s16_u16(b)));
}

INLINE uint8x16_t scale_to_limited(uint16x8_t pixels)
{
    return vreinterpretq_u8_s16(vqrdmulhq_n_s16(vreinterpretq_s16_u16(pixels), EP_LIMITED_SCALE));
}

INLINE uint8x16_t in_range(bool is_limited, uint8x16_t pixels)
{
    if (!is_limited)
        return pixels;
    return vaddq_u8(vuzp1q_u8(scale_to_limited(vmovl_u8(vget_low_u8(pixels))),
                              scale_to_limited(vmovl_high_u8(pixels))),
                    vdupq_n_u8(EP_LIMITED_BLACK));
}

/* The same for pixels that are all 0 or 255. */
INLINE uint8x16_t mask_in_range(bool is_limited, uint8x16_t mask)
{
    return is_limited ? vbslq_u8(mask, vdupq_n_u8(EP_LIMITED_WHITE), vdupq_n_u8(EP_LIMITED_BLACK))
                      : mask;
}

typedef struct gradient {
    wide x, y;
} gradient;

/* With `as_sizes`, |gx| and |gy|. Those cost no more, since |a - b| is one instruction. */
INLINE gradient sobel(const uint8_t *above, const uint8_t *row, const uint8_t *below, bool as_sizes)
{
    /* gx and gy share the two diagonals. */
    const wide falling = difference_of(below + 1, above - 1);
    const wide rising = difference_of(above + 1, below - 1);
    const wide x = add(falling, rising), less_x = twice(difference_of(row - 1, row + 1));
    const wide y = subtract(falling, rising), less_y = twice(difference_of(above, below));
    if (!as_sizes)
        return (gradient){subtract(x, less_x), subtract(y, less_y)};
    return (gradient){{distance_of_8(x.low, less_x.low), distance_of_8(x.high, less_x.high)},
                      {distance_of_8(y.low, less_y.low), distance_of_8(y.high, less_y.high)}};
}

void ep_neon_to_grey(ep_packing packing, const uint8_t *from, uint8_t *to, int width);
void ep_neon_blur_down(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums,
                       int samples);
void ep_neon_blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                         int channels);
void ep_neon_find_edges(const ep_plan *plan, const uint8_t *const rows[3], uint8_t *out, int width);
void ep_neon_find_gradients(const uint8_t *const rows[3], uint8_t *gx, uint8_t *gy, int width);
void ep_neon_measure(const ep_plan *plan, const uint8_t *const rows[3], void *magnitudes,
                     int width);
void ep_neon_thin(const ep_plan *plan, const ep_thinning *row, int width);
void ep_neon_expand(const ep_plan *plan, const uint64_t *bits, uint8_t *out, int width);
void ep_neon_paint(const ep_brush *brush, ep_stroke stroke, size_t words);
ep_sums ep_neon_sum_laplacian(const uint8_t *const rows[3], int width);
void ep_neon_blur_binomial(const ep_binomial *blur, const ep_row_block *block);
void ep_neon_blur_block(const ep_row_block *block, int width);
void ep_neon_find_edges_in_bytes(const ep_plan *plan, const uint8_t *const rows[4],
                                 uint8_t *const out[2], int width);

#endif
