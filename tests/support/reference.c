#include "support/reference.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

int random_below(uint64_t *state, int bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 33) % (uint64_t)bound);
}

static int find_taps(const ep_params *params, int *taps)
{
    static const int CLASSIC[5][9] = {{256},
                                      {64, 128, 64},
                                      {16, 64, 96, 64, 16},
                                      {8, 28, 56, 72, 56, 28, 8},
                                      {4, 13, 30, 51, 60, 51, 30, 13, 4}};
    int size = params->blur;
    if (size == 0)
        size = params->sigma > 0 ? (int)nearbyint(6 * params->sigma + 1) | 1
               : params->score   ? 1
                                 : 5;
    const int radius = size / 2;
    if (params->sigma == 0 && size <= 9) {
        for (int i = 0; i < size; i++)
            taps[i] = CLASSIC[radius][i];
        return radius;
    }
    const double sigma = params->sigma > 0 ? params->sigma : 0.15 * size + 0.35;
    double total = 0, error = 0;
    for (int x = -radius; x <= radius; x++)
        total += exp(-x * x / (2 * sigma * sigma));
    taps[radius] = 256;
    for (int x = radius; x > 0; x--) {
        const double exact = 256 * exp(-x * x / (2 * sigma * sigma)) / total + error;
        taps[radius - x] = taps[radius + x] = (int)nearbyint(exact);
        error = exact - taps[radius - x];
        taps[radius] -= 2 * taps[radius - x];
    }
    return radius;
}

static int inside(const ep_params *params, int index, int size)
{
    if (index >= 0 && index < size)
        return index;
    if (params->border == EP_BORDER_REPLICATE || size == 1)
        return index < 0 ? 0 : size - 1;
    const int period = 2 * size - 2, phase = abs(index) % period;
    return phase < size ? phase : period - phase;
}

static void blur(const ep_params *params, int width, int height, const uint8_t *input, int *across,
                 int *blurred)
{
    int taps[63] = {0};
    const int radius = find_taps(params, taps);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            for (int k = -radius; k <= radius; k++)
                across[y * width + x] +=
                    taps[radius + k] * input[y * width + inside(params, x + k, width)];
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int sum = 0;
            for (int k = -radius; k <= radius; k++)
                sum += taps[radius + k] * across[inside(params, y + k, height) * width + x];
            blurred[y * width + x] = (sum + 32768) >> 16;
        }
    }
}

typedef struct plane {
    int width, height;
    int *values;
} plane;

static void *zeroed(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        abort();
    return memory;
}

static void sobel(const ep_params *params, plane blurred, int x, int y, int *gx, int *gy)
{
    *gx = *gy = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            const int pixel =
                blurred.values[inside(params, y + dy, blurred.height) * blurred.width +
                               inside(params, x + dx, blurred.width)];
            *gx += dx * (2 - abs(dy)) * pixel;
            *gy += dy * (2 - abs(dx)) * pixel;
        }
    }
}

static uint8_t edge_pixel(const ep_params *params, int gx, int gy, int blurred)
{
    const int squares = gx * gx + gy * gy, root = (int)sqrt(squares);
    const int by_kind[] = {abs(gx) + abs(gy), root + (squares > root * root + root), abs(gx),
                           abs(gy), blurred};
    const int out = (by_kind[params->edges] * (int)nearbyint(256 * params->gain) + 128) >> 8;
    if (params->threshold >= 0)
        return (out > 255 ? 255 : out) > params->threshold ? 255 : 0;
    return (uint8_t)(out > 255 ? 255 : out);
}

static void edges(const ep_params *params, plane blurred, uint8_t *output)
{
    const size_t count = (size_t)blurred.width * (size_t)blurred.height;
    for (size_t i = 0; i < count; i++) {
        int gx, gy;
        sobel(params, blurred, (int)i % blurred.width, (int)i / blurred.width, &gx, &gy);
        if (params->edges == EP_EDGES_GRADIENTS) {
            memcpy(output + 2 * i, &(int16_t){(int16_t)gx}, 2);
            memcpy(output + 2 * (count + i), &(int16_t){(int16_t)gy}, 2);
        } else {
            output[i] = edge_pixel(params, gx, gy, blurred.values[i]);
        }
    }
}

static int value_or_zero(plane plane, int x, int y)
{
    return x >= 0 && x < plane.width && y >= 0 && y < plane.height
               ? plane.values[y * plane.width + x]
               : 0;
}

static bool is_peak(plane m, int x, int y, int gx, int gy)
{
    const long long size_x = abs(gx), size_y = 32768LL * abs(gy);
    const int here = value_or_zero(m, x, y), lean = (gx ^ gy) >= 0 ? 1 : -1;
    if (size_y < 13573 * size_x)
        return here > value_or_zero(m, x - 1, y) && here >= value_or_zero(m, x + 1, y);
    if (size_y > 79109 * size_x)
        return here > value_or_zero(m, x, y - 1) && here >= value_or_zero(m, x, y + 1);
    return here > value_or_zero(m, x - lean, y - 1) && here > value_or_zero(m, x + lean, y + 1);
}

