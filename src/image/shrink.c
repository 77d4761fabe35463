/*
 * Rows are summed first, exactly, since that runs along memory and leaves few rows to narrow.
 * Along an axis, places are counted in units that make both kinds of pixel whole: one of the result
 * is as long as the region has pixels, and one of the picture as the result has.
 */
#include "image/shrink.h"

#include "base/common.h"

#include <string.h>

struct shrinker {
    shrink_plan plan;
    raster result;
    int taps;        /* the most pixels of a row that one of the result covers */
    size_t left;     /* the first sample of a row that counts */
    size_t count;    /* and how many do */
    int32_t *sums;   /* of those, down the rows so far, with zeros after them for idle taps */
    int32_t *firsts; /* for each sample of the result, its first in the sums */
    float *weights;  /* a row of them for each tap */
    float *averages;
};

typedef struct axis {
    int64_t start;    /* of the region */
    int64_t from, to; /* the length of a pixel that comes, and of one of the result */
} axis;

static axis axis_of(int start, int length, int result_length, int reduction)
{
    return (axis){(int64_t)start * result_length, (int64_t)reduction * result_length, length};
}

static int overlap(axis axis, int64_t from, int64_t to)
{
    const int64_t start = axis.start + to * axis.to;
    const int64_t end = EP_MIN((from + 1) * axis.from, start + axis.to);
    return (int)EP_MAX(end - EP_MAX(from * axis.from, start), 0);
}

static bool only_crops(const shrink_plan *plan)
{
    return plan->width == plan->region.width && plan->height == plan->region.height;
}

static shrinker measure(const shrink_plan *plan)
{
    const region region = plan->region;
    const int first = region.left / plan->reduction;
    const int last = (region.left + region.width - 1) / plan->reduction;
    return (shrinker){.plan = *plan,
                      .taps = (region.width - 1) / (plan->reduction * plan->width) + 2,
                      .left = (size_t)first * (size_t)plan->channels,
                      .count = (size_t)(last + 1 - first) * (size_t)plan->channels};
}

static size_t padded_count(const shrinker *shrinker)
{
    return shrinker->count + (size_t)shrinker->taps * (size_t)shrinker->plan.channels;
}

size_t shrink_bytes(const shrink_plan *plan)
{
    const shrinker sizes = measure(plan);
    const size_t samples = (size_t)plan->width * (size_t)plan->channels;
    const size_t tables = sizeof(int32_t) * (padded_count(&sizes) + samples) +
                          sizeof(float) * samples * ((size_t)sizes.taps + 1);
    return sizeof sizes + (only_crops(plan) ? 0 : tables);
}

static void weigh_columns(const shrinker *shrinker)
{
    const shrink_plan *plan = &shrinker->plan;
    const axis across =
        axis_of(plan->region.left, plan->region.width, plan->width, plan->reduction);
    const float share = 1 / ((float)plan->region.width * (float)plan->region.height);
    const int samples = plan->width * plan->channels;
    for (int i = 0; i < samples; i++) {
        const int x = i / plan->channels;
        const int first = (int)((across.start + x * across.to) / across.from);
        shrinker->firsts[i] = first * plan->channels + i % plan->channels - (int)shrinker->left;
        for (int tap = 0; tap < shrinker->taps; tap++)
            shrinker->weights[tap * samples + i] = (float)overlap(across, first + tap, x) * share;
    }
}

shrinker *shrink_start(void *memory, const shrink_plan *plan, const raster *result)
{
    shrinker *shrinker = memset(memory, 0, shrink_bytes(plan));
    *shrinker = measure(plan);
    shrinker->result = *result;
    if (only_crops(plan))
        return shrinker;
    const size_t samples = raster_row_bytes(result);
    shrinker->sums = (void *)(shrinker + 1);
    shrinker->firsts = shrinker->sums + padded_count(shrinker);
    shrinker->averages = (void *)(shrinker->firsts + samples);
    shrinker->weights = shrinker->averages + samples;
    weigh_columns(shrinker);
    return shrinker;
}

