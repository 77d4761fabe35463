/* The gaussian along a row. Every sum here fits in 16 bits, so no lane carries into the next. */

/* Sobel needs one blurred column on each side of the tile's four. Index 0 is column -1. */
#define COLUMNS 6
/* How many words those columns' taps reach to each side. */
#define REACH (RADIUS / 4 + 1)

constant ushort taps[2 * RADIUS + 1] = {TAPS};

/* words[REACH] is the tile itself; its neighbours lie four pixels apart. */
INLINE void blur_across(const spans words[2 * REACH + 1], lanes sums[COLUMNS])
{
    UNROLL
    for (int i = 0; i < COLUMNS; i++)
        sums[i] = 0;
    UNROLL
    for (int source = -1 - RADIUS; source <= 4 + RADIUS; source++) {
        const lanes pixels = column(words[REACH + (source >> 2)], source & 3);
        UNROLL
        for (int i = 0; i < COLUMNS; i++) {
            const int tap = source - (i - 1) + RADIUS;
            if (tap >= 0 && tap <= 2 * RADIUS)
                sums[i] += pixels * (uint)taps[tap];
        }
    }
}

/*
 * The second direction's exact sum needs up to 24 bits. It is taken apart, over the high and the
 * low bytes of the first direction's sums, and only the rounded result is put together.
 */
INLINE lanes round_split_sum(lanes high, lanes low)
{
    return (high + (low >> 8 & LOW_BYTES) + BOTH(128)) >> 8 & LOW_BYTES;
}