static double canny_level(const ep_params *params, double threshold)
{
    return floor(params->edges == EP_EDGES_L2 ? pow(fmin(threshold, 32767), 2) : threshold);
}

/* `queue` holds the strong pixels, which are no longer candidates. */
static void follow_candidates(plane candidates, int *queue, int queued, uint8_t *output)
{
    for (int next = 0; next < queued; next++) {
        output[queue[next]] = 255;
        for (int around = 0; around < 9; around++) {
            const int x = queue[next] % candidates.width + around % 3 - 1;
            const int y = queue[next] / candidates.width + around / 3 - 1;
            if (value_or_zero(candidates, x, y)) {
                queue[queued] = y * candidates.width + x;
                candidates.values[queue[queued++]] = 0;
            }
        }
    }
}

static void canny(const ep_params *params, plane blurred, uint8_t *output)
{
    const ep_params replicating = {.border = EP_BORDER_REPLICATE};
    const double low = canny_level(params, fmin(params->canny_low, params->canny_high));
    const double high = canny_level(params, fmax(params->canny_low, params->canny_high));
    const int width = blurred.width, count = width * blurred.height;
    int *gx = zeroed(5 * (size_t)count, sizeof *gx), *gy = gx + count, *queue = gy + count;
    const plane m = {width, blurred.height, queue + count};
    const plane candidates = {width, blurred.height, m.values + count};
    for (int i = 0; i < count; i++) {
        sobel(&replicating, blurred, i % width, i / width, &gx[i], &gy[i]);
        m.values[i] =
            params->edges == EP_EDGES_L2 ? gx[i] * gx[i] + gy[i] * gy[i] : abs(gx[i]) + abs(gy[i]);
    }
    int queued = 0;
    for (int i = 0; i < count; i++) {
        const bool is_candidate =
            m.values[i] > low && is_peak(m, i % width, i / width, gx[i], gy[i]);
        output[i] = 0;
        if (is_candidate && m.values[i] > high)
            queue[queued++] = i;
        else
            candidates.values[i] = is_candidate;
    }
    follow_candidates(candidates, queue, queued, output);
    free(gx);
}

/* A pixel becomes `value` if one in the square around it has that. It goes across, then down. */
static void spread(uint8_t value, int side, int width, int height, uint8_t *pixels)
{
    const size_t count = (size_t)width * (size_t)height;
    uint8_t *before = zeroed(count, 1);
    for (int is_down = 0; side && is_down < 2; is_down++) {
        memcpy(before, pixels, count);
        for (int i = 0; i < width * height; i++) {
            for (int k = -side / 2; before[i] == value && k <= side / 2; k++) {
                const int x = i % width + (is_down ? 0 : k), y = i / width + (is_down ? k : 0);
                if (x >= 0 && x < width && y >= 0 && y < height)
                    pixels[y * width + x] = value;
            }
        }
    }
    free(before);
}

static int laplacian(const ep_params *params, plane blurred, int x, int y)
{
    const int *row = &blurred.values[(ptrdiff_t)y * blurred.width];
    return blurred.values[inside(params, y - 1, blurred.height) * blurred.width + x] +
           blurred.values[inside(params, y + 1, blurred.height) * blurred.width + x] +
           row[inside(params, x - 1, blurred.width)] + row[inside(params, x + 1, blurred.width)] -
           4 * row[x];
}

double reference_sharpness(const ep_params *params, int width, int height, const uint8_t *input)
{
    const int count = width * height;
    int *across = zeroed(2 * (size_t)count, sizeof *across);
    const plane blurred = {width, height, across + count};
    blur(params, width, height, input, across, blurred.values);
    long double values = 0, squares = 0;
    for (int i = 0; i < count; i++) {
        const int value = laplacian(params, blurred, i % width, i / width);
        values += value;
        squares += value * value;
    }
    free(across);
    return (double)((squares - values * values / count) / count);
}

void reference_filter(const ep_params *params, int width, int height, const uint8_t *input,
                      uint8_t *output)
{
    const size_t count = (size_t)width * (size_t)height;
    int *across = zeroed(2 * count, sizeof *across);
    const plane blurred = {width, height, across + count};
    blur(params, width, height, input, across, blurred.values);
    (params->canny_low >= 0 ? canny : edges)(params, blurred, output);
    spread(255, params->dilate + params->close, width, height, output);
    spread(0, params->close, width, height, output);
    for (size_t i = 0; params->range == EP_RANGE_LIMITED && i < count; i++)
        output[i] = (uint8_t)(16 + (219 * output[i] + 127) / 255);
    free(across);
}

void reference_channels(const ep_params *params, int width, int height, int channels,
                        const uint8_t *input, uint8_t *output)
{
    const size_t count = (size_t)width * (size_t)height, step = (size_t)channels;
    uint8_t *from = zeroed(2, count), *to = from + count;
    for (size_t channel = 0; channel < step; channel++) {
        for (size_t i = 0; i < count; i++)
            from[i] = input[i * step + channel];
        reference_filter(params, width, height, from, to);
        for (size_t i = 0; i < count; i++)
            output[i * step + channel] = to[i];
    }
    free(from);
}
