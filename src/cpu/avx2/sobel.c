#include "cpu/avx2/vectors.h"

/* A float's root of a sum this small never falls on a half, so rounding it is exact. */
INLINE __m256i length_of_pairs(__m256i pairs)
{
    const __m256 squares = _mm256_cvtepi32_ps(_mm256_madd_epi16(pairs, pairs));
    return _mm256_cvtps_epi32(_mm256_sqrt_ps(squares));
}

INLINE __m256i magnitude(ep_edges edges, __m256i gx, __m256i gy)
{
    if (edges == EP_EDGES_L1)
        return _mm256_add_epi16(_mm256_abs_epi16(gx), _mm256_abs_epi16(gy));
    if (edges == EP_EDGES_L2)
        return _mm256_packs_epi32(length_of_pairs(_mm256_unpacklo_epi16(gx, gy)),
                                  length_of_pairs(_mm256_unpackhi_epi16(gx, gy)));
    return _mm256_abs_epi16(edges == EP_EDGES_X ? gx : gy);
}

INLINE wide magnitudes(ep_edges edges, const uint8_t *above, const uint8_t *row,
                       const uint8_t *below)
{
    if (edges == EP_EDGES_NONE)
        return weigh(row, 1, row, 0);
    const gradient g = sobel(above, row, below);
    return (wide){magnitude(edges, g.x.low, g.y.low), magnitude(edges, g.x.high, g.y.high)};
}

INLINE __m256i exceeds(wide m, int level)
{
    return _mm256_packs_epi16(_mm256_cmpgt_epi16(m.low, splat(level)),
                              _mm256_cmpgt_epi16(m.high, splat(level)));
}

INLINE __m256i amplify(__m256i m, int gain, int limit)
{
    const __m256i product = _mm256_add_epi16(_mm256_mullo_epi16(m, splat(gain)), splat(128));
    return _mm256_srli_epi16(_mm256_or_si256(product, _mm256_cmpgt_epi16(m, splat(limit))), 8);
}

INLINE void edges_of_row(ep_edges edges, bool is_limited, const ep_plan *plan,
                         const uint8_t *const rows[3], uint8_t *out, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    const int cutoff = plan->cutoff, gain = plan->gain, limit = plan->gain_limit;
    EP_ALONG_ROW(x, width, VECTOR, {
        prefetch_after(out + x);
        const wide m = magnitudes(edges, above + x, row + x, below + x);
        if (cutoff != EP_NO_THRESHOLD)
            store(out + x, mask_in_range(is_limited, exceeds(m, cutoff)));
        else if (gain != EP_UNIT_GAIN)
            store(out + x, in_range(is_limited, _mm256_packus_epi16(amplify(m.low, gain, limit),
                                                                    amplify(m.high, gain, limit))));
        else
            store(out + x, in_range(is_limited, _mm256_packus_epi16(m.low, m.high)));
    });
}

void ep_avx2_find_edges(const ep_plan *plan, const uint8_t *const rows[3], uint8_t *out, int width)
{
    /* A constant argument gives the default a loop of its own, with no choice left in it. */
    if (plan->is_limited)
        edges_of_row(plan->edges, true, plan, rows, out, width);
    else if (plan->edges == EP_EDGES_L1)
        edges_of_row(EP_EDGES_L1, false, plan, rows, out, width);
    else
        edges_of_row(plan->edges, false, plan, rows, out, width);
}

void ep_avx2_find_gradients(const uint8_t *const rows[3], uint8_t *gx, uint8_t *gy, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    EP_ALONG_ROW(x, width, VECTOR, {
        const size_t at = 2 * (size_t)x;
        prefetch_after(gx + at);
        prefetch_after(gy + at);
        const gradient g = sobel(above + x, row + x, below + x);
        store_in_order(gx + at, g.x);
        store_in_order(gy + at, g.y);
    });
}
