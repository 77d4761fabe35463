/*
 * Every instruction set or kernel variant against the reference, byte for byte.
 *
 *     pixels cpu|opencl|gpu [FIRST-]FILTERS [small|turns]
 *
 * The first filters are chosen to reach different code; the rest are random. FIRST skips some.
 * `small` leaves out the large frames, for simulators. `turns` gives each filter only one of the
 * variants, in turn, for emulators in which a build is slow. It needs no test framework, so that it
 * runs on any board.
 */
#include "cpu/native.h"
#include "inspect/measure.h"
#include "inspect/tuning.h"
#include "pipeline/context.h"
#include "support/reference.h"
#include "support/samples.h"

#include <stdlib.h>
#include <string.h>

typedef struct filter {
    double sigma, gain;
    int blur, threshold;
    ep_edges edges;
    ep_border border;
    double canny_low, canny_high;
    ep_range range;
    struct {
        int dilate, close, overlay;
        bool score;
    } back;
} filter;

#define PLAIN                                                                                      \
    {                                                                                              \
        0, 0, -1, false                                                                            \
    }
#define NO_CANNY -1, -1, EP_RANGE_FULL, PLAIN
#define LIMITED -1, -1, EP_RANGE_LIMITED, PLAIN
#define SCORE                                                                                      \
    -1, -1, EP_RANGE_FULL,                                                                         \
    {                                                                                              \
        0, 0, -1, true                                                                             \
    }

static const filter CHOSEN[] = {
    {0, 1, 0, -1, EP_EDGES_L1, EP_BORDER_REFLECT101, NO_CANNY},
    {0, 1, 0, -1, EP_EDGES_L1, EP_BORDER_REFLECT101, 30, 100, EP_RANGE_FULL, PLAIN},
    {0, 1, 0, -1, EP_EDGES_NONE, EP_BORDER_REFLECT101, NO_CANNY},
    {0, 1, 0, -1, EP_EDGES_GRADIENTS, EP_BORDER_REPLICATE, NO_CANNY},
    {1.1, 0.7, 5, -1, EP_EDGES_L2, EP_BORDER_REPLICATE, LIMITED},
    {1.4, 1, 0, -1, EP_EDGES_L2, EP_BORDER_REPLICATE, 70.5, 12.25, EP_RANGE_LIMITED, PLAIN},
    {2, 1, 0, 40, EP_EDGES_Y, EP_BORDER_REFLECT101, LIMITED},
    {0,
     1,
     0,
     -1,
     EP_EDGES_L1,
     EP_BORDER_REFLECT101,
     120,
     200,
     EP_RANGE_FULL,
     {0, 3, 0xff2060, false}},
    {0, 1, 0, -1, EP_EDGES_L1, EP_BORDER_REFLECT101, SCORE},
    {0, 1, 3, -1, EP_EDGES_L1, EP_BORDER_REPLICATE, SCORE},
    {0, 0.25, 1, -1, EP_EDGES_X, EP_BORDER_REPLICATE, NO_CANNY},
    {0, 1.5, 3, -1, EP_EDGES_NONE, EP_BORDER_REFLECT101, NO_CANNY},
    {0, 1, 1, -1, EP_EDGES_L2, EP_BORDER_REFLECT101, 0, 700, EP_RANGE_FULL, PLAIN},
    {0, 64, 63, -1, EP_EDGES_L1, EP_BORDER_REFLECT101, NO_CANNY},
    {0, 1.0 / 256, 1, -1, EP_EDGES_L2, EP_BORDER_REFLECT101, NO_CANNY},
    {10, 1, 0, -1, EP_EDGES_NONE, EP_BORDER_REPLICATE, NO_CANNY},
    {0, 2, 7, 255, EP_EDGES_L1, EP_BORDER_REPLICATE, NO_CANNY},
    {0.1, 1, 9, 0, EP_EDGES_L1, EP_BORDER_REFLECT101, NO_CANNY},
    {0, 1, 0, -1, EP_EDGES_L1, EP_BORDER_REFLECT101, LIMITED},
    {0, 1, 0, -1, EP_EDGES_L1, EP_BORDER_REFLECT101, 220, 240, EP_RANGE_FULL, {31, 0, -1, false}},
    {0,
     1,
     0,
     -1,
     EP_EDGES_L1,
     EP_BORDER_REFLECT101,
     180,
     200,
     EP_RANGE_LIMITED,
     {0, 13, -1, false}},
    {0,
     1,
     0,
     -1,
     EP_EDGES_L1,
     EP_BORDER_REFLECT101,
     180,
     200,
     EP_RANGE_FULL,
     {3, 0, 0x10c0f0, false}},
};

enum {
    VARIANTS = 4,
    EVERY_WAY = -1,
};

static uint64_t seed = 2026;
static int passed, failed;