/* A weight is at most a side, so the products widen from 16 bits, which vectors do well. */
static void add_row(int32_t *restrict sums, const uint8_t *restrict row, uint16_t weight,
                    size_t count)
{
    for (size_t i = 0; i < count; i++)
        sums[i] += (int32_t)((uint32_t)row[i] * weight);
}

/*
 * Colours count by their alpha, so that hidden ones do not show. One is added to it, so that they
 * survive where it is 0 everywhere, and turns out to be no alpha.
 */
static void add_row_by_alpha(int32_t *sums, const uint8_t *row, int weight, size_t count,
                             size_t colours)
{
    for (size_t i = 0; i < count; i += colours + 1) {
        const int32_t share = (row[i + colours] + 1) * weight;
        for (size_t c = 0; c < colours; c++)
            sums[i + c] += row[i + c] * share;
        sums[i + colours] += share;
    }
}

static void divide_by_alpha(float *averages, size_t count, size_t colours)
{
    for (size_t i = 0; i < count; i += colours + 1) {
        for (size_t c = 0; c < colours; c++)
            averages[i + c] /= averages[i + colours];
        averages[i + colours] -= 1;
    }
}

static bool has_alpha(const shrinker *shrinker)
{
    return shrinker->plan.channels % 2 == 0;
}

static void add_tap(float *restrict averages, const int32_t *restrict sums,
                    const int32_t *restrict firsts, const float *restrict weights, size_t count)
{
    for (size_t i = 0; i < count; i++)
        averages[i] += (float)sums[firsts[i]] * weights[i];
}

static void round_row(uint8_t *restrict to, const float *restrict averages, size_t count)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (uint8_t)EP_MIN((int32_t)(averages[i] + 0.5F), UINT8_MAX);
}

static void finish_row(const shrinker *shrinker, int y)
{
    const size_t samples = raster_row_bytes(&shrinker->result);
    for (size_t tap = 0; tap < (size_t)shrinker->taps; tap++)
        add_tap(shrinker->averages, shrinker->sums + tap * (size_t)shrinker->plan.channels,
                shrinker->firsts, shrinker->weights + tap * samples, samples);
    if (has_alpha(shrinker))
        divide_by_alpha(shrinker->averages, samples, (size_t)shrinker->plan.channels - 1);
    round_row(raster_row(&shrinker->result, y), shrinker->averages, samples);
    memset(shrinker->averages, 0, samples * sizeof *shrinker->averages);
    memset(shrinker->sums, 0, shrinker->count * sizeof *shrinker->sums);
}

/* Adds a row to one of the result's, and finishes that if it was the last to come. */
static void share_row(const shrinker *shrinker, axis down, int y, const uint8_t *row, int result_y)
{
    const int weight = overlap(down, y, result_y);
    if (result_y < 0 || result_y >= shrinker->plan.height || weight == 0)
        return;
    if (has_alpha(shrinker))
        add_row_by_alpha(shrinker->sums, row, weight, shrinker->count,
                         (size_t)shrinker->plan.channels - 1);
    else
        add_row(shrinker->sums, row, (uint16_t)weight, shrinker->count);
    if (overlap(down, shrinker->plan.is_bottom_up ? y - 1 : y + 1, result_y) == 0)
        finish_row(shrinker, result_y);
}

void shrink_take_row(shrinker *shrinker, int y, const uint8_t *row)
{
    const shrink_plan *plan = &shrinker->plan;
    const region region = plan->region;
    row += shrinker->left;
    if (only_crops(plan)) {
        if (y >= region.top && y < region.top + region.height)
            memcpy(raster_row(&shrinker->result, y - region.top), row, shrinker->count);
        return;
    }
    /* A row lies in at most two of the result's. */
    const axis down = axis_of(region.top, region.height, plan->height, plan->reduction);
    const int upper = (int)((y * down.from - down.start) / down.to);
    share_row(shrinker, down, y, row, upper + plan->is_bottom_up);
    share_row(shrinker, down, y, row, upper + !plan->is_bottom_up);
}
