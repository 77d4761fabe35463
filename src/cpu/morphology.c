#include "cpu/morphology.h"

#include "base/common.h"
#include "edgepipe.h"

#include <string.h>

enum {
    MAX_ROW_WORDS = EP_MAX_SIDE / 64,
    RUN_WORDS = 2 * MAX_ROW_WORDS, /* they hold any row, and stay in the first cache */
};

static const uint64_t *nearest_row(ep_bitmap bitmap, int y)
{
    return ep_bitmap_row(bitmap, EP_MIN(EP_MAX(y, 0), bitmap.height - 1));
}

static void join_rows(uint64_t *restrict to, const uint64_t *a, const uint64_t *b, size_t words)
{
    for (size_t i = 0; i < words; i++)
        to[i] = a[i] | b[i];
}

static void add_row(uint64_t *restrict to, const uint64_t *from, size_t words)
{
    for (size_t i = 0; i < words; i++)
        to[i] |= from[i];
}

/*
 * For at most 2 reach + 1 rows, whose squares then have one row in common. What lies above that row
 * is gathered going up, and the rest going down, so a large square costs no more than a small one.
 */
static void spread_down(ep_bitmap from, ep_bitmap to, int reach, int first_row, int last_row)
{
    const size_t words = to.pitch - 1;
    uint64_t gathered[MAX_ROW_WORDS];
    memset(gathered, 0, words * sizeof *gathered);
    for (int y = last_row; y >= first_row; y--)
        join_rows(ep_bitmap_row(to, y), nearest_row(from, y - reach),
                  y == last_row ? gathered : ep_bitmap_row(to, y + 1), words);
    for (int y = first_row, next = last_row - reach + 1; y <= last_row; y++) {
        for (; next <= y + reach; next++)
            add_row(gathered, nearest_row(from, next), words);
        add_row(ep_bitmap_row(to, y), gathered, words);
    }
}

/* Each pixel is repeated `step` pixels away on both sides. */
static void repeat_across(uint64_t *restrict to, const uint64_t *from, size_t words, int step)
{
    const uint64_t *before = from - 1, *after = from + 1;
    for (size_t i = 0; i < words; i++)
        to[i] = from[i] | (from[i] << step | before[i] >> (64 - step)) |
                (from[i] >> step | after[i] << (64 - step));
}

/*
 * The rows are taken as one run of words, as no pixel gets across the spare word between two. The
 * reach doubles with each step: a longer one would leave gaps beside the frame's border.
 */
static void spread_across(ep_bitmap bitmap, int reach, int first_row, int end_row)
{
    const size_t words = (size_t)(end_row - first_row) * bitmap.pitch - 1;
    uint64_t *run = ep_bitmap_row(bitmap, first_row), copy[1 + RUN_WORDS];
    copy[0] = copy[1 + words] = 0;
    for (int reached = 0; reached < reach; reached = 2 * reached + 1) {
        memcpy(copy + 1, run, words * sizeof *run);
        repeat_across(run, copy + 1, words, EP_MIN(reached + 1, reach - reached));
    }
    for (int y = first_row; y < end_row; y++)
        ep_clear_beyond_row(ep_bitmap_row(bitmap, y), bitmap.pitch, bitmap.width);
}

void ep_dilate(ep_bitmap from, ep_bitmap to, int side, int first_row, int end_row)
{
    const int run_rows = (int)(RUN_WORDS / to.pitch);
    for (int y = first_row; y < end_row; y += side)
        spread_down(from, to, side / 2, y, EP_MIN(y + side, end_row) - 1);
    for (int y = first_row; y < end_row; y += run_rows)
        spread_across(to, side / 2, y, EP_MIN(y + run_rows, end_row));
}

void ep_invert(ep_bitmap bitmap, int first_row, int end_row)
{
    for (int y = first_row; y < end_row; y++) {
        uint64_t *row = ep_bitmap_row(bitmap, y);
        for (size_t i = 0; i < bitmap.pitch - 1; i++)
            row[i] = ~row[i];
        ep_clear_beyond_row(row, bitmap.pitch, bitmap.width);
    }
}
