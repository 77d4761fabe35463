/*
 * The whole filter in one pass, for blurs up to 5 wide: a frame is read once and written once.
 * What the next rows need stays in registers, and a wider blur would overflow Mali's 64.
 */
#if !TWO_PASS

INLINE void load_neighbourhood(global const uchar *line, int x, int width, spans words[3])
{
    if (x > 0 && x + TILE + 4 <= width) {
        UNROLL
        for (int i = 0; i < 3; i++)
            words[i] = load_spans(line + x, 4 * i - 4);
    } else {
        UNROLL
        for (int i = 0; i < 3; i++) {
            words[i].first =
                WORDS == 1 && i > 0 ? words[i - 1].second : fold_words(line, x + 4 * i - 4, width);
            words[i].second = fold_words(line, x + 4 * i - 4 + SPAN, width);
        }
    }
}

/* What one column remembers of the rows above. */
typedef lanes history[2 * RADIUS + 1];

#if TAP_BITS <= 4
/* Small taps, such as 1 4 6 4 1, keep both directions within 16 bits: carry partial sums. */
INLINE lanes blur_down(history partial, lanes sums)
{
    UNROLL
    for (int k = 0; k < 2 * RADIUS; k++)
        partial[k] = partial[k + 1] + sums * (uint)taps[k];
    partial[2 * RADIUS] = sums * (uint)taps[2 * RADIUS] + BOTH((1 << 2 * TAP_BITS) / 2);
    return (partial[0] >> 2 * TAP_BITS) & LOW_BYTES;
}
#else
INLINE lanes blur_down(history rows, lanes sums)
{
    lanes high = 0, low = 0;
    UNROLL
    for (int k = 0; k <= 2 * RADIUS; k++) {
        rows[k] = k < 2 * RADIUS ? rows[k + 1] : sums;
        high += (rows[k] >> 8 & LOW_BYTES) * (uint)taps[k];
        low += (rows[k] & LOW_BYTES) * (uint)taps[k];
    }
    return round_split_sum(high, low);
}
#endif

kernel void filter(global const uchar *input, global uchar *output, int width, int height,
                   int stride, int first_row, int end_row, int rows_per_item)
{
    const int x = get_global_id(0) * TILE;
    const int top = first_row + get_global_id(1) * rows_per_item;
    const int bottom = min(top + rows_per_item, end_row);
    if (x >= width || top >= bottom)
        return;

    history past[COLUMNS] = {{0}};
    window rows = {{0}};
    /* The steps before `top` only fill the history and the window. */
    for (int y = top - 2 * RADIUS - 2; y < bottom; y++) {
        spans words[3];
        lanes blurred[COLUMNS];
        load_neighbourhood(input + fold(y + 1 + RADIUS, height) * stride, x, width, words);
        blur_across(words, blurred);
        UNROLL
        for (int i = 0; i < COLUMNS; i++)
            blurred[i] = blur_down(past[i], blurred[i]);
        slide(&rows, blurred, x, y, width, height);
        if (y >= top)
            store_edges(output + (y * stride + x), &rows);
    }
}

#endif
