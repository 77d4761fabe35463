#include "cpu/morphology.h"

#include "base/common.h"

static uint64_t *row_of(const ep_marks *marks, uint64_t *bitmap, int y)
{
    return bitmap + (size_t)y * marks->pitch;
}

static void clear_beyond(uint64_t *row, size_t words, int width)
{
    row[words - 1] &= UINT64_MAX >> (-(unsigned)width % 64);
}

static void spread_across(const uint64_t *restrict from, uint64_t *restrict to, size_t words,
                          int step)
{
    const uint64_t *before = from - 1, *after = from + 1;
    for (size_t i = 0; i < words; i++)
        to[i] = from[i] | from[i] << step | before[i] >> (64 - step) | from[i] >> step |
                after[i] << (64 - step);
}

static void join_rows(const uint64_t *above, const uint64_t *row, const uint64_t *below,
                      uint64_t *restrict to, size_t words)
{
    for (size_t i = 0; i < words; i++)
        to[i] = above[i] | row[i] | below[i];
}

/* Each edge is repeated `step` pixels away in all eight directions. */
static void spread(const ep_marks *marks, int width, int height, int step)
{
    const size_t words = marks->pitch - 1;
    spread_across(marks->strong, marks->weak, (size_t)height * marks->pitch - 1, step);
    for (int y = 0; y < height; y++) {
        uint64_t *row = row_of(marks, marks->strong, y);
        join_rows(row_of(marks, marks->weak, EP_MAX(y - step, 0)), row_of(marks, marks->weak, y),
                  row_of(marks, marks->weak, EP_MIN(y + step, height - 1)), row, words);
        clear_beyond(row, words, width);
    }
}

/* The reach doubles with each step. A longer one would leave gaps beside the frame's border. */
void ep_dilate(const ep_marks *marks, int width, int height, int side)
{
    for (int reach = 0; reach < side / 2; reach = 2 * reach + 1)
        spread(marks, width, height, EP_MIN(reach + 1, side / 2 - reach));
}

static void invert(const ep_marks *marks, int width, int height)
{
    const size_t words = marks->pitch - 1;
    for (int y = 0; y < height; y++) {
        uint64_t *row = row_of(marks, marks->strong, y);
        for (size_t i = 0; i < words; i++)
            row[i] = ~row[i];
        clear_beyond(row, words, width);
    }
}

/* Eroding the edges is dilating what lies between them. */
void ep_close_gaps(const ep_marks *marks, int width, int height, int side)
{
    ep_dilate(marks, width, height, side);
    invert(marks, width, height);
    ep_dilate(marks, width, height, side);
    invert(marks, width, height);
}
