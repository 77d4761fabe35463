/*
 * Any blur, in two passes whose cost grows only with its width. The first blurs down the columns.
 * Its 16-bit sums go to a buffer in which every row is a line of high bytes and a line of low
 * bytes, each with an apron on both sides. The second blurs across those and finds the edges,
 * and needs no border rule for its loads.
 */
#if TWO_PASS

#define APRON 32

/* Four pixels from x, a multiple of 4 that may lie anywhere. */
INLINE uint fold_word(global const uchar *line, int x, int width)
{
    if (x >= 0 && x + 4 <= width)
        return *(global const uint *)(line + x);
    uint word = 0;
    for (int k = 0; k < 4; k++)
        word |= (uint)line[fold(x + k, width)] << (8 * k);
    return word;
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
                        uint from_origin, int from_stride, uint to_origin, int to_stride,
                        int first_row, int end_row)
{
    const int x = get_global_id(0) * 16 - APRON;
    const int y = first_row + get_global_id(1);
    if (width == 0 || 2 * (x + APRON) >= to_stride || y >= end_row)
        return;

    /*
     * Whole words are summed too, although their pixels run into each other: taking the odd pixels'
     * sums away leaves the even ones', and that saves masking every word twice.
     */
    uint4 words = 0, odd = 0;
    /* Further out, the sums only reach the output's padding. */
    if (x + 16 > -RADIUS - 1 && x <= width + RADIUS) {
        const uint4 centre = load_16_pixels(input + (from_origin + y * from_stride), x, width);
        words = centre * (uint)taps[RADIUS];
        odd = (centre >> 8 & LOW_BYTES) * (uint)taps[RADIUS];
        for (int k = 0; k < RADIUS; k++) {
            const uint above = fold(y + k - RADIUS, height), below = fold(y + RADIUS - k, height);
            const uint4 upper =
                load_16_pixels(input + (from_origin + above * from_stride), x, width);
            const uint4 lower =
                load_16_pixels(input + (from_origin + below * from_stride), x, width);
            words += (upper + lower) * (uint)taps[k];
            odd += ((upper >> 8 & LOW_BYTES) + (lower >> 8 & LOW_BYTES)) * (uint)taps[k];
        }
    }
    const uint4 even = words - (odd << 8);
    global uchar *high = sums + (y * to_stride + APRON + x);
    *(global uint4 *)high = (even >> 8 & LOW_BYTES) | (odd & ~LOW_BYTES);
    *(global uint4 *)(high + (uint)to_stride / 2) = (even & LOW_BYTES) | (odd & LOW_BYTES) << 8;
}

/* The weight of a pixel `distance` away; zero beyond the blur. */
INLINE uint tap_at(int distance)
{
    return distance < -RADIUS || distance > RADIUS ? 0 : taps[RADIUS + distance];
}

/* Adds to each column's sum the four pixels that start `offset` from the tile. */
INLINE void add_across(lanes sums[COLUMNS], lanes first, lanes second, int offset)
{
    UNROLL(k, 4, {
        const lanes source = column(first, second, k);
        UNROLL(i, COLUMNS, sums[i] += source * tap_at(offset + k - (i - 1)));
    });
}

/* How many words the columns' taps reach to each side of the tile: 8 at most. */
#define REACH (RADIUS / 4 + 1)

INLINE void add_word(global const uchar *plane, uint at, lanes sums[COLUMNS], int word)
{
    if (word <= REACH)
        add_across(sums, load_words(plane, at, 4 * word), load_words(plane, at, 4 * word + SPAN),
                   4 * word);
}

INLINE void blur_line(global const uchar *plane, uint at, lanes sums[COLUMNS])
{
    UNROLL(i, COLUMNS, sums[i] = 0);
    UNROLL(six, REACH / 3 + 1, UNROLL(one, 6, add_word(plane, at, sums, 6 * six + one - REACH)));
}

kernel void filter(global const uchar *sums, global uchar *output, int width, int height,
                   uint from_origin, int from_stride, uint to_origin, int to_stride, int first_row,
                   int end_row, int rows_per_item, uint limit, uint gain)
{
    const int x = get_global_id(0) * TILE;
    const int top = first_row + get_global_id(1) * rows_per_item;
    const int bottom = min(top + rows_per_item, end_row);
    if (x >= width || top >= bottom)
        return;

    recent_sums recent;
    clear_sums(recent);
    for (int y = top - 2; y < bottom; y++) {
        const uint at = fold(y + 1, height) * from_stride + APRON + x;
        lanes high[COLUMNS], low[COLUMNS], blurred[COLUMNS];
        blur_line(sums, at, high);
        blur_line(sums, at + (uint)from_stride / 2, low);
        UNROLL(i, COLUMNS, blurred[i] = ROUND_SPLIT_SUM(high[i], low[i]));
        find_boxes(recent, blurred, x, y, width, height);
        if (y >= top)
            store_edges(recent, blurred, output, to_origin + y * to_stride, x, to_stride * height,
                        limit, gain);
        remember_boxes(recent, blurred);
    }
}

#endif
