#include "cpu/neon/vectors.h"

/*
 * Eight pixels. Each weight is split into two bytes, so that the sums stay within 16 bits: those of
 * the low bytes are at most 255 times 256, and only their own high byte bears on the result.
 */
INLINE uint8x8_t weigh_8(uint8x8_t red, uint8x8_t green, uint8x8_t blue)
{
    uint16x8_t low = vmull_u8(red, vdup_n_u8(EP_RED_WEIGHT & 255));
    low = vmlal_u8(low, green, vdup_n_u8(EP_GREEN_WEIGHT & 255));
    low = vmlal_u8(low, blue, vdup_n_u8(EP_BLUE_WEIGHT & 255));
    uint16x8_t high = vmlal_u8(vshrq_n_u16(low, 8), red, vdup_n_u8(EP_RED_WEIGHT >> 8));
    high = vmlal_u8(high, green, vdup_n_u8(EP_GREEN_WEIGHT >> 8));
    high = vmlal_u8(high, blue, vdup_n_u8(EP_BLUE_WEIGHT >> 8));
    return vrshrn_n_u16(high, EP_WEIGHT_BITS - 8);
}

INLINE uint8x16_t weigh_16(uint8x16_t red, uint8x16_t green, uint8x16_t blue)
{
    return vcombine_u8(weigh_8(vget_low_u8(red), vget_low_u8(green), vget_low_u8(blue)),
                       weigh_8(vget_high_u8(red), vget_high_u8(green), vget_high_u8(blue)));
}

INLINE void colour_row(int bytes, int red, const uint8_t *from, uint8_t *to, int width)
{
    EP_ALONG_ROW(x, width, VECTOR, {
        if (bytes == 3) {
            const uint8x16x3_t pixels = vld3q_u8(from + 3 * x);
            vst1q_u8(to + x, weigh_16(pixels.val[red], pixels.val[1], pixels.val[2 - red]));
        } else {
            const uint8x16x4_t pixels = vld4q_u8(from + 4 * x);
            vst1q_u8(to + x, weigh_16(pixels.val[red], pixels.val[1], pixels.val[2 - red]));
        }
    });
}

INLINE void every_other_byte(int offset, const uint8_t *from, uint8_t *to, int width)
{
    EP_ALONG_ROW(x, width, VECTOR, vst1q_u8(to + x, vld2q_u8(from + 2 * x).val[offset]));
}

/* The top bytes of eight samples of 10 bits, which begin at byte `first`. */
INLINE uint8x8_t unpack_tens(uint8x16_t bytes, uint8_t first)
{
    static const uint8_t PAIRS[] = {0, 1, 1, 2, 2, 3, 3, 4, 5, 6, 6, 7, 7, 8, 8, 9};
    static const int16_t SHIFTS[] = {-2, -4, -6, -8, -2, -4, -6, -8};
    const uint8x16_t pairs = vqtbl1q_u8(bytes, vaddq_u8(vld1q_u8(PAIRS), vdupq_n_u8(first)));
    return vmovn_u16(vshlq_u16(vreinterpretq_u16_u8(pairs), vld1q_s16(SHIFTS)));
}

INLINE void packed_tens(const uint8_t *from, uint8_t *to, int width)
{
    const int in_groups = width - width % 4;
    EP_ALONG_ROW(x, in_groups, VECTOR, {
        const uint8_t *at = from + x / 4 * 5;
        vst1q_u8(to + x,
                 vcombine_u8(unpack_tens(vld1q_u8(at), 0), unpack_tens(vld1q_u8(at + 4), 6)));
    });
    ep_rows_portable.to_grey((ep_packing){EP_PACKED_TENS, 0}, from + in_groups / 4 * 5,
                             to + in_groups, width % 4);
}

/* Constant arguments give each format a loop of its own. */
INLINE void with_constant_offset(int bytes, bool is_first, const uint8_t *from, uint8_t *to,
                                 int width)
{
    if (bytes == 2)
        every_other_byte(is_first ? 0 : 1, from, to, width);
    else if (bytes == 3)
        colour_row(3, is_first ? 0 : 2, from, to, width);
    else
        colour_row(4, is_first ? 0 : 2, from, to, width);
}

void ep_neon_to_grey(ep_packing packing, const uint8_t *from, uint8_t *to, int width)
{
    if (packing.bytes == EP_PACKED_TENS)
        packed_tens(from, to, width);
    else if (packing.offset == 0)
        with_constant_offset(packing.bytes, true, from, to, width);
    else
        with_constant_offset(packing.bytes, false, from, to, width);
}
