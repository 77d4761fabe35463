/* A row of a tile, with three valid pixels on each side of it. */

/*
 * Each span's words from four pixels to its left, its own, and those from four to its right. With
 * one word to a span, the two overlap and four words are all there is.
 */
#define SECOND (WORDS == 1 ? 1 : 3)
#define NEIGHBOURHOOD (SECOND + 3)

INLINE int offset_of_words(int i)
{
    return i < SECOND ? 4 * i - 4 : SPAN + 4 * (i - SECOND) - 4;
}

#if WORDS == 1
#define PREPEND(word, words) (word)
#define DROP_FIRST(words) (words)
#else
#define PREPEND(word, words) (uint8)(word, (words).s0123, (words).s456)
#define DROP_FIRST(words) (words).s12345677
#endif

/* Three pixels outside the frame, from x on. */
INLINE uint fold_pixels(global const uchar *plane, uint line, int x, int width, bool replicates)
{
    return plane[line + fold_by(replicates, x, width)] |
           plane[line + fold_by(replicates, x + 1, width)] << 8 |
           plane[line + fold_by(replicates, x + 2, width)] << 16;
}

/* Keeps the first `inside` pixels of these words, and continues them with `outside`. */
INLINE lanes splice(lanes words, int inside, uint outside)
{
    const signed_lanes kept =
        clamp(inside - 4 * WORD_NUMBERS, (signed_lanes)(-3), (signed_lanes)(4));
    const lanes shift = 8 * abs(kept);
    const lanes straddling = (words & (((lanes)(1) << shift) - 1)) | (lanes)(outside) << shift;
    return kept == 4 ? words : kept > 0 ? straddling : (lanes)(outside) >> shift;
}

/* The loads are kept within the row's tiles, and then mended. */
INLINE void load_near_side(global const uchar *plane, uint line, int x, int width, bool replicates,
                           lanes words[NEIGHBOURHOOD])
{
    const int last = NEIGHBOURHOOD - 1;
    const bool ends_row = x + TILE >= width;
    words[0] = load_lanes(plane, line + max(x - 4, 0));
    UNROLL(i, last - 1, words[i + 1] = load_lanes(plane, line + x + offset_of_words(i + 1)));
    words[last] = load_lanes(plane, line + x + SPAN + (ends_row ? 0 : 4));
    if (x == 0)
        words[0] = PREPEND(fold_pixels(plane, line, -3, width, replicates) << 8, words[0]);
    if (x + TILE + 3 > width) {
        const uint outside = fold_pixels(plane, line, width, width, replicates);
        words[last] = ends_row ? DROP_FIRST(words[last]) : words[last];
        UNROLL(i, NEIGHBOURHOOD, {
            if (WORDS > 1 || i > 0)
                words[i] = splice(words[i], width - x - offset_of_words(i), outside);
        });
    }
}

INLINE void load_interior(global const uchar *plane, uint tile, lanes words[NEIGHBOURHOOD])
{
#if WORDS == 1
    /* The first three words or the last three share one aligned 128-bit load. */
    const bool is_odd = tile & TILE;
    const uint4 block = *(global const uint4 *)(plane + (tile & ~15u));
    const uint other = load_lanes(plane, tile + (is_odd ? TILE : -4));
    const uint4 all = is_odd ? (uint4)(block.yzw, other) : (uint4)(other, block.xyz);
    words[0] = all.x, words[1] = all.y, words[2] = all.z, words[3] = all.w;
#else
    UNROLL(i, NEIGHBOURHOOD, words[i] = load_lanes(plane, tile + offset_of_words(i)));
#endif
}

INLINE void load_neighbourhood(global const uchar *plane, uint line, int x, int width,
                               bool replicates, lanes words[NEIGHBOURHOOD])
{
    /* Both sides in one test. */
    if (min(x - 4, width - (x + TILE + 4)) < 0)
        load_near_side(plane, line, x, width, replicates, words);
    else
        load_interior(plane, line + x, words);
}

/* Column k of the tile, from -4 to 7. */
INLINE lanes column_at(const lanes words[NEIGHBOURHOOD], int k)
{
    const int i = (k + 4) / 4;
    return column(words[i], words[SECOND + i], (k + 4) % 4);
}
