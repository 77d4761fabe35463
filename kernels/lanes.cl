/*
 * How pixels lie in registers. The host defines:
 *
 *   WORDS        1 on a GPU, 8 on a CPU: the 32-bit words in a `lanes`
 *   TWO_PASS     0 for fused.cl, 1 for two_pass.cl
 *   RADIUS, TAPS the blur's 2 RADIUS + 1 taps, which sum to 1 << TAP_BITS
 *   EDGES, REPLICATE, LEVELS   the rest of the plan, less the values of a gain or threshold
 *   LIMITED      only for edges from 16 to 235
 *   CANNY        only for canny.cl: 1 for the L1 norm, 2 for L2. EDGES then asks for the blur alone
 *   SHARPNESS    only for sharpness.cl, with the same EDGES
 *
 * Every kernel takes a buffer to read and one to write, a plane's width and height, its origin and
 * stride in each buffer, in bytes, and the rows to do. Origins and strides are multiples of 16 and
 * of a tile's width. Work-items read and write whole tiles, or 16 bytes, even past a row's end.
 *
 * A work-item owns a tile of two spans side by side, and slides it down the frame. A word holds
 * four pixels, and `column` k is pixel k of every word in the tile, in 16 bits each:
 *
 *   pixels      a0 a1 a2 a3 | b0 b1 b2 b3          (one word to a span)
 *   columns     (a0 b0)  (a1 b1)  (a2 b2)  (a3 b3)
 *
 * So one 32-bit operation serves two pixels, and a pixel's neighbour is simply the next column:
 * there are no shuffles, and no byte-sized accesses, which Mali would issue one by one.
 */

/*
 * Runs `body` for i = 0 to count - 1, at most 6 times. An array stays in registers only if
 * every index is a constant and it is never copied whole, and Mesa ignores #pragma unroll.
 */
/* clang-format off */
#define UNROLL(i, count, body) \
    STEP(i, 0, count, body) STEP(i, 1, count, body) STEP(i, 2, count, body) \
    STEP(i, 3, count, body) STEP(i, 4, count, body) STEP(i, 5, count, body)
#define STEP(i, value, count, body) if (value < (count)) { const int i = value; body; }
/* clang-format on */
#define INLINE static inline __attribute__((always_inline))

/* A type or a conversion, with an element for each word of a `lanes`, or for each of its pixels. */
#if WORDS == 1
#define PER_WORD(name) name
#define PER_PIXEL(name) name##2
#define WORD_NUMBERS 0
#define interleave(even, odd) (uint2)(even, odd)
#else
#define PER_WORD(name) name##8
#define PER_PIXEL(name) name##16
#define WORD_NUMBERS (int8)(0, 1, 2, 3, 4, 5, 6, 7)
#define interleave(even, odd) (uint16)(even, odd).s08192a3b4c5d6e7f
#endif

typedef PER_WORD(uint) lanes;
typedef PER_WORD(int) signed_lanes;
typedef PER_WORD(float) floats;
typedef PER_PIXEL(uint) spans;
#define convert_lanes PER_WORD(convert_uint)
#define convert_signed_lanes PER_WORD(convert_int)
#define convert_floats PER_WORD(convert_float)
#define as_lanes PER_WORD(as_uint)
#define as_signed_lanes PER_WORD(as_int)

/*
 * A column's pixels one by one. Mesa 26.1 keeps these in one register, but 25.0 takes them apart,
 * so they serve only where they save several operations on `lanes`.
 */
typedef PER_PIXEL(short) shorts;
typedef PER_PIXEL(float) pixel_floats;
#define as_shorts PER_PIXEL(as_short)
#define convert_shorts PER_PIXEL(convert_short)
#define convert_pixel_floats PER_PIXEL(convert_float)

#define SPAN (4 * WORDS)
#define TILE (2 * SPAN)
#define BOTH(value) (0x10001u * (value))
#define LOW_BYTES BOTH(0xff)

/* The low halves of two words as one word, or their high halves. */
INLINE lanes join_halves(lanes a, lanes b, bool high)
{
#if WORDS == 1
    const ushort2 first = as_ushort2(a), second = as_ushort2(b);
    return as_uint(high ? (ushort2)(first.y, second.y) : (ushort2)(first.x, second.x));
#else
    return high ? (a >> 16) | (b & 0xffff0000u) : (a & 0xffffu) | (b << 16);
#endif
}

INLINE lanes column(lanes first, lanes second, int k)
{
    const lanes pairs = join_halves(first, second, k >= 2);
    return (k & 1 ? pairs >> 8 : pairs) & LOW_BYTES;
}

/* `at` is a multiple of 4. It has 32 bits, which saves a GPU the carries of a 64-bit address. */
INLINE lanes load_lanes(global const uchar *plane, uint at)
{
#if WORDS == 1
    return *(global const uint *)(plane + at);
#else
    return vload8(0, (global const uint *)(plane + at));
#endif
}

/* Rows have room for whole tiles, so the last tile needs no care. */
INLINE void store_columns(global uchar *tile, lanes c0, lanes c1, lanes c2, lanes c3)
{
    const lanes front = c0 | (c1 << 8), back = c2 | (c3 << 8);
    *(global spans *)tile =
        (spans)(join_halves(front, back, false), join_halves(front, back, true));
}

/* The same for columns of 16-bit pixels. */
INLINE void store_wide_columns(global uchar *tile, lanes c0, lanes c1, lanes c2, lanes c3)
{
    global spans *to = (global spans *)tile;
    to[0] = interleave(join_halves(c0, c1, false), join_halves(c2, c3, false));
    to[1] = interleave(join_halves(c0, c1, true), join_halves(c2, c3, true));
}
