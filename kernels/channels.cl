/*
 * The blur of interleaved channels, in two passes. A work-item takes 16 samples of one row,
 * whichever channels they belong to. Their 16-bit sums are kept as the even ones, then the odd.
 */
#if EDGES == EDGES_NONE && LEVELS == LEVELS_PLAIN && !defined(CANNY) && !defined(SHARPNESS)

INLINE uint tap_of_256(int k)
{
    return (uint)taps[k] << (8 - TAP_BITS);
}

/* Four samples from x, each taken `distance` pixels further on in its own channel. */
INLINE uint fold_samples(global const uchar *line, int x, int distance, int width, int channels)
{
    uint word = 0;
    for (int k = 0; k < 4; k++) {
        const int pixel = (uint)(x + k) / (uint)channels, channel = x + k - pixel * channels;
        word |= (uint)line[fold(pixel + distance, width) * channels + channel] << (8 * k);
    }
    return word;
}

/* The same for 16. Within the row they are cut out of five aligned words. */
INLINE uint4 load_samples(global const uchar *line, int x, int distance, int width, int channels)
{
    const int at = x + distance * channels;
    if (at < 0 || at + 20 > width * channels)
        return (uint4)(fold_samples(line, x, distance, width, channels),
                       fold_samples(line, x + 4, distance, width, channels),
                       fold_samples(line, x + 8, distance, width, channels),
                       fold_samples(line, x + 12, distance, width, channels));
    global const uint *words = (global const uint *)(line + (at & ~3));
    const uint4 first = vload4(0, words), next = (uint4)(first.s123, words[4]);
    const uint shift = 8 * (at & 3);
    return first >> shift | next << 1 << (31 - shift);
}

kernel void channels_across(global const uchar *input, global uint4 *sums, int width, int height,
                            uint from_origin, int from_stride, uint to_origin, int to_stride,
                            int first_row, int end_row, int channels)
{
    const int x = get_global_id(0) * 16, y = first_row + get_global_id(1);
    if (x >= width * channels || y >= end_row)
        return;
    uint4 even = 0, odd = 0;
    for (int k = 0; k <= 2 * RADIUS; k++) {
        const uint4 samples =
            load_samples(input + (from_origin + y * from_stride), x, k - RADIUS, width, channels);
        even += (samples & LOW_BYTES) * tap_of_256(k);
        odd += (samples >> 8 & LOW_BYTES) * tap_of_256(k);
    }
    const uint at = ((uint)y * to_stride + 2 * x) / 16;
    sums[at] = even;
    sums[at + 1] = odd;
}

kernel void channels_down(global const uint4 *sums, global uchar *output, int width, int height,
                          uint from_origin, int from_stride, uint to_origin, int to_stride,
                          int first_row, int end_row, int channels)
{
    const int x = get_global_id(0) * 16, y = first_row + get_global_id(1);
    if (x >= width * channels || y >= end_row)
        return;
    uint8 high = 0, low = 0;
    for (int k = 0; k <= 2 * RADIUS; k++) {
        const uint at = ((uint)fold(y + k - RADIUS, height) * from_stride + 2 * x) / 16;
        const uint8 row = (uint8)(sums[at], sums[at + 1]);
        high += (row >> 8 & LOW_BYTES) * tap_of_256(k);
        low += (row & LOW_BYTES) * tap_of_256(k);
    }
    const uint8 blurred = ROUND_SPLIT_SUM(high, low);
    *(global uint4 *)(output + (to_origin + y * to_stride + x)) = blurred.lo | blurred.hi << 8;
}

#endif
