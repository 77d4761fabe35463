/* Sobel, gain and threshold, on blurred rows as they come down the frame. */

#define EDGES_L1 0
#define EDGES_L2 1
#define EDGES_X 2
#define EDGES_Y 3
#define EDGES_NONE 4

/* The last three blurred rows. */
typedef struct {
    lanes above[COLUMNS], row[COLUMNS], below[COLUMNS];
} window;

/* All ones in the halves whose pixel in column k lies at `wanted`. */
INLINE lanes halves_at(int x, int k, int wanted)
{
    const lanes positions = BOTH((uint)(x + k) + 4 * WORD_NUMBERS) + (SPAN << 16);
    return as_lanes(as_halves(positions) == (halves)((ushort)wanted));
}

/*
 * The border rule applies to the blurred image. A reflected input blurs into a reflected image by
 * itself; a replicated one does not, so the pixels just outside are replaced.
 */
INLINE void replicate_sides(lanes blurred[COLUMNS], int x, int width)
{
    if (x > 0 && x + TILE < width)
        return;
    blurred[0] = bitselect(blurred[0], blurred[1], halves_at(x, 0, 0));
    UNROLL
    for (int i = 2; i < COLUMNS; i++)
        blurred[i] = bitselect(blurred[i], blurred[i - 1], halves_at(x, i - 1, width));
}

/* Takes in blurred row y + 1, which centres the window on row y. */
INLINE void slide(window *rows, lanes blurred[COLUMNS], int x, int y, int width, int height)
{
    if (REPLICATE)
        replicate_sides(blurred, x, width);
    UNROLL
    for (int i = 0; i < COLUMNS; i++) {
        rows->above[i] = REPLICATE && y == 0 ? rows->below[i] : rows->row[i];
        rows->row[i] = rows->below[i];
        rows->below[i] = REPLICATE && y == height - 1 ? rows->row[i] : blurred[i];
    }
}

/* sqrt() may be a few ulp off. Its floor then errs only beside a square, where this corrects it. */
INLINE lanes rounded_length(lanes x, lanes y)
{
    const lanes squares = x * x + y * y;
    const lanes root = convert_lanes(sqrt(convert_floats(squares)));
    return root + ((root * root + root - squares) >> 31);
}

INLINE lanes distance_between(lanes a, lanes b)
{
    return as_lanes(max(as_halves(a), as_halves(b))) - as_lanes(min(as_halves(a), as_halves(b)));
}

INLINE lanes smooth_down(const window *rows, int i)
{
    return rows->above[i] + 2 * rows->row[i] + rows->below[i];
}

/* Biased by 256 to stay positive. */
INLINE lanes change_down(const window *rows, int i)
{
    return rows->below[i] + BOTH(256) - rows->above[i];
}

INLINE lanes magnitude(const window *rows, int i)
{
    const lanes gx = distance_between(smooth_down(rows, i + 1), smooth_down(rows, i - 1));
    const lanes gy = distance_between(change_down(rows, i - 1) + 2 * change_down(rows, i) +
                                          change_down(rows, i + 1),
                                      (lanes)(BOTH(4 * 256)));
    switch (EDGES) {
    case EDGES_L1:
        return gx + gy;
    case EDGES_L2:
        return rounded_length(gx & 0xffffu, gy & 0xffffu) +
               rounded_length(gx >> 16, gy >> 16) * 0x10000u;
    case EDGES_X:
        return gx;
    case EDGES_Y:
        return gy;
    default:
        return rows->row[i];
    }
}

/* 255 in the halves that exceed `level`, and 0 in the rest. */
INLINE lanes exceeds(lanes m, uint level)
{
    return ((m + BOTH(0x7fff - level)) >> 15 & BOTH(1)) * 255;
}

INLINE lanes at_most(lanes m, ushort level)
{
    return as_lanes(min(as_halves(m), (halves)(level)));
}

INLINE lanes to_pixels(lanes m)
{
#if CUTOFF >= 0
    return exceeds(m, CUTOFF);
#elif GAIN == 256
    return at_most(m, 255);
#else
    return ((at_most(m, GAIN_LIMIT) * GAIN + BOTH(128)) >> 8 & LOW_BYTES) | exceeds(m, GAIN_LIMIT);
#endif
}

INLINE void store_edges(global uchar *tile, const window *rows)
{
    lanes columns[4];
    UNROLL
    for (int k = 0; k < 4; k++)
        columns[k] = to_pixels(magnitude(rows, k + 1));
    store_columns(tile, columns);
}
