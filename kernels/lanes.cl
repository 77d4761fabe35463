/*
 * How pixels lie in registers. The host defines:
 *
 *   WORDS        1 on a GPU, 8 on a CPU: the 32-bit words in a `lanes`
 *   TWO_PASS     0 for fused.cl, 1 for two_pass.cl
 *   RADIUS, TAPS the blur's 2 RADIUS + 1 taps, which sum to 1 << TAP_BITS
 *   EDGES, REPLICATE, GAIN, GAIN_LIMIT, CUTOFF   the rest of the plan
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

#define UNROLL _Pragma("unroll")
#define INLINE static inline __attribute__((always_inline))

#if WORDS == 1
typedef uint lanes;
typedef ushort2 halves;
#define as_lanes as_uint
#define as_halves as_ushort2
#define convert_lanes convert_uint
#define convert_floats convert_float
#define WORD_NUMBERS 0u
#else
typedef uint8 lanes;
typedef ushort16 halves;
#define as_lanes as_uint8
#define as_halves as_ushort16
#define convert_lanes convert_uint8
#define convert_floats convert_float8
#define WORD_NUMBERS (uint8)(0, 1, 2, 3, 4, 5, 6, 7)
#endif

#define SPAN (4 * WORDS)
#define TILE (2 * SPAN)
#define BOTH(value) (0x10001u * (value))
#define LOW_BYTES BOTH(0xff)

/* Four pixels of each word, for the tile's two spans. */
typedef struct {
    lanes first, second;
} spans;

INLINE lanes column(spans pixels, int k)
{
    const lanes pairs = k < 2 ? (pixels.first & 0xffffu) | (pixels.second << 16)
                              : (pixels.first >> 16) | (pixels.second & 0xffff0000u);
    return (k & 1 ? pairs >> 8 : pairs) & LOW_BYTES;
}

/* `offset` is a constant multiple of 4. */
INLINE lanes load_words(global const uchar *tile, int offset)
{
#if WORDS == 1
    /* Neighbouring words then share one aligned 64-bit load. */
    const uint2 pair = *(global const uint2 *)(tile + (offset & ~7));
    return offset & 4 ? pair.y : pair.x;
#else
    return vload8(0, (global const uint *)(tile + offset));
#endif
}

INLINE spans load_spans(global const uchar *tile, int offset)
{
    return (spans){load_words(tile, offset), load_words(tile, offset + SPAN)};
}

/* Rows are padded to whole tiles, so the last tile needs no care. */
INLINE void store_columns(global uchar *tile, const lanes columns[4])
{
    const lanes front = columns[0] | (columns[1] << 8), back = columns[2] | (columns[3] << 8);
    const lanes first = (front & 0xffffu) | (back << 16);
    const lanes second = (front >> 16) | (back & 0xffff0000u);
#if WORDS == 1
    *(global uint2 *)tile = (uint2)(first, second);
#else
    vstore8(first, 0, (global uint *)tile);
    vstore8(second, 1, (global uint *)tile);
#endif
}
