/*
 * Any blur, in two passes whose cost grows only with its width. The first blurs down the columns.
 * Its 16-bit sums go to a buffer with an apron on both sides, where four pixels take two words: the
 * even ones' sums, and the odd ones'. The second blurs across those and finds the edges, and needs
 * no border rule for its loads.
 */
#if TWO_PASS

#define APRON 32

/* Runs `body` for each distance from 1 to RADIUS. */
#define OUTWARD(distance, body)                                                                    \
    UNROLL(six, 6, UNROLL(one, 6, STEP(distance, 6 * six + one + 1, RADIUS + 1, body)))

/*
 * 16 pixels: their words as they are, and then only the odd pixels. Whole words can be summed
 * although their pixels run into each other, since taking the odd pixels' sums away leaves the even
 * ones'. That saves masking every word twice.
 */
INLINE uint8 load_summands(global const uchar *input, uint at)
{
    const uint4 words = *(global const uint4 *)(input + at);
    return (uint8)(words, words >> 8 & LOW_BYTES);
}

/* From summed summands to the buffer's order. */
INLINE uint8 separate(uint8 sums)
{
    return (uint8)(sums.lo - (sums.hi << 8), sums.hi).s04152637;
}

/* Rows y and y + 1, which share all their loads but one each. */
INLINE uint16 sum_two_rows(global const uchar *input, uint at, int stride, int y, int height)
{
    int above = y, below = y, up = -1, down = 1;
    uint8 upper = load_summands(input, at + y * stride);
    uint8 lower = load_summands(input, at + walk(&below, &down, height) * stride);
    uint8 first = upper * (uint)taps[RADIUS], second = lower * (uint)taps[RADIUS];
    OUTWARD(distance, {
        const uint8 higher = load_summands(input, at + walk(&above, &up, height) * stride);
        first += (higher + lower) * (uint)taps[RADIUS + distance];
        lower = load_summands(input, at + walk(&below, &down, height) * stride);
        second += (upper + lower) * (uint)taps[RADIUS + distance];
        upper = higher;
    });
    return (uint16)(separate(first), separate(second));
}

INLINE void store_sums(global uchar *to, uint8 sums)
{
    ((global uint4 *)to)[0] = sums.lo;
    ((global uint4 *)to)[1] = sums.hi;
}

/* Where the sum of pixel k lies among those of its 16: the middle two of each four swap. */
INLINE int place_of(int k)
{
    return k + (k & 1) - (k >> 1 & 1);
}

/* Indexing would put the sums in memory. */
INLINE ushort pick(uint8 sums, int place)
{
    const uint4 four = place & 8 ? sums.hi : sums.lo;
    const uint2 two = place & 4 ? four.hi : four.lo;
    return (place & 2 ? two.y : two.x) >> 16 * (place & 1);
}

/* Of the 16 pixels from x, stores those for which the border rule names one of `block`'s. */
INLINE void store_folded_sums(global uchar *to, uint8 sums, int block, int x, int width)
{
    for (int k = 0; k < 16; k++) {
        const int source = fold(x + k, width) - block;
        if (source >= 0 && source < 16)
            ((global ushort *)to)[place_of(k)] = pick(sums, place_of(source));
    }
}

/* The first and last block of 16 pixels that stand for those from x: two at most. */
INLINE int2 blocks_for(int x, int width)
{
    int first = width, last = 0;
    for (int k = 0; k < 16; k++) {
        first = min(first, fold(x + k, width));
        last = max(last, fold(x + k, width));
    }
    return (int2)(first, last) & ~15;
}

/* Further out, the sums of 16 pixels only reach the output's padding. */
INLINE bool reaches_frame(int x, int width)
{
    return x + 16 > -RADIUS - 1 && x <= width + RADIUS;
}

/* One work-item for 16 pixels of two rows. */
kernel void sum_columns(global const uchar *input, global uchar *sums, int width, int height,
                        uint from_origin, int from_stride, uint to_origin, int to_stride,
                        int first_row, int end_row)
{
    const int x = get_global_id(0) * 16 - APRON;
    const int y = first_row + get_global_id(1) * 2;
    if (width == 0 || 2 * (x + APRON) >= to_stride || y >= end_row)
        return;

    /* A last row on its own overwrites the second. */
    const uint first = y * to_stride + 2 * (APRON + x);
    const uint second = y + 1 < end_row ? first + to_stride : first;
    const bool is_inside = x >= 0 && x + 16 <= width;
    if (!is_inside && !reaches_frame(x, width)) {
        store_sums(sums + second, 0);
        store_sums(sums + first, 0);
        return;
    }
    const int2 blocks = is_inside ? (int2)(x) : blocks_for(x, width);
    for (int block = blocks.x; block <= blocks.y; block += 16) {
        const uint16 rows = sum_two_rows(input, from_origin + block, from_stride, y, height);
        if (is_inside) {
            store_sums(sums + second, rows.hi);
            store_sums(sums + first, rows.lo);
        } else {
            store_folded_sums(sums + second, rows.hi, block, x, width);
            store_folded_sums(sums + first, rows.lo, block, x, width);
        }
    }
}

