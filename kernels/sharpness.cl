/*
 * The sums of the Laplacian and of its squares, for each tile of 32 rows. The host adds the tiles
 * up, so nothing here needs atomics or 64 bits.
 */
#ifdef SHARPNESS

#define TILE_ROWS 32
/* Added to each Laplacian, so that it borrows nothing from the next pixel. */
#define LIFT 1020u

INLINE uint total_of(lanes values)
{
#if WORDS == 1
    return values;
#else
    const uint4 four = values.lo + values.hi;
    return four.x + four.y + four.z + four.w;
#endif
}

/* As ep_sums. Taking the lift away may wrap around, but a tile's true sums fit in 32 bits. */
INLINE uint4 without_lift(uint pixels, uint values, uint squares)
{
    return (uint4)(pixels, values - LIFT * pixels,
                   squares - 2 * LIFT * values + LIFT * LIFT * pixels, 0);
}

/* A launch does the tiles that begin within its rows. */
kernel void sum_laplacian(global const uchar *grey, global uint4 *sums, int width, int height,
                          uint from_origin, int from_stride, uint to_origin, int to_stride,
                          int first_row, int end_row)
{
    const int x = get_global_id(0) * TILE;
    const uint tile_row = (uint)(first_row + TILE_ROWS - 1) / TILE_ROWS + get_global_id(1);
    const int top = tile_row * TILE_ROWS, bottom = min(top + TILE_ROWS, height);
    if (x >= width || top >= end_row)
        return;

    const int columns = min(width - x, TILE);
    const lanes in_tile = BOTH(convert_lanes(4 * WORD_NUMBERS)) + (SPAN << 16);
    /* Row y, and all of its Laplacian but the row below. */
    lanes row[4], partial[4], inside[4], values = 0, squares = 0;
    UNROLL(k, 4, {
        row[k] = partial[k] = 0;
        inside[k] = ~exceeds(in_tile + BOTH(k), columns - 1);
    });
    /* The steps before `top` only fill those rows. */
    for (int y = top - 2; y < bottom; y++) {
        lanes words[NEIGHBOURHOOD], below[COLUMNS], pairs = 0;
        load_neighbourhood(grey, from_origin + fold(y + 1, height) * from_stride, x, width,
                           REPLICATE, words);
        UNROLL(i, COLUMNS, below[i] = column_at(words, i - 1));
        UNROLL(k, 4, {
            const lanes lifted = (partial[k] + below[k + 1]) & inside[k];
            pairs += lifted;
            squares += (lifted & 0xffffu) * (lifted & 0xffffu) + (lifted >> 16) * (lifted >> 16);
            partial[k] = row[k] + below[k] + below[k + 2] + BOTH(LIFT) - 4 * below[k + 1];
            row[k] = below[k + 1];
        });
        values += (pairs & 0xffffu) + (pairs >> 16);
        if (y < top)
            values = squares = 0;
    }
    sums[tile_row * ((uint)to_stride / 16) + (uint)x / TILE] =
        without_lift(columns * (bottom - top), total_of(values), total_of(squares));
}

#endif
