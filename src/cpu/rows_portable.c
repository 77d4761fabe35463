/* Plain C, in loops that compilers can vectorise. */
#include "cpu/rows.h"

#include <math.h>
#include <stdlib.h>

enum {
    BLOCK = 32
};

static void to_grey(ep_packing packing, const uint8_t *from, uint8_t *to, int width)
{
    const int bytes = packing.bytes, offset = packing.offset;
    for (int x = 0; x < width; x++) {
        const uint8_t *pixel = from + (bytes == EP_PACKED_TENS ? x * 10 / 8 : x * bytes);
        if (bytes == EP_PACKED_TENS)
            to[x] = (uint8_t)((pixel[0] | pixel[1] << 8) >> (x * 10 % 8 + 2));
        else if (bytes == 2)
            to[x] = pixel[offset];
        else
            to[x] = grey_from_rgb(pixel[offset], pixel[1], pixel[2 - offset]);
    }
}

static void blur_down(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums, int samples)
{
    for (int x = 0; x < samples; x++)
        sums[x] = 0;
    for (int k = 0; k <= 2 * plan->radius; k++) {
        const uint8_t *row = rows[k];
        const uint16_t tap = plan->taps[k];
        for (int x = 0; x < samples; x++)
            sums[x] = (uint16_t)(sums[x] + tap * row[x]);
    }
}

static void blur_across(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int samples,
                        int channels)
{
    for (int x = 0; x < samples; x += BLOCK) {
        uint32_t totals[BLOCK] = {0};
        for (int k = 0; k <= 2 * plan->radius; k++) {
            const uint16_t *window = &sums[x + (k - plan->radius) * channels];
            for (int i = 0; i < BLOCK; i++)
                totals[i] += (uint32_t)plan->taps[k] * window[i];
        }
        for (int i = 0; i < EP_MIN(BLOCK, samples - x); i++)
            blurred[x + i] = (uint8_t)((totals[i] + 32768) >> 16);
    }
}

typedef struct gradient {
    int x, y;
} gradient;

static inline gradient sobel(const uint8_t *above, const uint8_t *row, const uint8_t *below)
{
    const int falling = below[1] - above[-1], rising = above[1] - below[-1];
    return (gradient){falling + rising + 2 * (row[1] - row[-1]),
                      falling - rising + 2 * (below[0] - above[0])};
}

static int magnitude(ep_edges edges, const uint8_t *above, const uint8_t *row, const uint8_t *below)
{
    const gradient g = sobel(above, row, below);
    switch (edges) {
    case EP_EDGES_L1:
        return abs(g.x) + abs(g.y);
    case EP_EDGES_L2:
        return (int)lrintf(sqrtf((float)(g.x * g.x + g.y * g.y)));
    case EP_EDGES_X:
        return abs(g.x);
    case EP_EDGES_Y:
        return abs(g.y);
    default:
        return row[0];
    }
}

static inline uint8_t in_range(bool is_limited, int pixel)
{
    const int steps = EP_LIMITED_WHITE - EP_LIMITED_BLACK;
    return (uint8_t)(is_limited ? EP_LIMITED_BLACK + (steps * pixel + 127) / 255 : pixel);
}

static void find_edges(const ep_plan *plan, const uint8_t *const rows[3], uint8_t *out, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    const ep_edges edges = plan->edges;
    const int cutoff = plan->cutoff, gain = plan->gain;
    const bool is_limited = plan->is_limited;
    for (int x = 0; x < width; x++) {
        const int m = magnitude(edges, above + x, row + x, below + x);
        if (cutoff != EP_NO_THRESHOLD)
            out[x] = in_range(is_limited, m > cutoff ? 255 : 0);
        else
            out[x] = in_range(is_limited, EP_MIN(255, (m * gain + 128) >> 8));
    }
}

static void find_gradients(const uint8_t *const rows[3], uint8_t *gx, uint8_t *gy, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    for (size_t x = 0; x < (size_t)width; x++) {
        const gradient g = sobel(above + x, row + x, below + x);
        memcpy(gx + 2 * x, &(int16_t){(int16_t)g.x}, 2);
        memcpy(gy + 2 * x, &(int16_t){(int16_t)g.y}, 2);
    }
}