static void choose_after_canny(filter *filter)
{
    const int side = 3 + 2 * random_below(&seed, random_below(&seed, 2) ? 3 : 15);
    const int step = random_below(&seed, 3);
    filter->back.dilate = step == 1 ? side : 0;
    filter->back.close = step == 2 ? side : 0;
    if (random_below(&seed, 3) == 0)
        filter->back.overlay = random_below(&seed, 1 << 24);
}

static filter random_filter(void)
{
    filter filter = {0, 1, 0, -1, EP_EDGES_L1, (ep_border)random_below(&seed, 2), NO_CANNY};
    filter.blur = 1 + 2 * random_below(&seed, random_below(&seed, 2) ? 3 : 32);
    if (random_below(&seed, 2))
        filter.sigma = (1 + random_below(&seed, random_below(&seed, 2) ? 200 : 1000)) / 100.0;
    const int kind = random_below(&seed, 9);
    if (kind < 2) {
        filter.edges = (ep_edges)kind;
        filter.canny_low = random_below(&seed, 4000 / filter.blur) / 16.0;
        filter.canny_high = random_below(&seed, 12000 / filter.blur) / 16.0;
        choose_after_canny(&filter);
    } else if (kind == 8) {
        filter.back.score = true;
    } else if (kind < 4) {
        filter.edges = kind == 2 ? EP_EDGES_NONE : EP_EDGES_GRADIENTS;
    } else {
        filter.edges = (ep_edges)random_below(&seed, 5);
        if (random_below(&seed, 2))
            filter.gain = (1 + random_below(&seed, random_below(&seed, 2) ? 512 : 16384)) / 256.0;
        if (random_below(&seed, 4) == 0)
            filter.threshold = random_below(&seed, 256);
    }
    const bool gives_edges = !filter.back.score && filter.back.overlay < 0;
    if (gives_edges && (filter.edges < EP_EDGES_NONE || filter.threshold >= 0))
        filter.range = random_below(&seed, 3) ? EP_RANGE_FULL : EP_RANGE_LIMITED;
    return filter;
}

/* A blur alone, an overlay and a score get their formats in turn. */
static sample draw(const ep_params *params, int width, int height, pattern pattern)
{
    static const ep_format PICTURES[] = {
        EP_FORMAT_GREY, EP_FORMAT_NV12, EP_FORMAT_RGB,  EP_FORMAT_YUYV, EP_FORMAT_I420,
        EP_FORMAT_BGRA, EP_FORMAT_NV16, EP_FORMAT_NV24, EP_FORMAT_BGR,  EP_FORMAT_I422,
        EP_FORMAT_I444, EP_FORMAT_NV21, EP_FORMAT_RGBA, EP_FORMAT_UYVY};
    static size_t turn;
    const bool takes_colour =
        params->edges == EP_EDGES_NONE && params->gain == 1 && params->threshold < 0;
    const ep_format format = takes_colour ? (ep_format)(turn++ % EP_FORMAT_GRADIENTS)
                             : params->overlay >= 0 || params->score
                                 ? PICTURES[turn++ % EP_COUNT(PICTURES)]
                                 : EP_FORMAT_GREY;
    return sample_draw(params, format, width, height, pattern, &seed);
}

/* The largest sums that a row and a tile can have, and each format across several words. */
static int draw_for_score_or_overlay(const ep_params *params, sample *samples)
{
    int count = 0;
    if (params->score)
        samples[count++] =
            sample_draw(params, EP_FORMAT_GREY, EP_MAX_SIDE, 33, CHECKERBOARD, &seed);
    for (int i = 0; params->overlay >= 0 && i < 14; i++)
        samples[count++] = draw(params, 128 + random_below(&seed, 200), 9 + i % 4, NOISE);
    return count;
}

static int draw_all(const ep_params *params, bool is_small, bool has_1080p, sample *samples)
{
    /* Around the edges of tiles and of the rows' alignment. */
    static const int WIDTHS[] = {61, 62, 63, 64, 65, 66, 67, 128, 200};
    int count = 0;
    for (int side = 1; side <= 33; side += is_small && side > 9 ? 11 : 1) {
        const int other = 1 + random_below(&seed, is_small ? 9 : 33);
        samples[count++] = draw(params, side, other, NOISE);
        samples[count++] =
            draw(params, other, side, side < 6 ? NOISE : (pattern)(side % PATTERN_COUNT));
    }
    for (size_t i = 0; i < EP_COUNT(WIDTHS); i++)
        samples[count++] = draw(params, WIDTHS[i], 1 + random_below(&seed, is_small ? 6 : 150),
                                i % 2 ? NOISE : PATCHES);
    for (pattern each = 0; each < PATTERN_COUNT; each++)
        samples[count++] = draw(params, each ? 70 : 1, each ? 14 : 1, each);
    if (!is_small) {
        samples[count++] = draw(params, 1, 1000, NOISE);
        samples[count++] = draw(params, 1000, 1, NOISE);
        count += draw_for_score_or_overlay(params, samples + count);
    }
    if (!is_small && has_1080p) {
        samples[count++] = draw(params, 1919, 1079, NOISE);
        samples[count++] = draw(params, 1920, 1080, params->canny_low < 0 ? BLOCKS : FAINT_TRAIL);
        /* A device of one core does this in strips, even when fused. */
        samples[count++] =
            draw(params, EP_MAX_SIDE, 130, params->canny_low < 0 ? NOISE : FAINT_TRAIL);
    }
    return count;
}

