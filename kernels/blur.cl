/* What every gaussian here shares. Each sum fits in 16 bits, so none carries into the next. */

/* Sobel needs one blurred column on each side of the tile's four. Index 0 is column -1. */
#define COLUMNS 6

constant ushort taps[2 * RADIUS + 1] = {TAPS};

/*
 * The second direction's exact sum needs up to 24 bits. In integers it is taken apart, over the
 * high and low bytes of the first direction's sums, and only the rounded result is put together.
 */
#define ROUND_SPLIT_SUM(high, low)                                                                 \
    (((high) + ((low) >> 8 & LOW_BYTES) + BOTH(128)) >> 8 & LOW_BYTES)
