#include "cpu/hysteresis.h"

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
} flood;

static void clear_outside(uint64_t *bitmap, int width, int height)
{
    const size_t pitch = ep_bitmap_row_bytes(width) / sizeof *bitmap,
                 bottom = ((size_t)height + 1) * pitch;
    const uint64_t inside_last_word = UINT64_MAX >> (-(unsigned)width % 64);
    memset(bitmap, 0, pitch * sizeof *bitmap);
    for (size_t row = pitch; row < bottom; row += pitch) {
        bitmap[row] = 0;
        bitmap[row + pitch - 1] &= inside_last_word;
    }
    memset(bitmap + bottom, 0, (pitch + 1) * sizeof *bitmap);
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

static void touch_three_rows(flood *flood, size_t word, uint64_t touched)
{
    touch(flood, word - flood->pitch, touched);
    touch(flood, word, touched);
    touch(flood, word + flood->pitch, touched);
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
    touch(flood, word - flood->pitch, widen(edges));
    touch(flood, word + flood->pitch, widen(edges));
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

/* Finds every weak pixel beside a strong one, and follows its chains to their ends. */
static void flood_all(flood *flood, size_t first, size_t end)
{
    uint64_t left = 0, here = edges_in_three_rows(flood, first);
    for (size_t word = first; word < end; word++) {
        const uint64_t right = edges_in_three_rows(flood, word + 1);
        touch(flood, word, widen(here) | left >> 63 | right << 63);
        while (flood->top != BOTTOM)
            spread_from_top(flood);
        left = here;
        here = right;
    }
}

void ep_trace_edges(void *block, int width, int height)
{
    const ep_marks marks = ep_marks_in(block, width, height);
    uint64_t *bitmaps = block;
    flood flood = {.pitch = marks.pitch,
                   .weak = bitmaps,
                   .edges = bitmaps + marks.words,
                   .below = (uint32_t *)(bitmaps + 2 * marks.words),
                   .top = BOTTOM};
    clear_outside(flood.weak, width, height);
    clear_outside(flood.edges, width, height);
    memset(flood.below, NOT_STACKED, marks.words * sizeof *flood.below);
    flood_all(&flood, marks.pitch + 1, ((size_t)height + 1) * marks.pitch);
}
