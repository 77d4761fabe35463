/*
 * Any blur, in two passes whose cost grows only with its width. The first blurs down the columns.
 * Its 16-bit sums go to a buffer in which every row is a line of high bytes and a line of low
 * bytes, each with an apron on both sides. The second blurs across those and finds the edges,
 * and needs no border rule for its loads.
 */
#if TWO_PASS

#define APRON 32

INLINE int line_bytes(int stride)
{
    return stride + 2 * APRON;
}

INLINE uint4 load_16_pixels(global const uchar *line, int x, int width)
{
    if (x >= 0 && x + 16 <= width)
        return *(global const uint4 *)(line + x);
    return (uint4)(fold_word(line, x, width), fold_word(line, x + 4, width),
                   fold_word(line, x + 8, width), fold_word(line, x + 12, width));
}

/* One work-item for 16 pixels of one row. */
kernel void sum_columns(global const uchar *input, global uchar *sums, int width, int height,
                        int stride, int first_row, int end_row)
{
    const int x = get_global_id(0) * 16 - APRON;
    const int y = first_row + get_global_id(1);
    if (width == 0 || x >= stride + APRON || y >= end_row)
        return;

    uint4 even = 0, odd = 0;
    /* Further out, the sums only reach the output's padding. */
    if (x + 16 > -RADIUS - 1 && x <= width + RADIUS) {
        for (int k = 0; k <= 2 * RADIUS; k++) {
            const uint4 pixels =
                load_16_pixels(input + fold(y + k - RADIUS, height) * stride, x, width);
            even += (pixels & LOW_BYTES) * (uint)taps[k];
            odd += (pixels >> 8 & LOW_BYTES) * (uint)taps[k];
        }
    }
    global uchar *high = sums + (2 * y * line_bytes(stride) + APRON + x);
    *(global uint4 *)high = (even >> 8 & LOW_BYTES) | (odd & ~LOW_BYTES);
    *(global uint4 *)(high + line_bytes(stride)) = (even & LOW_BYTES) | (odd & LOW_BYTES) << 8;
}

INLINE void blur_line(global const uchar *tile, lanes sums[COLUMNS])
{
    spans words[2 * REACH + 1];
    UNROLL
    for (int i = 0; i <= 2 * REACH; i++)
        words[i] = load_spans(tile, 4 * (i - REACH));
    blur_across(words, sums);
}

kernel void filter(global const uchar *sums, global uchar *output, int width, int height,
                   int stride, int first_row, int end_row, int rows_per_item)
{
    const int x = get_global_id(0) * TILE;
    const int top = first_row + get_global_id(1) * rows_per_item;
    const int bottom = min(top + rows_per_item, end_row);
    if (x >= width || top >= bottom)
        return;

    window rows = {{0}};
    for (int y = top - 2; y < bottom; y++) {
        global const uchar *tile =
            sums + (2 * fold(y + 1, height) * line_bytes(stride) + APRON + x);
        lanes high[COLUMNS], low[COLUMNS], blurred[COLUMNS];
        blur_line(tile, high);
        blur_line(tile + line_bytes(stride), low);
        UNROLL
        for (int i = 0; i < COLUMNS; i++)
            blurred[i] = round_split_sum(high[i], low[i]);
        slide(&rows, blurred, x, y, width, height);
        if (y >= top)
            store_edges(output + (y * stride + x), &rows);
    }
}

#endif
