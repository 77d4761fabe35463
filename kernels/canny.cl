/*
 * Canny's thinning, on the blurred frame. It marks the peaks of the gradient's magnitude as weak or
 * strong in two bitmaps, laid out as in hysteresis.h, and the host joins them into edges.
 *
 * A `truth` holds a yes or no for each of a column's two pixels, in the top bit of its 16. Its
 * other bits mean nothing.
 */
#ifdef CANNY

typedef lanes truth;
#define TOP_BITS BOTH(0x8000)

/*
 * A row's magnitudes, for columns -1 to 4. L1 magnitudes lie two to a lane like pixels. Squared
 * ones need a whole lane, so those of the second span follow those of the first.
 */
#define SQUARED (CANNY == 2)
typedef lanes magnitudes[2 * COLUMNS];

/* What column k remembers until the row below is known. All four columns' facts share one lane. */
#define HAS_A_CHANCE(k) (4 * (k))
#define IS_STEEP(k) (4 * (k) + 1) /* not horizontal */
#define IS_VERTICAL(k) (4 * (k) + 2)
#define IS_RISING(k) (4 * (k) + 3)

INLINE lanes remember(truth fact, int place)
{
    return (fact & TOP_BITS) >> place;
}

INLINE truth recall(lanes facts, int place)
{
    return facts << place;
}

INLINE truth choose(truth condition, truth if_so, truth otherwise)
{
    return otherwise ^ (condition & (if_so ^ otherwise));
}

INLINE truth is_above(lanes a, lanes b)
{
    return a + (BIAS - b);
}

/* The same from whole lanes, whose differences are too small to reach their top halves. */
INLINE truth are_above(lanes first_a, lanes first_b, lanes second_a, lanes second_b)
{
    return (first_b - first_a) >> 16 | ((second_b - second_a) & 0xffff0000u);
}

/* Whether magnitude i of one row exceeds magnitude j of another. */
INLINE truth beats(const magnitudes a, int i, const magnitudes b, int j)
{
    return SQUARED ? are_above(a[i], b[j], a[COLUMNS + i], b[COLUMNS + j]) : is_above(a[i], b[j]);
}

INLINE truth beats_level(const magnitudes m, int i, uint level)
{
    return SQUARED ? are_above(m[i], level, m[COLUMNS + i], level) : is_above(m[i], BOTH(level));
}

/* For a positive d, flipping bit 15 of d + BIAS leaves d - 1. Else, flipping the rest gives -d. */
INLINE lanes absolute(lanes biased)
{
    const lanes positive = biased >> 15 & BOTH(1);
    return (biased ^ (BIAS + positive)) + positive;
}

/* t is x times tan 22.5 degrees, or 13573 x >> 15, taken as (53 * 256 + 5) x to stay in 16 bits. */
INLINE lanes direction_of(lanes gx, lanes gy, int k)
{
    const lanes x = absolute(gx), y = absolute(gy);
    const lanes t = (x * 53 + (x * 5 >> 8 & LOW_BYTES)) >> 7 & BOTH(0x1ff);
    return remember(is_above(y, t), IS_STEEP(k)) |
           remember(is_above(y, t + 2 * x), IS_VERTICAL(k)) | remember(gx ^ gy, IS_RISING(k));
}

INLINE void measure(magnitudes m, int i, lanes gx, lanes gy)
{
    const lanes x = absolute(gx), y = absolute(gy);
    m[i] = SQUARED ? (x & 0xffffu) * (x & 0xffffu) + (y & 0xffffu) * (y & 0xffffu) : x + y;
    m[COLUMNS + i] = (x >> 16) * (x >> 16) + (y >> 16) * (y >> 16);
}

/* Sobel's boxes, as in edges.cl. This takes in the next blurred row's pair i, and gives its box. */
INLINE lanes next_box(const lanes words[NEIGHBOURHOOD], lanes pairs[COLUMNS + 1], int i)
{
    const lanes pair = column_at(words, i - 2) + column_at(words, i - 1), box = pairs[i] + pair;
    pairs[i] = pair;
    return box;
}

/* Takes in the next blurred row, measures the row before it, and gives its directions. */
INLINE lanes slide_sobel(const lanes words[NEIGHBOURHOOD], lanes pairs[COLUMNS + 1],
                         lanes boxes[COLUMNS + 1], magnitudes m)
{
    lanes left = next_box(words, pairs, 0), gx, gy, directions = 0;
    UNROLL(i, COLUMNS, {
        const lanes right = next_box(words, pairs, i + 1);
        sobel(boxes[i], boxes[i + 1], left, right, &gx, &gy);
        measure(m, i, gx, gy);
        if (i >= 1 && i <= 4)
            directions |= direction_of(gx, gy, i - 1);
        boxes[i] = left;
        left = right;
    });
    boxes[COLUMNS] = left;
    return directions;
}