static void require(ep_status status, const ep_error *error)
{
    if (status != EP_OK) {
        printf("%s\n", error->message);
        exit(1);
    }
}

/* Puts way number `index` to use. It gives its name: "" if it does not apply, NULL past the last.
 */
static const char *use_way(ep_context *context, int index)
{
    ep_error error;
    if (!context->engine->backends.opencl) {
        const ep_row_kernels *kernels = ep_row_kernels_at(index);
        if (kernels)
            ep_native_use(context->engine->backends.native, kernels);
        return kernels ? kernels->name : NULL;
    }
    const ep_cl_variant *variant = ep_cl_variant_at(index);
    if (!variant)
        return NULL;
    if (!ep_cl_variant_serves(variant, &ep_selection_only(&context->selection)->plan))
        return "";
    ep_tuning tuning = ep_describe_kernels(context).untuned;
    tuning.variant = variant->name;
    if (random_below(&seed, 2))
        tuning.rows_per_item = 1 + random_below(&seed, 40);
    require(ep_use_tuning(context, &tuning, &error), &error);
    return variant->name;
}

static void check_filter(ep_params params, const filter *filter, bool is_small, bool has_1080p,
                         int only_way)
{
    params.blur = filter->blur;
    params.sigma = filter->sigma;
    params.gain = filter->gain;
    params.threshold = filter->threshold;
    params.edges = filter->edges;
    params.border = filter->border;
    params.canny_low = filter->canny_low;
    params.canny_high = filter->canny_high;
    params.range = filter->range;
    params.dilate = filter->back.dilate;
    params.close = filter->back.close;
    params.overlay = filter->back.overlay;
    params.score = filter->back.score;
    sample samples[120];
    const int count = draw_all(&params, is_small, has_1080p, samples);

    ep_context *context;
    ep_error error;
    require(ep_open(&params, &context, &error), &error);
    const char *way;
    for (int index = EP_MAX(only_way, 0); (way = use_way(context, index)); index++) {
        char label[512];
        snprintf(
            label, sizeof label,
            "%s, %s: blur %d sigma %g edges %d gain %g threshold %d border %d canny %g,%g range %d"
            " dilate %d close %d overlay %d score %d",
            ep_selection_only(&context->selection)->backend->name, way, params.blur, params.sigma,
            params.edges, params.gain, params.threshold, params.border, params.canny_low,
            params.canny_high, params.range, params.dilate, params.close, params.overlay,
            params.score);
        for (int i = 0; *way && i < count; i++) {
            /* Only a buffer of the exact size shows an overrun; only a used one, stale pixels. */
            if (is_small || i % 2 == 0)
                ep_empty_pool(context);
            *(sample_passes(&samples[i], context, label, &seed) ? &passed : &failed) += 1;
        }
        if (*way && (filter == CHOSEN || index == only_way))
            printf("%s\n", label);
        if (index == only_way)
            break;
    }
    ep_close(&context);
    for (int i = 0; i < count; i++)
        sample_free(&samples[i]);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        return 2;
    setvbuf(stdout, NULL, _IOLBF, 0);
    ep_params params;
    ep_params_init(&params);
    params.device = strcmp(argv[1], "cpu") == 0   ? EP_DEVICE_CPU
                    : strcmp(argv[1], "gpu") == 0 ? EP_DEVICE_GPU
                                                  : EP_DEVICE_OPENCL;
    params.no_lock = true;
    params.build_timeout = EP_FOREVER;
    params.cache_dir = "";
    params.sysfs_root = params.state_dir = "/nonexistent";
    const bool is_small = argc > 3 && strcmp(argv[3], "small") == 0;
    const bool takes_turns = argc > 3 && strcmp(argv[3], "turns") == 0;
    const char *dash = strchr(argv[2], '-');
    const long end = strtol(dash ? dash + 1 : argv[2], NULL, 10);
    for (long i = dash ? strtol(argv[2], NULL, 10) : 0; i < end; i++) {
        const filter random = random_filter();
        check_filter(params, i < (long)EP_COUNT(CHOSEN) ? &CHOSEN[i] : &random, is_small,
                     i < 9 || i % 32 == 0, takes_turns ? (int)i % VARIANTS : EVERY_WAY);
    }
    printf("%d passed, %d failed\n", passed, failed);
    return failed > 0 || passed == 0;
}
