#include "cpu/avx2/vectors.h"

/* Picks a byte, and the one `apart` from it, of four pixels in each half, as pairs of 16 bits. */
INLINE __m256i pairs_from(int bytes, int first, int apart)
{
    /* Where pixels have 3 bytes, the upper half is loaded early, so as to end with its last. */
    const int early = 16 - 4 * bytes;
    const __m256i starts = _mm256_setr_epi32(0, bytes, 2 * bytes, 3 * bytes, early, early + bytes,
                                             early + 2 * bytes, early + 3 * bytes);
    const __m256i picks = _mm256_mullo_epi32(_mm256_add_epi32(starts, _mm256_set1_epi32(first)),
                                             _mm256_set1_epi32(0x10001));
    return _mm256_add_epi32(picks, _mm256_set1_epi32((int)0x80008000 + (apart << 16)));
}

/* Eight pixels, to 32 bits each. */
INLINE __m256i weigh_8(int bytes, const uint8_t *from, __m256i outer_weights)
{
    const __m256i pixels = load_halves(from, from + 8 * bytes - 16);
    const __m256i outer = _mm256_shuffle_epi8(pixels, pairs_from(bytes, 0, 2)),
                  green = _mm256_shuffle_epi8(pixels, pairs_from(bytes, 1, 0));
    const __m256i sums =
        _mm256_add_epi32(_mm256_madd_epi16(outer, outer_weights),
                         _mm256_madd_epi16(green, _mm256_set1_epi32(EP_GREEN_WEIGHT)));
    return _mm256_srli_epi32(sums, EP_WEIGHT_BITS - 1);
}

/* Sixteen, rounded to 16 bits each. */
INLINE __m256i weigh_16(int bytes, const uint8_t *from, __m256i outer_weights)
{
    const __m256i doubled = _mm256_packus_epi32(weigh_8(bytes, from, outer_weights),
                                                weigh_8(bytes, from + 8 * bytes, outer_weights));
    return _mm256_avg_epu16(doubled, _mm256_setzero_si256());
}

/* Packing leaves groups of four pixels in the order 0 2 4 6 1 3 5 7. */
INLINE void colour_row(int bytes, bool is_red_first, const uint8_t *from, uint8_t *to, int width)
{
    const __m256i weights = _mm256_set1_epi32(is_red_first ? EP_BLUE_WEIGHT << 16 | EP_RED_WEIGHT
                                                           : EP_RED_WEIGHT << 16 | EP_BLUE_WEIGHT);
    const __m256i order = _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7);
    EP_ALONG_ROW(x, width, VECTOR, {
        const __m256i grey = _mm256_packus_epi16(weigh_16(bytes, from + x * bytes, weights),
                                                 weigh_16(bytes, from + (x + 16) * bytes, weights));
        store(to + x, _mm256_permutevar8x32_epi32(grey, order));
    });
}

/* Thirty-two pixels from the high bytes of two vectors, whose halves hold 0 2 and 1 3 of them. */
INLINE __m256i high_bytes(__m256i first, __m256i second)
{
    return _mm256_packus_epi16(_mm256_srli_epi16(first, 8), _mm256_srli_epi16(second, 8));
}

INLINE void every_other_byte(int offset, const uint8_t *from, uint8_t *to, int width)
{
    const __m128i up = _mm_cvtsi32_si128(offset ? 0 : 8);
    EP_ALONG_ROW(x, width, VECTOR, {
        const uint8_t *at = from + 2 * x;
        store(to + x, high_bytes(_mm256_sll_epi16(load_halves(at, at + 32), up),
                                 _mm256_sll_epi16(load_halves(at + 16, at + 48), up)));
    });
}

/* Eight samples of 10 bits in each half, moved to the top of 16. The upper half is loaded early. */
INLINE __m256i unpack_tens(const uint8_t *from)
{
    const __m256i picks =
        _mm256_setr_epi8(0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 6, 7, 7, 8, 8, 9, /* and 6 bytes on: */
                         6, 7, 7, 8, 8, 9, 9, 10, 11, 12, 12, 13, 13, 14, 14, 15);
    const __m256i pairs = _mm256_shuffle_epi8(load_halves(from, from + 20 - 6), picks);
    return _mm256_mullo_epi16(pairs, _mm256_set1_epi64x(0x0001000400100040));
}

INLINE void packed_tens(const uint8_t *from, uint8_t *to, int width)
{
    const int in_groups = width - width % 4;
    EP_ALONG_ROW(x, in_groups, VECTOR, {
        const uint8_t *at = from + x / 4 * 5;
        store(to + x, high_bytes(unpack_tens(at), unpack_tens(at + 10)));
    });
    ep_rows_portable.to_grey((ep_packing){EP_PACKED_TENS, 0}, from + in_groups / 4 * 5,
                             to + in_groups, width % 4);
}

void ep_avx2_to_grey(ep_packing packing, const uint8_t *from, uint8_t *to, int width)
{
    if (packing.bytes == 2)
        every_other_byte(packing.offset, from, to, width);
    else if (packing.bytes == 3)
        colour_row(3, packing.offset == 0, from, to, width);
    else if (packing.bytes == 4)
        colour_row(4, packing.offset == 0, from, to, width);
    else
        packed_tens(from, to, width);
}
