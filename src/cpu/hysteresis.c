#include "cpu/hysteresis.h"

#include "base/common.h"
#include "filter/marks.h"

#include <string.h>

enum {
    NOT_STACKED = 0,
    BOTTOM = 1, /* a spare word's index, so never a stacked one's */
};

static const uint64_t FIRST_BIT = 1, LAST_BIT = (uint64_t)1 << 63;

/* Words are indexed from the start of a bitmap, spare ones included. */
typedef struct flood {
    size_t pitch;
    uint64_t *weak;  /* a pixel moves from here */
    uint64_t *edges; /* to here, where the strong ones already are */
    /* A stack of the words whose new edges have yet to spread. Each is on it at most once. */
    uint32_t *below;
    uint32_t top;
    size_t first, count; /* the words that it may touch */
} flood;

static size_t start_of_row(const flood *flood, int y)
{
    return ((size_t)y + 1) * flood->pitch + 1;
}

/* Each of its rows comes with the spare word that follows it. */
static flood flood_within(void *block, int width, int height, int first_row, int end_row)
{
    const ep_marks marks = ep_marks_in(block, width, height);
    uint64_t *bitmaps = block;
    flood flood = {.pitch = marks.pitch,
                   .weak = bitmaps,
                   .edges = bitmaps + marks.words,
                   .below = (uint32_t *)(bitmaps + 2 * marks.words),
                   .top = BOTTOM,
                   .count = (size_t)(end_row - first_row) * marks.pitch};
    flood.first = start_of_row(&flood, first_row);
    return flood;
}

/* A spare word is never stacked, so its place in the stack is free to say where a band ends. */
static uint32_t *end_of_band(const flood *flood, int first_row)
{
    return &flood->below[start_of_row(flood, first_row + 1) - 1];
}

static void clear_after_rows(const flood *flood, uint64_t *bitmap, int width)
{
    const size_t pitch = flood->pitch, end = flood->first + flood->count;
    for (size_t row = flood->first; row < end; row += pitch)
        ep_clear_beyond_row(bitmap + row, pitch, width);
}

static void clear_above_and_below(const flood *flood, uint64_t *bitmap)
{
    memset(bitmap, 0, flood->first * sizeof *bitmap);
    memset(bitmap + flood->first + flood->count, 0, flood->pitch * sizeof *bitmap);
}

/* The runs of ones in `ground` that hold one of the seeds. */
static uint64_t fill_runs(uint64_t seeds, uint64_t ground)
{
    /* Adding a seed carries upward through its run. Downward, the reach doubles with each step. */
    seeds |= ground & ~(ground + seeds);
    for (int reach = 1; seeds >> 1 & ground & ~seeds; reach *= 2) {
        seeds |= seeds >> reach & ground;
        ground &= ground >> reach;
    }
    return seeds;
}

static inline void touch(flood *flood, size_t word, uint64_t touched)
{
    const uint64_t seeds = touched & flood->weak[word];
    if (!seeds)
        return;
    const uint64_t joined = fill_runs(seeds, flood->weak[word]);
    flood->weak[word] ^= joined;
    flood->edges[word] |= joined;
    if (flood->below[word] == NOT_STACKED) {
        flood->below[word] = flood->top;
        flood->top = (uint32_t)word;
    }
}

static inline void touch_if_within(flood *flood, size_t word, uint64_t touched)
{
    if (word - flood->first < flood->count)
        touch(flood, word, touched);
}

static inline void touch_three_rows(flood *flood, size_t word, uint64_t touched)
{
    touch_if_within(flood, word - flood->pitch, touched);
    touch_if_within(flood, word, touched);
    touch_if_within(flood, word + flood->pitch, touched);
}

static uint64_t widen(uint64_t bits)
{
    return bits | bits << 1 | bits >> 1;
}

/* A word is stacked only when it gains an edge, so this runs at most once for each pixel. */
static void spread_from_top(flood *flood)
{
    const size_t word = flood->top;
    const uint64_t edges = flood->edges[word];
    flood->top = flood->below[word];
    flood->below[word] = NOT_STACKED;
    touch_if_within(flood, word - flood->pitch, widen(edges));
    touch_if_within(flood, word + flood->pitch, widen(edges));
    if (edges & FIRST_BIT)
        touch_three_rows(flood, word - 1, LAST_BIT);
    if (edges & LAST_BIT)
        touch_three_rows(flood, word + 1, FIRST_BIT);
}

static uint64_t edges_in_three_rows(const flood *flood, size_t word)
{
    return flood->edges[word - flood->pitch] | flood->edges[word] |
           flood->edges[word + flood->pitch];
}

/*
 * Finds every weak pixel of these rows that is beside an edge, and follows its chains to their
 * ends. It reads one more row on each side. A copy of the flood can stay in registers.
 */
static void flood_from_rows(flood flood, int first_row, int end_row)
{
    if (first_row >= end_row)
        return;
    const size_t first = start_of_row(&flood, first_row), end = start_of_row(&flood, end_row) - 1;
    uint64_t left = 0, here = edges_in_three_rows(&flood, first);
    for (size_t word = first; word < end; word++) {
        const uint64_t right = edges_in_three_rows(&flood, word + 1);
        touch(&flood, word, widen(here) | left >> 63 | right << 63);
        while (flood.top != BOTTOM)
            spread_from_top(&flood);
        left = here;
        here = right;
    }
}

/* The first and last rows have neighbours in other bands, and are searched with the seams. */
void ep_trace_band(void *block, int width, int height, int first_row, int end_row)
{
    const flood band = flood_within(block, width, height, first_row, end_row);
    clear_after_rows(&band, band.weak, width);
    clear_after_rows(&band, band.edges, width);
    memset(band.below + band.first, NOT_STACKED, band.count * sizeof *band.below);
    *end_of_band(&band, first_row) = (uint32_t)end_row;
    flood_from_rows(band, first_row + 1, end_row - 1);
}

void ep_trace_seams(void *block, int width, int height)
{
    const flood frame = flood_within(block, width, height, 0, height);
    clear_above_and_below(&frame, frame.weak);
    clear_above_and_below(&frame, frame.edges);
    for (int seam = 0; seam < height; seam = (int)*end_of_band(&frame, seam))
        flood_from_rows(frame, EP_MAX(seam - 1, 0), seam + 1);
    flood_from_rows(frame, height - 1, height);
}
