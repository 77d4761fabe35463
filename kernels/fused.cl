/*
 * The whole filter in one pass, for blurs up to 5 wide: a frame is read once and written once.
 * What the next rows need stays in registers, and a wider blur would overflow Mali's 64.
 */
#if !TWO_PASS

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
INLINE uint fold_pixels(global const uchar *plane, uint line, int x, int width)
{
    return plane[line + fold(x, width)] | plane[line + fold(x + 1, width)] << 8 |
           plane[line + fold(x + 2, width)] << 16;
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

/* Every tile makes the same loads, kept within the row. Those at the sides then mend them. */
INLINE void load_neighbourhood(global const uchar *plane, uint line, int x, int width, int stride,
                               lanes words[NEIGHBOURHOOD])
{
    const int last = NEIGHBOURHOOD - 1;
    const bool ends_row = x + TILE == stride;
    words[0] = load_lanes(plane, line + max(x - 4, 0));
    UNROLL(i, last - 1, words[i + 1] = load_words(plane, line + x, offset_of_words(i + 1)));
    words[last] = load_lanes(plane, line + x + SPAN + (ends_row ? 0 : 4));
    if (x == 0)
        words[0] = PREPEND(fold_pixels(plane, line, -3, width) << 8, words[0]);
    if (x + TILE + 3 > width) {
        const uint outside = fold_pixels(plane, line, width, width);
        words[last] = ends_row ? DROP_FIRST(words[last]) : words[last];
        UNROLL(i, NEIGHBOURHOOD, {
            if (WORDS > 1 || i > 0)
                words[i] = splice(words[i], width - x - offset_of_words(i), outside);
        });
    }
}

/* Column k of the tile, from -4 to 7. */
INLINE lanes column_at(const lanes words[NEIGHBOURHOOD], int k)
{
    const int i = (k + 4) / 4;
    return column(words[i], words[SECOND + i], (k + 4) % 4);
}

INLINE lanes blur_across(const lanes words[NEIGHBOURHOOD], int k)
{
    lanes sum = column_at(words, k) * (uint)taps[RADIUS];
    UNROLL(tap, RADIUS, {
        const int distance = RADIUS - tap;
        sum += (column_at(words, k - distance) + column_at(words, k + distance)) * (uint)taps[tap];
    });
    return sum;
}

/* What one column remembers of the rows above. */
typedef lanes history[2 * RADIUS + 1];

#if TAP_BITS <= 4
/* Small taps, such as 1 4 6 4 1, keep both directions within 16 bits: carry partial sums. */
INLINE lanes blur_down(history partial, lanes sums)
{
    UNROLL(k, 2 * RADIUS, partial[k] = partial[k + 1] + sums * (uint)taps[k]);
    partial[2 * RADIUS] = sums * (uint)taps[2 * RADIUS] + BOTH((1 << 2 * TAP_BITS) / 2);
    return (partial[0] >> 2 * TAP_BITS) & LOW_BYTES;
}
#else
INLINE lanes blur_down(history rows, lanes sums)
{
    lanes high = 0, low = 0;
    UNROLL(k, 2 * RADIUS, rows[k] = rows[k + 1]);
    rows[2 * RADIUS] = sums;
    UNROLL(k, 2 * RADIUS + 1, {
        high += (rows[k] >> 8 & LOW_BYTES) * (uint)taps[k];
        low += (rows[k] & LOW_BYTES) * (uint)taps[k];
    });
    return round_split_sum(high, low);
}
#endif

kernel void filter(global const uchar *input, global uchar *output, int width, int height,
                   int stride, int first_row, int end_row, int rows_per_item, uint limit, uint gain)
{
    const int x = get_global_id(0) * TILE;
    const int top = first_row + get_global_id(1) * rows_per_item;
    const int bottom = min(top + rows_per_item, end_row);
    if (x >= width || top >= bottom)
        return;

    history past[COLUMNS];
    recent_sums recent;
    UNROLL(i, COLUMNS, UNROLL(k, 2 * RADIUS + 1, past[i][k] = 0));
    clear_sums(recent);
    /* The steps before `top` only fill the history and sobel's rows. */
    for (int y = top - 2 * RADIUS - 2; y < bottom; y++) {
        lanes words[NEIGHBOURHOOD], blurred[COLUMNS];
        load_neighbourhood(input, fold(y + 1 + RADIUS, height) * stride, x, width, stride, words);
        UNROLL(i, COLUMNS, blurred[i] = blur_down(past[i], blur_across(words, i - 1)));
        slide_edges(recent, blurred, output + (uint)(y * stride + x), y >= top, x, y, width, height,
                    limit, gain);
    }
}

#endif
