#include "cpu/neon/vectors.h"

/* With a constant `bytes`, a short brush stays in registers. */
INLINE void paint_words(size_t bytes, const ep_brush *restrict brush, ep_stroke stroke,
                        size_t words)
{
    const bool is_in_place = stroke.from == stroke.to;
    for (size_t i = 0; i < words; i++) {
        const uint64_t edges = stroke.upper[i] | stroke.lower[i];
        if (is_in_place && !edges)
            continue;
        const uint8x16_t word = vreinterpretq_u8_u64(vdupq_n_u64(edges));
        for (size_t k = 0, at = i * bytes; k < bytes; k += VECTOR, at += VECTOR) {
            const uint8x16_t is_painted = vtstq_u8(
                vqtbl1q_u8(word, vld1q_u8(brush->byte_of_word + k)), vld1q_u8(brush->bits + k));
            vst1q_u8(stroke.to + at,
                     vbslq_u8(is_painted, vld1q_u8(brush->paint + k), vld1q_u8(stroke.from + at)));
        }
    }
}

void ep_neon_paint(const ep_brush *brush, ep_stroke stroke, size_t words)
{
    if (brush->bytes == 64)
        paint_words(64, brush, stroke, words);
    else
        paint_words(brush->bytes, brush, stroke, words);
}
