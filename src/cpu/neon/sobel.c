#include "cpu/neon/hypotenuse.h"
#include "cpu/neon/vectors.h"

/* A float's root of a sum this small never falls on a half, so rounding it is exact. */
INLINE uint16x8_t rounded_roots(uint32x4_t squares)
{
    return vreinterpretq_u16_u32(vcvtnq_u32_f32(vsqrtq_f32(vcvtq_f32_u32(squares))));
}

INLINE uint16x8_t length(uint16x8_t x, uint16x8_t y)
{
    const uint16x4_t low_x = vget_low_u16(x), low_y = vget_low_u16(y);
    return vuzp1q_u16(rounded_roots(vmlal_u16(vmull_u16(low_x, low_x), low_y, low_y)),
                      rounded_roots(vmlal_high_u16(vmull_high_u16(x, x), y, y)));
}

INLINE uint16x8_t magnitude(ep_edges edges, uint16x8_t x, uint16x8_t y)
{
    if (edges == EP_EDGES_L1)
        return vaddq_u16(x, y);
    if (edges == EP_EDGES_L2)
        return length(x, y);
    return edges == EP_EDGES_X ? x : y;
}

INLINE wide magnitudes(ep_edges edges, const uint8_t *above, const uint8_t *row,
                       const uint8_t *below)
{
    if (edges == EP_EDGES_NONE)
        return widen(row);
    const gradient g = sobel(above, row, below, true);
    return (wide){magnitude(edges, g.x.low, g.y.low), magnitude(edges, g.x.high, g.y.high)};
}

INLINE uint8x16_t saturated(wide values)
{
    return vqmovn_high_u16(vqmovn_u16(values.low), values.high);
}

INLINE uint8x16_t saturated_distance(wide a, wide b)
{
    return saturated((wide){distance_of_8(a.low, b.low), distance_of_8(a.high, b.high)});
}

/* Half of |gx + gy| and half of |gx - gy| come sooner than gx and gy, and sort them as well. */
INLINE uint8x16_t saturated_lengths(const uint8_t *above, const uint8_t *row, const uint8_t *below)
{
    const wide x = difference_of(row + 1, row - 1), y = difference_of(below, above);
    const uint8x16_t p = saturated_distance(add(x, y), difference_of(above - 1, below + 1)),
                     q = saturated_distance(subtract(x, y), difference_of(below - 1, above + 1));
    return hypotenuse(vqaddq_u8(p, q), vabdq_u8(p, q));
}

INLINE uint8x8_t exceeds(uint16x8_t m, int level)
{
    return vmovn_u16(vcgtq_u16(m, vdupq_n_u16((uint16_t)level)));
}

INLINE uint8x8_t amplify(uint16x8_t m, int gain, int limit)
{
    return vorr_u8(vrshrn_n_u16(vmulq_n_u16(m, (uint16_t)gain), 8), exceeds(m, limit));
}

/* What the loop needs of the plan, where no store can be thought to change it. */
typedef struct recipe {
    ep_edges edges;
    ep_levels levels;
    bool is_limited;
    int cutoff, gain, limit;
} recipe;

INLINE uint8x16_t edges_of_16(recipe how, const uint8_t *above, const uint8_t *row,
                              const uint8_t *below)
{
    if (how.edges == EP_EDGES_L2 && how.levels == EP_LEVELS_PLAIN)
        return in_range(how.is_limited, saturated_lengths(above, row, below));
    const wide m = magnitudes(how.edges, above, row, below);
    if (how.levels == EP_LEVELS_THRESHOLD)
        return mask_in_range(how.is_limited,
                             vcombine_u8(exceeds(m.low, how.cutoff), exceeds(m.high, how.cutoff)));
    if (how.levels == EP_LEVELS_GAIN)
        return in_range(how.is_limited, vcombine_u8(amplify(m.low, how.gain, how.limit),
                                                    amplify(m.high, how.gain, how.limit)));
    return in_range(how.is_limited, saturated(m));
}

/* Two vectors a step, so that a little core has one to work on while it waits for the other. */
INLINE void edges_of_row(ep_edges edges, ep_levels levels, bool is_limited, const ep_plan *plan,
                         const uint8_t *const rows[3], uint8_t *out, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    const recipe how = {edges, levels, is_limited, plan->cutoff, plan->gain, plan->gain_limit};
    EP_ALONG_ROW(x, width, STEP, {
        const ptrdiff_t next = x + VECTOR;
        const uint8x16_t first = edges_of_16(how, above + x, row + x, below + x),
                         second = edges_of_16(how, above + next, row + next, below + next);
        vst1q_u8(out + x, first);
        vst1q_u8(out + next, second);
    });
}

/* Constant arguments give each common filter a loop of its own, with no choice left in it. */
INLINE void with_constant_levels(ep_edges edges, bool is_limited, const ep_plan *plan,
                                 const uint8_t *const rows[3], uint8_t *out, int width)
{
    if (plan->levels == EP_LEVELS_PLAIN)
        edges_of_row(edges, EP_LEVELS_PLAIN, is_limited, plan, rows, out, width);
    else if (plan->levels == EP_LEVELS_GAIN)
        edges_of_row(edges, EP_LEVELS_GAIN, is_limited, plan, rows, out, width);
    else
        edges_of_row(edges, EP_LEVELS_THRESHOLD, is_limited, plan, rows, out, width);
}

INLINE void with_constant_edges(bool is_limited, const ep_plan *plan, const uint8_t *const rows[3],
                                uint8_t *out, int width)
{
    if (plan->edges == EP_EDGES_L1)
        with_constant_levels(EP_EDGES_L1, is_limited, plan, rows, out, width);
    else if (plan->edges == EP_EDGES_L2)
        with_constant_levels(EP_EDGES_L2, is_limited, plan, rows, out, width);
    else
        edges_of_row(plan->edges, plan->levels, is_limited, plan, rows, out, width);
}

void ep_neon_find_edges(const ep_plan *plan, const uint8_t *const rows[3], uint8_t *out, int width)
{
    if (plan->is_limited)
        with_constant_edges(true, plan, rows, out, width);
    else
        with_constant_edges(false, plan, rows, out, width);
}

INLINE void store_unaligned(uint8_t *to, wide value)
{
    vst1q_u8(to, vreinterpretq_u8_u16(value.low));
    vst1q_u8(to + 16, vreinterpretq_u8_u16(value.high));
}

void ep_neon_find_gradients(const uint8_t *const rows[3], uint8_t *gx, uint8_t *gy, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    EP_ALONG_ROW(x, width, VECTOR, {
        const gradient g = sobel(above + x, row + x, below + x, false);
        store_unaligned(gx + 2 * (size_t)x, g.x);
        store_unaligned(gy + 2 * (size_t)x, g.y);
    });
}
