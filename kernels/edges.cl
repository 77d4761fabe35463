/* Sobel, gain, threshold and range, on blurred rows as they come down the frame. */

#define EDGES_L1 0
#define EDGES_L2 1
#define EDGES_X 2
#define EDGES_Y 3
#define EDGES_NONE 4
#define EDGES_GRADIENTS 5

#define LEVELS_PLAIN 0
#define LEVELS_GAIN 1
#define LEVELS_THRESHOLD 2

/* Added to a difference: it then borrows nothing from the next pixel, and bit 15 is its sign. */
#define BIAS BOTH(0x7fff)

/* 15 ones in each pixel that exceeds `level`. */
INLINE lanes exceeds(lanes values, uint level)
{
    const lanes signs = (values + (BIAS - BOTH(level))) & ~BIAS;
    return signs - (signs >> 15);
}

/* Mesa needs the built-in functions to find Mali's instructions; PoCL's are slow on vectors. */
#if WORDS == 1
#define size_of(a) as_shorts(abs(a))
#define larger_of max
#define smaller_of min
#else
#define size_of(a) ((a) < (short)0 ? -(a) : (a))
#define larger_of(a, b) ((a) > (b) ? (a) : (b))
#define smaller_of(a, b) ((a) < (b) ? (a) : (b))
#endif

/*
 * The length of (a + b, a - b), rounded. sqrt() may be a few ulp off, but up to 255 no length comes
 * within 30 ulp of a half, and plain levels saturate there. For the others, the floor errs only
 * beside a square, where the remainder corrects it.
 */
INLINE shorts rounded_length(pixel_floats a, pixel_floats b)
{
    if (LEVELS == LEVELS_PLAIN)
        return convert_shorts(sqrt(a * a + b * b) * M_SQRT2_F + 0.5f);
    const pixel_floats squares = 2.0f * (a * a + b * b), root = trunc(sqrt(squares));
    return convert_shorts(root + clamp(squares - (root * root + root), 0.0f, 1.0f));
}

/*
 * Sobel is a cross of differences between the four 2x2 boxes that share a pixel, and each box
 * serves four pixels. Of the last blurred row, a tile remembers the sums of neighbouring PAIRS,
 * and the BOXES that they make with the row above. It is one flat array, because Mesa would
 * keep a struct in memory.
 */
#define PAIRS 0
#define BOXES (COLUMNS - 1)
typedef lanes recent_sums[2 * BOXES];

INLINE void clear_sums(recent_sums recent)
{
    UNROLL(i, COLUMNS - 1, recent[PAIRS + i] = recent[BOXES + i] = 0);
}

/* gx and gy, each plus BIAS, from the four boxes around a pixel. */
INLINE void sobel(lanes up_left, lanes up_right, lanes down_left, lanes down_right, lanes *gx,
                  lanes *gy)
{
    const lanes falling = down_right - up_left + BIAS, rising = up_right - down_left;
    *gx = falling + rising;
    *gy = falling - rising;
}

/* gx is the sum of the differences along the two diagonals, and gy is their difference. */
INLINE lanes magnitude(const recent_sums recent, const lanes below[COLUMNS], int k)
{
    const shorts falling = as_shorts(below[k + 1]) - as_shorts(recent[BOXES + k]);
    const shorts rising = as_shorts(recent[BOXES + k + 1]) - as_shorts(below[k]);
    const shorts larger = larger_of(size_of(falling), size_of(rising));
    if (EDGES == EDGES_L1)
        return as_lanes(larger + larger); /* |a + b| + |a - b| */
    if (EDGES == EDGES_L2)
        return as_lanes(
            rounded_length(convert_pixel_floats(falling), convert_pixel_floats(rising)));
    if (EDGES == EDGES_NONE)
        return recent[BOXES + k];
    return as_lanes(size_of(EDGES == EDGES_X ? falling + rising : falling - rising));
}

/* A magnitude above `limit` gives 255. Both values are arguments, so changing them builds nothing.
 */
INLINE lanes to_levels(lanes m, uint limit, uint gain)
{
    if (LEVELS == LEVELS_PLAIN)
        return EDGES == EDGES_NONE ? m : as_lanes(smaller_of(as_shorts(m), (shorts)(255)));
    const lanes saturated = exceeds(m, limit);
    if (LEVELS == LEVELS_THRESHOLD)
        return saturated & LOW_BYTES;
    return (((m & ~saturated) * gain + BOTH(128)) >> 8 | saturated) & LOW_BYTES;
}

/* For a t of 16 bits, (t - 1) / 255 is (t + (t >> 8)) >> 8. */
INLINE lanes to_pixels(lanes m, uint limit, uint gain)
{
#ifdef LIMITED
    if (LEVELS == LEVELS_THRESHOLD)
        return (exceeds(m, limit) & BOTH(219)) + BOTH(16);
    const lanes t = to_levels(m, limit, gain) * 219 + BOTH(16 * 255 + 128);
    return (t + (t >> 8 & LOW_BYTES)) >> 8 & LOW_BYTES;
#else
    return to_levels(m, limit, gain);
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

/* Turns blurred row y + 1 into its boxes with row y. With no sobel, pixels stand in for boxes. */
INLINE void find_boxes(recent_sums recent, lanes row[COLUMNS], int x, int y, int width, int height)
{
    const bool has_sobel = EDGES != EDGES_NONE;
    const bool is_top = REPLICATE && y == -1, is_bottom = REPLICATE && y == height - 1;
    if (REPLICATE && has_sobel)
        replicate_sides(row, x, width);
    UNROLL(i, COLUMNS - 1, {
        const lanes pair = is_bottom ? recent[PAIRS + i] : row[i] + row[i + 1];
        row[i] = has_sobel ? pair + (is_top ? pair : recent[PAIRS + i]) : row[i + 1];
        recent[PAIRS + i] = pair;
    });
}

/* gx or gy, with each pixel as a 16-bit two's complement. */
INLINE lanes gradient(const recent_sums recent, const lanes below[COLUMNS], int k, bool is_y)
{
    lanes gx, gy;
    sobel(recent[BOXES + k], recent[BOXES + k + 1], below[k], below[k + 1], &gx, &gy);
    return ((is_y ? gy : gx) + BOTH(1)) ^ BOTH(0x8000);
}

INLINE void store_gradient(const recent_sums recent, const lanes below[COLUMNS], global uchar *tile,
                           bool is_y)
{
    store_wide_columns(tile, gradient(recent, below, 0, is_y), gradient(recent, below, 1, is_y),
                       gradient(recent, below, 2, is_y), gradient(recent, below, 3, is_y));
}

/* Writes the row between the remembered boxes and those `below`. gy's plane follows that of gx. */
INLINE void store_edges(const recent_sums recent, const lanes below[COLUMNS], global uchar *output,
                        uint line, int x, uint plane_bytes, uint limit, uint gain)
{
    if (EDGES == EDGES_GRADIENTS) {
        store_gradient(recent, below, output + (line + 2 * x), false);
        store_gradient(recent, below, output + (line + 2 * x + plane_bytes), true);
        return;
    }
    store_columns(output + (line + x), to_pixels(magnitude(recent, below, 0), limit, gain),
                  to_pixels(magnitude(recent, below, 1), limit, gain),
                  to_pixels(magnitude(recent, below, 2), limit, gain),
                  to_pixels(magnitude(recent, below, 3), limit, gain));
}

INLINE void remember_boxes(recent_sums recent, const lanes below[COLUMNS])
{
    UNROLL(i, COLUMNS - 1, recent[BOXES + i] = below[i]);
}
