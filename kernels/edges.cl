/* Sobel, gain and threshold, on blurred rows as they come down the frame. */

#define EDGES_L1 0
#define EDGES_L2 1
#define EDGES_X 2
#define EDGES_Y 3
#define EDGES_NONE 4

/* Added to a difference: it then borrows nothing from the next pixel, and bit 15 is its sign. */
#define BIAS BOTH(0x7fff)

/* 15 ones in each pixel that exceeds `level`. */
INLINE lanes exceeds(lanes values, uint level)
{
    const lanes signs = (values + (BIAS - BOTH(level))) & ~BIAS;
    return signs - (signs >> 15);
}

/* If d is positive, flipping bit 15 of d + BIAS leaves d - 1. If not, flipping the rest gives -d.
 */
INLINE lanes absolute(lanes biased)
{
    const lanes positive = biased >> 15 & BOTH(1);
    return (biased ^ (BIAS + positive)) + positive;
}

/* sqrt() may be a few ulp off. Its floor then errs only beside a square, where this corrects it. */
INLINE lanes rounded_length(lanes x, lanes y)
{
    const lanes squares = x * x + y * y;
    const lanes root = convert_lanes(sqrt(convert_floats(squares)));
    return root + ((root * root + root - squares) >> 31);
}

/* The last two blurred rows share registers, a byte each: registers are what Mali is short of. */
INLINE lanes above(const lanes recent[COLUMNS], int i)
{
    return recent[i] >> 8 & LOW_BYTES;
}

INLINE lanes centre(const lanes recent[COLUMNS], int i)
{
    return recent[i] & LOW_BYTES;
}

INLINE lanes magnitude(const lanes recent[COLUMNS], const lanes below[COLUMNS], int i)
{
    /* gx and gy share the two diagonals. */
    const lanes falling = below[i + 1] - above(recent, i - 1) + BIAS;
    const lanes rising = above(recent, i + 1) - below[i - 1];
    const lanes gx =
        absolute(falling + rising + 2 * (centre(recent, i + 1) - centre(recent, i - 1)));
    const lanes gy = absolute(falling - rising + 2 * (below[i] - above(recent, i)));
    if (EDGES == EDGES_L1)
        return gx + gy;
    if (EDGES == EDGES_L2)
        return rounded_length(gx & 0xffffu, gy & 0xffffu) +
               rounded_length(gx >> 16, gy >> 16) * 0x10000u;
    return EDGES == EDGES_X ? gx : EDGES == EDGES_Y ? gy : centre(recent, i);
}

INLINE lanes to_pixels(lanes m)
{
#if CUTOFF >= 0
    return exceeds(m, CUTOFF) & LOW_BYTES;
#elif GAIN == 256
    return (m | exceeds(m, 255)) & LOW_BYTES;
#else
    const lanes saturated = exceeds(m, GAIN_LIMIT);
    return (((m & ~saturated) * GAIN + BOTH(128)) >> 8 | saturated) & LOW_BYTES;
#endif
}

/*
 * The border rule applies to the blurred image. A reflected input blurs into a reflected image by
 * itself; a replicated one does not, so the pixels outside are replaced by their neighbours.
 */
INLINE void replicate_sides(lanes blurred[COLUMNS], int x, int width)
{
    if (x > 0 && x + TILE < width)
        return;
    const lanes in_tile =
        BOTH(convert_lanes(4 * WORD_NUMBERS)) + (SPAN << 16); /* where column 0 lies */
    const int last = min(width - 1 - x, TILE);
    if (x == 0)
        blurred[0] = bitselect(blurred[1], blurred[0], exceeds(in_tile, 0));
    UNROLL(k, 4, {
        const lanes outside = exceeds(in_tile + BOTH(k + 1), last);
        blurred[k + 2] = bitselect(blurred[k + 2], blurred[k + 1], outside);
    });
}

/* Takes blurred row y + 1 in `below`, writes row y if it is wanted, and moves the rows up. */
INLINE void slide_edges(lanes recent[COLUMNS], lanes below[COLUMNS], global uchar *tile,
                        bool is_wanted, int x, int y, int width, int height)
{
    if (REPLICATE) {
        replicate_sides(below, x, width);
        UNROLL(i, COLUMNS, below[i] = y == height - 1 ? centre(recent, i) : below[i]);
    }
    if (is_wanted)
        store_columns(
            tile, to_pixels(magnitude(recent, below, 1)), to_pixels(magnitude(recent, below, 2)),
            to_pixels(magnitude(recent, below, 3)), to_pixels(magnitude(recent, below, 4)));
    const bool is_top = REPLICATE && y == -1;
    UNROLL(i, COLUMNS, recent[i] = (is_top ? below[i] : centre(recent, i)) << 8 | below[i]);
}
