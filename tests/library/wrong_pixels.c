/*
 * Every instruction set or kernel variant against the reference, byte for byte.
 *
 *     wrong_pixels cpu|opencl|gpu FILTERS [small]
 *
 * The first filters are chosen to reach different code; the rest are random. `small` leaves out
 * the large frames, for simulators. It needs no test framework, so that it runs on any board.
 */
#include "cpu/native.h"
#include "inspect/kernels.h"
#include "inspect/measure.h"
#include "pipeline/context.h"
#include "support/reference.h"

#include <stdlib.h>
#include <string.h>

enum {
    NOISE,
    WHITE,
    CHECKERBOARD,
    BLOCKS,
    PATTERN_COUNT,
    GUARD = 0xa5,
};

typedef struct picture {
    int width, height, pattern;
    uint8_t *input, *expected;
} picture;

typedef struct filter {
    double sigma, gain;
    int blur, threshold;
    ep_edges edges;
    ep_border border;
} filter;

static const filter CHOSEN[] = {
    {0, 1, 0, -1, EP_EDGES_L1, EP_BORDER_REFLECT101},
    {1.1, 0.7, 5, -1, EP_EDGES_L2, EP_BORDER_REPLICATE},
    {2, 1, 0, 40, EP_EDGES_Y, EP_BORDER_REFLECT101},
    {0, 0.25, 1, -1, EP_EDGES_X, EP_BORDER_REPLICATE},
    {0, 1, 3, -1, EP_EDGES_NONE, EP_BORDER_REFLECT101},
    {0, 64, 63, -1, EP_EDGES_L1, EP_BORDER_REFLECT101},
    {0, 1.0 / 256, 1, -1, EP_EDGES_L2, EP_BORDER_REFLECT101},
    {10, 1, 0, -1, EP_EDGES_NONE, EP_BORDER_REPLICATE},
    {0, 2, 7, 255, EP_EDGES_L1, EP_BORDER_REPLICATE},
    {0.1, 1, 9, 0, EP_EDGES_L1, EP_BORDER_REFLECT101},
};

static uint64_t seed = 2026;
static int passed, failed;

static filter random_filter(void)
{
    filter filter = {.gain = 1, .threshold = -1};
    filter.blur = 1 + 2 * random_below(&seed, random_below(&seed, 2) ? 3 : 32);
    if (random_below(&seed, 2))
        filter.sigma = (1 + random_below(&seed, random_below(&seed, 2) ? 200 : 1000)) / 100.0;
    if (random_below(&seed, 2))
        filter.gain = (1 + random_below(&seed, random_below(&seed, 2) ? 512 : 16384)) / 256.0;
    if (random_below(&seed, 4) == 0)
        filter.threshold = random_below(&seed, 256);
    filter.edges = (ep_edges)random_below(&seed, 5);
    filter.border = (ep_border)random_below(&seed, 2);
    return filter;
}

static void *allocate(size_t size)
{
    void *memory = malloc(size);
    if (!memory)
        abort();
    return memory;
}

static picture draw(const ep_params *params, int width, int height, int pattern)
{
    const size_t size = (size_t)width * (size_t)height;
    const picture picture = {width, height, pattern, allocate(size), allocate(size)};
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const int by_pattern[] = {random_below(&seed, 256), 255, (x + y) % 2 * 255,
                                      (x / 5 + y / 7) % 2 * 255};
            picture.input[y * width + x] = (uint8_t)by_pattern[pattern];
        }
    }
    reference_filter(params, width, height, picture.input, picture.expected);
    return picture;
}

static int draw_all(const ep_params *params, bool is_small, bool has_1080p, picture *pictures)
{
    /* Around the edges of tiles and of the rows' alignment. */
    static const int WIDTHS[] = {61, 62, 63, 64, 65, 66, 67, 128, 200};
    int count = 0;
    for (int side = 1; side <= 33; side += is_small && side > 9 ? 11 : 1) {
        const int other = 1 + random_below(&seed, is_small ? 9 : 33);
        pictures[count++] = draw(params, side, other, NOISE);
        pictures[count++] = draw(params, other, side, side < 6 ? NOISE : side % PATTERN_COUNT);
    }
    for (size_t i = 0; i < EP_COUNT(WIDTHS); i++)
        pictures[count++] =
            draw(params, WIDTHS[i], 1 + random_below(&seed, is_small ? 6 : 150), NOISE);
    for (int pattern = 0; pattern < PATTERN_COUNT; pattern++)
        pictures[count++] = draw(params, pattern ? 70 : 1, pattern ? 14 : 1, pattern);
    if (!is_small) {
        pictures[count++] = draw(params, 1, 1000, NOISE);
        pictures[count++] = draw(params, 1000, 1, NOISE);
    }
    if (!is_small && has_1080p) {
        pictures[count++] = draw(params, 1919, 1079, NOISE);
        pictures[count++] = draw(params, 1920, 1080, BLOCKS);
        pictures[count++] = draw(params, EP_MAX_SIDE, 130, NOISE); /* in strips, even when fused */
    }
    return count;
}