/* A span's even and odd sums by turns, from `offset` pixels after `at`: a multiple of 4. */
INLINE spans load_sums(global const uchar *sums, uint at, int offset)
{
#if WORDS == 1
    /* A wide blur has no registers for words that are loaded ahead. */
    if (RADIUS > 7)
        return *(global const uint2 *)(sums + (at + 2 * offset));
    /* Neighbouring words share one aligned 128-bit load. */
    const uint4 eight = *(global const uint4 *)(sums + (at + 2 * (offset & ~7)));
    return offset & 4 ? eight.hi : eight.lo;
#else
    return vload16(0, (global const uint *)(sums + (at + 2 * offset)));
#endif
}

/* The sums of column k in the first span. `at` is one apron before the tile. */
INLINE floats sums_at(global const uchar *sums, uint at, int k)
{
    const spans words = load_sums(sums, at, (APRON + k) & ~3);
    const lanes pairs = k & 1 ? words.odd : words.even;
    return convert_floats(as_signed_lanes(k & 2 ? pairs >> 16 : pairs & 0xffffu));
}

/* Both directions' taps sum to 256. */
INLINE float weight_at(int distance)
{
    return taps[RADIUS + distance] * 0x1p-16f;
}

/*
 * A span's columns on their way across. Two copies of their sums move apart, to the LEFT and the
 * RIGHT, and meet each tap together. No TOTAL has more than 24 bits, so floats hold it exactly,
 * whether or not the compiler fuses the steps.
 */
#define LEFT(i) (i)
#define RIGHT(i) (COLUMNS + (i))
#define TOTAL(i) (2 * COLUMNS + (i))
typedef floats crossing[3 * COLUMNS];

INLINE void start_across(crossing span, global const uchar *sums, uint at, int first)
{
    UNROLL(i, COLUMNS, {
        span[LEFT(i)] = span[RIGHT(i)] = sums_at(sums, at, first + i);
        span[TOTAL(i)] = span[LEFT(i)] * weight_at(0) + 0.5f;
    });
}

INLINE void step_across(crossing span, global const uchar *sums, uint at, int first, int distance)
{
    const int last = COLUMNS - 1;
    UNROLL(i, last, span[LEFT(last - i)] = span[LEFT(last - i - 1)]);
    UNROLL(i, last, span[RIGHT(i)] = span[RIGHT(i + 1)]);
    span[LEFT(0)] = sums_at(sums, at, first - distance);
    span[RIGHT(last)] = sums_at(sums, at, first + last + distance);
    UNROLL(i, COLUMNS, span[TOTAL(i)] += (span[LEFT(i)] + span[RIGHT(i)]) * weight_at(distance));
}

INLINE lanes whole_part(floats values)
{
    return as_lanes(convert_signed_lanes(values));
}

/* The kernel declares the arrays: Mesa 25.0 would keep those of an inlined function in memory. */
INLINE void blur_line(global const uchar *sums, uint at, crossing first, crossing second,
                      lanes blurred[COLUMNS])
{
    start_across(first, sums, at, -1);
    start_across(second, sums, at, SPAN - 1);
    OUTWARD(distance, {
        step_across(first, sums, at, -1, distance);
        step_across(second, sums, at, SPAN - 1, distance);
    });
    UNROLL(i, COLUMNS, {
        blurred[i] = join_halves(whole_part(first[TOTAL(i)]), whole_part(second[TOTAL(i)]), false);
    });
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
        crossing first, second;
        lanes blurred[COLUMNS];
        blur_line(sums, fold(y + 1, height) * from_stride + 2 * x, first, second, blurred);
        find_boxes(recent, blurred, x, y, width, height);
        if (y >= top)
            store_edges(recent, blurred, output, to_origin + y * to_stride, x, to_stride * height,
                        limit, gain);
        remember_boxes(recent, blurred);
    }
}

#endif