static void measure(const ep_plan *plan, const uint8_t *const rows[3], void *magnitudes, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    const bool is_squared = plan->edges == EP_EDGES_L2;
    int32_t *m = magnitudes;
    for (int x = 0; x < width; x++) {
        const gradient g = sobel(above + x, row + x, below + x);
        m[x] = is_squared ? g.x * g.x + g.y * g.y : abs(g.x) + abs(g.y);
    }
    ep_clear_sides(m, sizeof *m, width);
}

/* Of two equal magnitudes side by side or one above the other, the first is the peak. */
static bool is_peak(const ep_thinning *row, int x)
{
    const int32_t *above = row->magnitudes[0], *m = row->magnitudes[1], *below = row->magnitudes[2];
    const gradient g = sobel(row->blurred[0] + x, row->blurred[1] + x, row->blurred[2] + x);
    const int t = abs(g.x) * EP_TAN_22_5 >> 15;
    if (abs(g.y) <= t)
        return m[x] > m[x - 1] && m[x] >= m[x + 1];
    if (abs(g.y) > t + 2 * abs(g.x))
        return m[x] > above[x] && m[x] >= below[x];
    const int lean = (g.x ^ g.y) >= 0 ? 1 : -1;
    return m[x] > above[x - lean] && m[x] > below[x + lean];
}

static void thin(const ep_plan *plan, const ep_thinning *row, int width)
{
    const int32_t *m = row->magnitudes[1];
    for (int x = 0; x < width; x++) {
        if (x % 64 == 0)
            row->weak[x / 64] = row->strong[x / 64] = 0;
        if (m[x] > plan->low && is_peak(row, x))
            (m[x] > plan->high ? row->strong : row->weak)[x / 64] |= (uint64_t)1 << x % 64;
    }
}

static void expand(const ep_plan *plan, const uint64_t *bits, uint8_t *out, int width)
{
    const uint8_t black = in_range(plan->is_limited, 0), white = in_range(plan->is_limited, 255);
    for (int x = 0; x < width; x++)
        out[x] = bits[x / 64] >> x % 64 & 1 ? white : black;
}

void ep_paint_bytes(const ep_brush *brush, uint64_t edges, const uint8_t *from, uint8_t *to,
                    size_t bytes)
{
    if (to != from)
        memcpy(to, from, bytes);
    for (size_t k = 0; edges && k < bytes; k++)
        if (edges >> 8 * brush->byte_of_word[k] & brush->bits[k])
            to[k] = brush->paint[k];
}

static void paint(const ep_brush *brush, ep_stroke stroke, size_t words)
{
    for (size_t i = 0, at = 0; i < words; i++, at += brush->bytes)
        ep_paint_bytes(brush, stroke.upper[i] | stroke.lower[i], stroke.from + at, stroke.to + at,
                       brush->bytes);
}

ep_sums ep_sum_laplacian_from(const uint8_t *const rows[3], int first_x, int width)
{
    const uint8_t *above = rows[0], *row = rows[1], *below = rows[2];
    ep_sums sums = {.pixels = (uint32_t)width};
    for (int x = first_x; x < width; x++) {
        const int value = above[x] + below[x] + row[x - 1] + row[x + 1] - 4 * row[x];
        sums.values += value;
        sums.squares += (uint32_t)(value * value);
    }
    return sums;
}

static ep_sums sum_laplacian(const uint8_t *const rows[3], int width)
{
    return ep_sum_laplacian_from(rows, 0, width);
}

const ep_row_kernels ep_rows_portable = {.name = "portable",
                                         .min_width = 1,
                                         .to_grey = to_grey,
                                         .blur_down = blur_down,
                                         .blur_across = blur_across,
                                         .find_edges = find_edges,
                                         .find_gradients = find_gradients,
                                         .measure = measure,
                                         .thin = thin,
                                         .expand = expand,
                                         .paint = paint,
                                         .sum_laplacian = sum_laplacian};
