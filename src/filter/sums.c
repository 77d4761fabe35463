#include "filter/sums.h"

#include "filter/view.h"

enum {
    NARROWEST_TILE = 8
};

static size_t most_parts(int width, int height)
{
    const size_t tiles = ep_divide_up((size_t)width, NARROWEST_TILE) *
                         ep_divide_up((size_t)height, EP_SUMS_TILE_ROWS);
    return EP_MAX(tiles, (size_t)height);
}

size_t ep_sums_bytes(int width, int height)
{
    return ep_round_up(most_parts(width, height) * sizeof(ep_sums), EP_ROW_ALIGNMENT);
}

double ep_variance_of(const ep_sums *parts, int width, int height)
{
    const int64_t count = (int64_t)width * height;
    const ep_sums *end = parts + most_parts(width, height);
    int64_t pixels = 0, values = 0;
    uint64_t squares = 0;
    for (; pixels < count && parts < end; parts++) {
        pixels += parts->pixels;
        values += parts->values;
        squares += parts->squares;
    }
    /* About the mean's whole part, the squares are exact and stay within a double's 53 bits. */
    const int64_t whole = values / count, rest = values % count;
    const uint64_t about_whole = squares - (uint64_t)whole * (uint64_t)(values + rest);
    return ((double)about_whole - (double)(rest * rest) / (double)count) / (double)count;
}
