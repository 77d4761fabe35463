/*
 * The whole filter in one pass, for blurs up to 5 wide: a frame is read once and written once.
 * What the next rows need stays in registers, and a wider blur would overflow Mali's 64.
 */
#if !TWO_PASS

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
    return ROUND_SPLIT_SUM(high, low);
}
#endif

kernel void filter(global const uchar *input, global uchar *output, int width, int height,
                   uint from_origin, int from_stride, uint to_origin, int to_stride, int first_row,
                   int end_row, int rows_per_item, uint limit, uint gain)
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
        const uint line = from_origin + fold(y + 1 + RADIUS, height) * from_stride;
        load_neighbourhood(input, line, x, width, REPLICATE, words);
        UNROLL(i, COLUMNS, blurred[i] = blur_down(past[i], blur_across(words, i - 1)));
        find_boxes(recent, blurred, x, y, width, height);
        if (y >= top)
            store_edges(recent, blurred, output, to_origin + y * to_stride, x, to_stride * height,
                        limit, gain);
        remember_boxes(recent, blurred);
    }
}

#endif
