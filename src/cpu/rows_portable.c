/* Plain C, in loops that compilers can vectorise. */
#include "cpu/rows.h"

#include <math.h>
#include <stdlib.h>

enum {
    BLOCK = 32
};

static void blur_down(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums, int width)
{
    for (int x = 0; x < width; x++)
        sums[x] = 0;
    for (int k = 0; k <= 2 * plan->radius; k++) {
        const uint8_t *row = rows[k];
        const uint16_t tap = plan->taps[k];
        for (int x = 0; x < width; x++)
            sums[x] = (uint16_t)(sums[x] + tap * row[x]);
    }
}

static void blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int width)
{
    for (int x = 0; x < width; x += BLOCK) {
        const uint16_t *window = sums + x - plan->radius;
        uint32_t totals[BLOCK] = {0};
        for (int k = 0; k <= 2 * plan->radius; k++)
            for (int i = 0; i < BLOCK; i++)
                totals[i] += (uint32_t)plan->taps[k] * window[i + k];
        for (int i = 0; i < EP_MIN(BLOCK, width - x); i++)
            blurred[x + i] = (uint8_t)((totals[i] + 32768) >> 16);
    }
}

static int magnitude(ep_edges edges, const uint8_t *above, const uint8_t *row, const uint8_t *below)
{
    const int falling = below[1] - above[-1], rising = above[1] - below[-1];
    const int gx = falling + rising + 2 * (row[1] - row[-1]);
    const int gy = falling - rising + 2 * (below[0] - above[0]);
    switch (edges) {
    case EP_EDGES_L1:
        return abs(gx) + abs(gy);
    case EP_EDGES_L2:
        return (int)lrintf(sqrtf((float)(gx * gx + gy * gy)));
    case EP_EDGES_X:
        return abs(gx);
    case EP_EDGES_Y:
        return abs(gy);
    default:
        return row[0];
    }
}

static void find_edges(const ep_plan *plan, const uint8_t *const rows[3], uint8_t *out, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    const ep_edges edges = plan->edges;
    const int cutoff = plan->cutoff, gain = plan->gain;
    for (int x = 0; x < width; x++) {
        const int m = magnitude(edges, above + x, row + x, below + x);
        if (cutoff != EP_NO_THRESHOLD)
            out[x] = m > cutoff ? 255 : 0;
        else
            out[x] = (uint8_t)EP_MIN(255, (m * gain + 128) >> 8);
    }
}

const ep_row_kernels ep_rows_portable = {"portable", 1, blur_down, blur_across, find_edges};