/* Outside the frame, magnitudes are 0. */
INLINE void clear_outside(magnitudes m, int x, int y, int width, int height)
{
    const int inside = y >= 0 && y < height ? width : 0;
    if (x > 0 && x + TILE < inside)
        return;
    /* Places count from column -1 of the tile. */
    const uint first = x == 0, end = clamp(inside - x + 1, 0, TILE + 2);
    UNROLL(i, COLUMNS, {
        const lanes place = BOTH(convert_lanes(4 * WORD_NUMBERS) + i) + (SPAN << 16);
        const lanes kept =
            (is_above(BOTH(end), place) & ~is_above(BOTH(first), place)) >> 15 & BOTH(1);
        m[i] = SQUARED ? m[i] * (kept & 1) : m[i] & kept * 0xffffu;
        m[COLUMNS + i] *= kept >> 16;
    });
}

/* The first half of the test for a peak: against its own row, or else the one above. */
INLINE truth begin_test(lanes facts, const magnitudes above, const magnitudes m, int k, uint low)
{
    const int i = k + 1;
    const truth diagonal =
        choose(recall(facts, IS_RISING(k)), beats(m, i, above, i + 1), beats(m, i, above, i - 1));
    const truth steep = choose(recall(facts, IS_VERTICAL(k)), beats(m, i, above, i), diagonal);
    const truth horizontal = beats(m, i, m, i - 1) & ~beats(m, i + 1, m, i);
    return choose(recall(facts, IS_STEEP(k)), steep, horizontal) & beats_level(m, i, low);
}

/* The second half, against the row below. */
INLINE truth end_test(lanes facts, const magnitudes m, const magnitudes below, int k)
{
    const int i = k + 1;
    const truth diagonal =
        choose(recall(facts, IS_RISING(k)), beats(m, i, below, i - 1), beats(m, i, below, i + 1));
    const truth steep = choose(recall(facts, IS_VERTICAL(k)), ~beats(below, i, m, i), diagonal);
    return recall(facts, HAS_A_CHANCE(k)) & (steep | ~recall(facts, IS_STEEP(k)));
}

/* Each half of a lane starts with the four bits of its word. */
INLINE void store_bits(global uchar *to, lanes bits)
{
#if WORDS == 1
    *to = bits | bits >> 12;
#else
    const lanes place = convert_lanes(4 * WORD_NUMBERS);
    const uint16 placed = interleave((bits & 15) << place, (bits >> 16) << place);
    const uint8 eight = placed.lo | placed.hi;
    const uint4 four = eight.lo | eight.hi;
    *(global uint2 *)to = four.lo | four.hi;
#endif
}

INLINE void store_marks(global uchar *marks, lanes peaks, lanes strong, int x, int y, uint pitch,
                        int height)
{
    const uint bitmap_bytes = pitch * (height + 2) + 8;
    const uint at = (y + 1) * pitch + 8 + (uint)x / 8;
    store_bits(marks + at, peaks & ~strong);
    store_bits(marks + (at + bitmap_bytes), peaks & strong);
}

INLINE void clear_rows(lanes pairs[COLUMNS + 1], lanes boxes[COLUMNS + 1], magnitudes m)
{
    UNROLL(i, COLUMNS, pairs[i] = boxes[i] = m[i] = m[COLUMNS + i] = 0);
    pairs[COLUMNS] = boxes[COLUMNS] = 0;
}

INLINE void move_up(magnitudes m, const magnitudes below)
{
    UNROLL(i, COLUMNS, (m[i] = below[i], m[COLUMNS + i] = below[COLUMNS + i]));
}

kernel void thin(global const uchar *blurred, global uchar *marks, int width, int height,
                 uint from_origin, int from_stride, uint to_origin, int to_stride, int first_row,
                 int end_row, int rows_per_item, uint low, uint high)
{
    const int x = get_global_id(0) * TILE;
    const int top = first_row + get_global_id(1) * rows_per_item;
    const int bottom = min(top + rows_per_item, end_row);
    if (x >= width || top >= bottom)
        return;

    lanes pairs[COLUMNS + 1], boxes[COLUMNS + 1], facts = 0;
    magnitudes m; /* of row y, as are the facts */
    clear_rows(pairs, boxes, m);
    /* The steps before `top` only fill the rows above. */
    for (int y = top - 4; y < bottom; y++) {
        lanes words[NEIGHBOURHOOD], peaks = 0, strong = 0, chances = 0;
        magnitudes below;
        load_neighbourhood(blurred, clamp(y + 2, 0, height - 1) * from_stride, x, width, true,
                           words);
        const lanes directions = slide_sobel(words, pairs, boxes, below);
        clear_outside(below, x, y + 1, width, height);
        UNROLL(k, 4, {
            peaks |= remember(end_test(facts, m, below, k), 15 - k);
            strong |= remember(beats_level(m, k + 1, high), 15 - k);
            chances |= remember(begin_test(directions, m, below, k, low), HAS_A_CHANCE(k));
        });
        facts = directions | chances;
        move_up(m, below);
        if (y >= top)
            store_marks(marks, peaks, strong, x, y, to_stride, height);
    }
}

#endif
