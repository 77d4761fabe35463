/*
 * Grey from a dma-buf of packed pixels, as a pass before the blur. A work-item makes 16 pixels of
 * one row. `bytes` and `offset` are the host's ep_packing. Only GPUs import dma-bufs.
 */
#if WORDS == 1

#define PACKED_TENS 5

/* What lies past the row may lie past the buffer. */
INLINE uint4 load_within(global const uchar *row, uint at, uint row_bytes)
{
    return at < row_bytes ? *(global const uint4 *)(row + at) : (uint4)0;
}

INLINE uint word_within(global const uchar *row, uint at, uint row_bytes)
{
    return at < row_bytes ? *(global const uint *)(row + at) : 0;
}

/* The word that starts some bytes into `low`. Oclgrind lacks what LLVM makes of two shifts. */
INLINE uint across(uint low, uint high, int bytes)
{
    const uchar8 both = as_uchar8((uint2)(low, high));
    return as_uint(bytes == 1 ? both.s1234 : bytes == 2 ? both.s2345 : both.s3456);
}

INLINE uint join_low_bytes(uint4 words)
{
    words &= 255;
    return words.x | words.y << 8 | words.z << 16 | words.w << 24;
}

/* Four pixels, each in the low three bytes of a word. */
INLINE uint weigh(uint4 pixels, int red)
{
    const uint first = red ? 3735 : 9798, third = red ? 9798 : 3735;
    return join_low_bytes(((pixels & 255) * first + (pixels >> 8 & 255) * 19235 +
                           (pixels >> 16 & 255) * third + 16384) >>
                          15);
}

INLINE uint weigh_triples(uint a, uint b, uint c, int red)
{
    return weigh((uint4)(a, across(a, b, 3), across(b, c, 2), c >> 8), red);
}

INLINE uint2 every_other_byte(uint4 words, int offset)
{
    const uint4 lumas = words >> (8 * offset) & LOW_BYTES, pairs = (lumas | lumas >> 8) & 0xffffu;
    return pairs.even | pairs.odd << 16;
}

/* Four samples of 10 bits: a word, and the byte that follows it. */
INLINE uint top_bytes_of_tens(uint word, uint next)
{
    return join_low_bytes((uint4)(word >> 2, word >> 12, word >> 22, next));
}

INLINE uint4 grey_of_tens(global const uchar *row, uint at, uint row_bytes)
{
    /* Mesa would keep an array of these in memory. */
    const uint a = word_within(row, at, row_bytes), b = word_within(row, at + 4, row_bytes),
               c = word_within(row, at + 8, row_bytes), d = word_within(row, at + 12, row_bytes),
               e = word_within(row, at + 16, row_bytes);
    return (uint4)(top_bytes_of_tens(a, b), top_bytes_of_tens(across(b, c, 1), c >> 8),
                   top_bytes_of_tens(across(c, d, 2), d >> 16),
                   top_bytes_of_tens(across(d, e, 3), e >> 24));
}

INLINE uint4 grey_of_pixels(global const uchar *row, uint at, uint row_bytes, int bytes, int offset)
{
    const uint4 a = load_within(row, at, row_bytes), b = load_within(row, at + 16, row_bytes);
    if (bytes == 2)
        return (uint4)(every_other_byte(a, offset), every_other_byte(b, offset));
    const uint4 c = load_within(row, at + 32, row_bytes);
    if (bytes == 3)
        return (uint4)(weigh_triples(a.x, a.y, a.z, offset), weigh_triples(a.w, b.x, b.y, offset),
                       weigh_triples(b.z, b.w, c.x, offset), weigh_triples(c.y, c.z, c.w, offset));
    return (uint4)(weigh(a, offset), weigh(b, offset), weigh(c, offset),
                   weigh(load_within(row, at + 48, row_bytes), offset));
}

kernel void to_grey(global const uchar *input, global uchar *output, int width, int height,
                    uint from_origin, int from_stride, uint to_origin, int to_stride, int first_row,
                    int end_row, int bytes, int offset, int row_bytes)
{
    const int x = get_global_id(0) * 16, y = first_row + get_global_id(1);
    if (x >= width || y >= end_row)
        return;
    global const uchar *row = input + (from_origin + y * from_stride);
    *(global uint4 *)(output + (to_origin + y * to_stride + x)) =
        bytes == PACKED_TENS ? grey_of_tens(row, x / 4 * 5, row_bytes)
                             : grey_of_pixels(row, x * bytes, row_bytes, bytes, offset);
}

#endif