/* Gives the place of the first byte that is wrong, in the picture or in the padding, or -1. */
static long first_difference(const picture *picture, const uint8_t *output, size_t stride)
{
    const size_t width = (size_t)picture->width;
    for (size_t y = 0; y < (size_t)picture->height; y++)
        for (size_t x = 0; x < stride; x++)
            if (output[y * stride + x] != (x < width ? picture->expected[y * width + x] : GUARD))
                return (long)(y * stride + x);
    return -1;
}

static void check_picture(ep_context *context, const char *label, const picture *picture)
{
    const size_t width = (size_t)picture->width, height = (size_t)picture->height;
    const size_t in_stride = width + (size_t)random_below(&seed, 9);
    const size_t out_stride = width + (size_t)random_below(&seed, 9);
    uint8_t *input = allocate(in_stride * height), *output = allocate(out_stride * height);
    memset(input, 0x5a, in_stride * height);
    memset(output, GUARD, out_stride * height);
    for (size_t y = 0; y < height; y++)
        memcpy(input + y * in_stride, picture->input + y * width, width);

    ep_error error;
    long wrong = 0;
    if (ep_process(context, picture->width, picture->height, input, in_stride, output, out_stride,
                   &error) != EP_OK)
        printf("%s, %zux%zu: %s\n", label, width, height, error.message);
    else if ((wrong = first_difference(picture, output, out_stride)) >= 0)
        printf("%s, %zux%zu, pattern %d: wrong at x=%zu y=%zu\n", label, width, height,
               picture->pattern, (size_t)wrong % out_stride, (size_t)wrong / out_stride);
    *(wrong < 0 ? &passed : &failed) += 1;
    free(input);
    free(output);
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
    if (!ep_opencl_of(context->engine->backend)) {
        const ep_row_kernels *kernels = ep_row_kernels_at(index);
        if (kernels)
            ep_native_use(context->engine->backend, kernels);
        return kernels ? kernels->name : NULL;
    }
    const ep_cl_variant *variant = ep_cl_variant_at(index);
    if (!variant)
        return NULL;
    if (!ep_cl_variant_serves(variant, &context->filter->plan))
        return "";
    ep_tuning tuning = ep_describe_kernels(context).untuned;
    tuning.variant = variant->name;
    if (random_below(&seed, 2))
        tuning.rows_per_item = 1 + random_below(&seed, 40);
    require(ep_use_tuning(context, &tuning, &error), &error);
    return variant->name;
}

static void check_filter(ep_params params, const filter *filter, bool is_small, bool has_1080p)
{
    params.blur = filter->blur;
    params.sigma = filter->sigma;
    params.gain = filter->gain;
    params.threshold = filter->threshold;
    params.edges = filter->edges;
    params.border = filter->border;
    picture pictures[100];
    const int count = draw_all(&params, is_small, has_1080p, pictures);

    ep_context *context;
    ep_error error;
    require(ep_open(&params, &context, &error), &error);
    const char *way;
    for (int index = 0; (way = use_way(context, index)); index++) {
        char label[512];
        snprintf(label, sizeof label,
                 "%s, %s: blur %d sigma %g edges %d gain %g threshold %d border %d",
                 context->engine->backend->name, way, params.blur, params.sigma, params.edges,
                 params.gain, params.threshold, params.border);
        for (int i = 0; *way && i < count; i++) {
            /* Only a buffer of the exact size shows an overrun; only a used one, stale pixels. */
            if (is_small || i % 2 == 0)
                ep_empty_pool(context);
            check_picture(context, label, &pictures[i]);
        }
        if (*way && filter == CHOSEN)
            printf("%s\n", label);
    }
    ep_close(&context);
    for (int i = 0; i < count; i++) {
        free(pictures[i].input);
        free(pictures[i].expected);
    }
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
    for (long i = 0; i < strtol(argv[2], NULL, 10); i++) {
        const filter random = random_filter();
        check_filter(params, i < (long)EP_COUNT(CHOSEN) ? &CHOSEN[i] : &random, argc > 3,
                     i < 3 || i % 32 == 0);
    }
    printf("%d passed, %d failed\n", passed, failed);
    return failed > 0 || passed == 0;
}
