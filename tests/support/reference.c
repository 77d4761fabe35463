#include "support/reference.h"

#include <math.h>
#include <stdlib.h>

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
        size = params->sigma > 0 ? (int)nearbyint(6 * params->sigma + 1) | 1 : 5;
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

static int magnitude(const ep_params *params, int width, int height, const int *blurred, int x,
                     int y)
{
    int gx = 0, gy = 0;
    for (int dy = -1; dy <= 1; dy++) {
        for (int dx = -1; dx <= 1; dx++) {
            const int pixel =
                blurred[inside(params, y + dy, height) * width + inside(params, x + dx, width)];
            gx += dx * (2 - abs(dy)) * pixel;
            gy += dy * (2 - abs(dx)) * pixel;
        }
    }
    const int squares = gx * gx + gy * gy, root = (int)sqrt(squares);
    const int by_kind[] = {abs(gx) + abs(gy), root + (squares > root * root + root), abs(gx),
                           abs(gy), blurred[y * width + x]};
    return by_kind[params->edges];
}

void reference_filter(const ep_params *params, int width, int height, const uint8_t *input,
                      uint8_t *output)
{
    const size_t count = (size_t)width * (size_t)height;
    int *planes = calloc(2 * count, sizeof *planes);
    if (!planes)
        abort();
    blur(params, width, height, input, planes, planes + count);
    const int gain = (int)nearbyint(256 * params->gain);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            int out = (magnitude(params, width, height, planes + count, x, y) * gain + 128) >> 8;
            out = out > 255 ? 255 : out;
            if (params->threshold >= 0)
                out = out > params->threshold ? 255 : 0;
            output[y * width + x] = (uint8_t)out;
        }
    }
    free(planes);
}
