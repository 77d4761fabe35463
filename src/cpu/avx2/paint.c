#include "cpu/avx2/vectors.h"

/* With a constant `bytes`, a short brush stays in registers. */
INLINE void paint_words(size_t bytes, const ep_brush *restrict brush, ep_stroke stroke,
                        size_t words)
{
    const bool is_in_place = stroke.from == stroke.to;
    for (size_t i = 0; i < words; i++) {
        const uint64_t edges = stroke.upper[i] | stroke.lower[i];
        if (is_in_place && !edges)
            continue;
        const __m256i word = _mm256_set1_epi64x((int64_t)edges);
        for (size_t k = 0, at = i * bytes; k < bytes; k += VECTOR, at += VECTOR) {
            prefetch_after(stroke.from + at);
            prefetch_after(stroke.to + at);
            const __m256i own = _mm256_and_si256(
                _mm256_shuffle_epi8(word, load(brush->byte_of_word + k)), load(brush->bits + k));
            const __m256i is_kept = _mm256_cmpeq_epi8(own, _mm256_setzero_si256());
            store(stroke.to + at,
                  _mm256_blendv_epi8(load(brush->paint + k), load(stroke.from + at), is_kept));
        }
    }
}

void ep_avx2_paint(const ep_brush *brush, ep_stroke stroke, size_t words)
{
    if (brush->bytes == 64)
        paint_words(64, brush, stroke, words);
    else
        paint_words(brush->bytes, brush, stroke, words);
}
