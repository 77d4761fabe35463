/*
 * Each row kernel of each instruction set by itself: against the reference, and on rows that touch
 * an inaccessible page. It needs no test framework, so that it runs on any board.
 */
#include "cpu/blurring.h"
#include "cpu/overlay.h"
#include "cpu/rows.h"
#include "filter/dmabuf.h"
#include "support/guarded.h"
#include "support/reference.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_WIDTH = 150,
    MAX_ROWS = 2 * EP_MAX_RADIUS + 1,
    PADDED = MAX_WIDTH + 2 * EP_ROW_SLACK,
};

typedef struct trial {
    const ep_row_kernels *kernels;
    ep_params params;
    ep_plan plan;
    int width;    /* in bytes */
    int channels; /* for the blur */
    bool ends_at_guard;
} trial;

static uint64_t seed = 11;
static int passed, failed;

/* Noise, or else black and white, which takes the sums to their limits. */
static void draw(uint8_t *pixels, int count)
{
    const bool is_extreme = random_below(&seed, 2);
    for (int i = 0; i < count; i++)
        pixels[i] = (uint8_t)(is_extreme ? 255 * random_below(&seed, 2) : random_below(&seed, 256));
}

static void judge(const trial *trial, const char *kernel, const uint8_t *row,
                  const uint8_t *expected)
{
    const ep_params *params = &trial->params;
    const bool is_right = memcmp(row, expected, (size_t)trial->width) == 0;
    if (!is_right)
        printf("%s %s, width %d: blur %d sigma %g edges %d gain %g threshold %d range %d\n",
               trial->kernels->name, kernel, trial->width, params->blur, params->sigma,
               params->edges, params->gain, params->threshold, params->range);
    *(is_right ? &passed : &failed) += 1;
}

/* The sums between the blur's two kernels are their own affair, so the two are judged together. */
static void check_blur(const trial *trial)
{
    const int width = trial->width, radius = trial->plan.radius, height = 2 * radius + 1;
    const int channels = trial->channels;
    uint8_t picture[MAX_ROWS * MAX_WIDTH], expected[MAX_ROWS * MAX_WIDTH];
    draw(picture, width * height);
    reference_channels(&trial->params, width / channels, height, channels, picture, expected);

    guarded_rows input = guarded_rows_map((size_t)width, height, trial->ends_at_guard);
    guarded_rows output = guarded_rows_map((size_t)width, 1, trial->ends_at_guard);
    const uint8_t *rows[MAX_ROWS];
    for (int y = 0; y < height; y++)
        rows[y] = memcpy(guarded_row(&input, y), &picture[(ptrdiff_t)y * width], (size_t)width);
    uint16_t padded[PADDED] = {0}, *sums = padded + EP_ROW_SLACK;
    trial->kernels->blur_down(&trial->plan, rows, sums, width);
    for (int k = 0; k < radius * channels; k++) {
        sums[-1 - k] = sums[channels - 1 - k];
        sums[width + k] = sums[width - channels + k];
    }
    trial->kernels->blur_across(&trial->plan, sums, output.first, width, channels);
    judge(trial, "blur", output.first, &expected[(ptrdiff_t)radius * width]);
    guarded_rows_unmap(&input);
    guarded_rows_unmap(&output);
}

/* A binomial blur's kernel makes its own sides. An odd height leaves half of a pair unwanted. */
static void check_whole_rows(const trial *trial)
{
    enum {
        HEIGHT = 5
    };
    static ep_blur_scratch scratch;
    const int channels = trial->channels, width = trial->width / channels;
    const size_t bytes = (size_t)trial->width;
    uint8_t picture[HEIGHT * MAX_WIDTH], expected[HEIGHT * MAX_WIDTH];
    draw(picture, HEIGHT * trial->width);
    reference_channels(&trial->params, width, HEIGHT, channels, picture, expected);

    guarded_rows input = guarded_rows_map(bytes, HEIGHT, trial->ends_at_guard);
    guarded_rows output = guarded_rows_map(bytes, HEIGHT, trial->ends_at_guard);
    for (size_t y = 0; y < HEIGHT; y++)
        memcpy(guarded_row(&input, (int)y), picture + y * bytes, bytes);
    ep_view from = {.width = width, .height = HEIGHT, .pixel_bytes = channels}, to = from;
    from.pixels = input.first, from.stride = input.stride;
    to.pixels = output.first, to.stride = output.stride;
    ep_blurring blurring = {.plan = &trial->plan,
                            .kernels = trial->kernels,
                            .input = {from, 0, HEIGHT},
                            .scratch = &scratch};
    ep_blur_rows(&blurring, 0, HEIGHT, &to);
    for (size_t y = 0; y < HEIGHT; y++)
        judge(trial, "blur_binomial", guarded_row(&output, (int)y), expected + y * bytes);
    guarded_rows_unmap(&input);
    guarded_rows_unmap(&output);
}

static void check_gradients(const trial *trial, const uint8_t *const rows[3],
                            const uint8_t *expected)
{
    const size_t width = (size_t)trial->width, with_sides = width + 2;
    guarded_rows output = guarded_rows_map(2 * width, 2, trial->ends_at_guard);
    trial->kernels->find_gradients(rows, guarded_row(&output, 0), guarded_row(&output, 1),
                                   trial->width);
    for (size_t plane = 0; plane < 2; plane++) {
        const uint8_t *row = guarded_row(&output, (int)plane);
        const uint8_t *right = expected + 2 * ((3 * plane + 1) * with_sides + 1);
        judge(trial, "find_gradients", row, right);
        judge(trial, "find_gradients", row + width, right + width);
    }
    guarded_rows_unmap(&output);
}

static void check_sobel(const trial *trial)
{
    const int width = trial->width, with_sides = width + 2;
    uint8_t picture[3 * PADDED], expected[4 * 3 * PADDED];
    draw(picture, 3 * with_sides);
    reference_filter(&trial->params, with_sides, 3, picture, expected);

    guarded_rows input = guarded_rows_map((size_t)with_sides, 3, trial->ends_at_guard);
    guarded_rows output = guarded_rows_map((size_t)width, 1, trial->ends_at_guard);
    const uint8_t *rows[3];
    for (int y = 0; y < 3; y++) {
        memcpy(guarded_row(&input, y), &picture[(ptrdiff_t)y * with_sides], (size_t)with_sides);
        rows[y] = guarded_row(&input, y) + 1;
    }
    if (trial->params.edges == EP_EDGES_GRADIENTS) {
        check_gradients(trial, rows, expected);
    } else {
        trial->kernels->find_edges(&trial->plan, rows, output.first, width);
        judge(trial, "find_edges", output.first, expected + with_sides + 1);
    }
    guarded_rows_unmap(&input);
    guarded_rows_unmap(&output);
}

static void check_blur_block(const trial *trial)
{
    const size_t width = (size_t)trial->width;
    uint8_t picture[6 * MAX_WIDTH], expected[6 * MAX_WIDTH], blurred[2][PADDED];
    draw(picture, 6 * trial->width);
    reference_channels(&trial->params, trial->width, 6, 1, picture, expected);

    guarded_rows input = guarded_rows_map(width, 6, trial->ends_at_guard);
    ep_row_block block = {.count = 2, .offset = 0x80};
    block.blurred[0] = blurred[0] + EP_ROW_SLACK;
    block.blurred[1] = blurred[1] + EP_ROW_SLACK;
    for (size_t y = 0; y < 6; y++)
        block.input[y] = memcpy(guarded_row(&input, (int)y), picture + y * width, width);
    block.input[6] = block.input[7] = picture;
    trial->kernels->blur_block(&block, trial->width);
    for (size_t y = 0; y < 2; y++) {
        const uint8_t *right = expected + (2 + y) * width;
        /* The ends are not the kernel's. */
        memcpy(block.blurred[y], right, 2);
        memcpy(block.blurred[y] + width - 2, right + width - 2, 2);
        judge(trial, "blur_block", block.blurred[y], right);
    }
    guarded_rows_unmap(&input);
}

static void check_edges_in_bytes(const trial *trial)
{
    const int with_sides = trial->width + 2;
    uint8_t picture[4 * PADDED], blurred[4 * PADDED], expected[4 * PADDED];
    ep_params blur_alone;
    ep_params_init(&blur_alone);
    blur_alone.edges = EP_EDGES_NONE;
    draw(picture, 4 * with_sides);
    reference_filter(&blur_alone, with_sides, 4, picture, blurred);
    reference_filter(&trial->params, with_sides, 4, picture, expected);

    const uint8_t *rows[4];
    for (int i = 0; i < 4 * with_sides; i++)
        blurred[i] ^= 0x80;
    for (ptrdiff_t y = 0; y < 4; y++)
        rows[y] = blurred + y * with_sides + 1;
    guarded_rows output = guarded_rows_map((size_t)trial->width, 2, trial->ends_at_guard);
    uint8_t *const out[] = {guarded_row(&output, 0), guarded_row(&output, 1)};
    trial->kernels->find_edges_in_bytes(&trial->plan, rows, out, trial->width);
    for (ptrdiff_t y = 0; y < 2; y++)
        judge(trial, "find_edges_in_bytes", out[y], expected + (1 + y) * with_sides + 1);
    guarded_rows_unmap(&output);
}

/* With equal thresholds nothing is weak, so the strong marks of the middle row are its edges. */
static void check_thinning(const trial *trial)
{
    const ep_row_kernels *kernels = trial->kernels;
    const size_t width = (size_t)trial->width;
    uint8_t picture[5 * MAX_WIDTH], expected[5 * MAX_WIDTH], padded[5][PADDED] = {0};
    draw(picture, 5 * trial->width);
    reference_filter(&trial->params, trial->width, 5, picture, expected);

    const uint8_t *rows[5];
    for (size_t y = 0; y < 5; y++) {
        uint8_t *row = memcpy(padded[y] + EP_ROW_SLACK, picture + y * width, width);
        row[-1] = row[0];
        row[width] = row[width - 1];
        rows[y] = row;
    }
    uint32_t magnitudes[3][PADDED];
    uint64_t weak[MAX_WIDTH / 64 + 2] = {0}, strong[EP_COUNT(weak)] = {0};
    ep_thinning thinning = {{rows[1], rows[2], rows[3]}, {0}, weak, strong};
    for (int y = 0; y < 3; y++) {
        kernels->measure(&trial->plan, rows + y, magnitudes[y] + EP_ROW_SLACK, trial->width);
        thinning.magnitudes[y] = magnitudes[y] + EP_ROW_SLACK;
    }
    kernels->thin(&trial->plan, &thinning, trial->width);
    guarded_rows output = guarded_rows_map(width, 1, trial->ends_at_guard);
    kernels->expand(&trial->plan, strong, output.first, trial->width);
    judge(trial, "thin", output.first, expected + 2 * width);
    guarded_rows_unmap(&output);
}

/*
 * Every pair of |gx| and |gy| that differ by an even number, as all do, up to 257. Each has three
 * columns: its gx comes from the right, its gy from below, and an odd part from the corner.
 */
static void check_every_length(const ep_row_kernels *kernels)
{
    enum {
        PAIRS = 129,
        WIDTH = 3 * PAIRS
    };
    trial trial = {.kernels = kernels, .width = WIDTH};
    ep_params_init(&trial.params);
    trial.params.blur = 1;
    trial.params.edges = EP_EDGES_L2;
    if (ep_plan_make(&trial.params, &trial.plan, NULL) != EP_OK)
        failed++;
    for (int gx = 0; gx < 2 * PAIRS; gx++) {
        uint8_t picture[3][WIDTH + 2] = {0}, expected[3][WIDTH + 2], lengths[WIDTH];
        for (size_t half_gy = 0; half_gy < PAIRS; half_gy++) {
            const size_t x = 1 + 3 * half_gy;
            picture[1][x + 1] = (uint8_t)(gx / 2);
            picture[2][x] = (uint8_t)half_gy;
            picture[2][x + 1] = (uint8_t)(gx % 2);
        }
        reference_filter(&trial.params, WIDTH + 2, 3, (uint8_t *)picture, (uint8_t *)expected);
        const uint8_t *const rows[] = {picture[0] + 1, picture[1] + 1, picture[2] + 1};
        kernels->find_edges(&trial.plan, rows, lengths, WIDTH);
        judge(&trial, "find_edges", lengths, expected[1] + 1);
    }
}

/* A picture of one row, which its border repeats above and below. */
static void check_laplacian(const trial *trial)
{
    const int width = trial->width;
    guarded_rows input = guarded_rows_map((size_t)width + 2, 1, trial->ends_at_guard);
    uint8_t *row = input.first + 1;
    draw(row, width);
    row[-1] = row[0];
    row[width] = row[width - 1];
    const ep_sums sums = trial->kernels->sum_laplacian((const uint8_t *[]){row, row, row}, width);
    const double expected = reference_sharpness(&trial->params, width, 1, row);
    const bool is_right = fabs(ep_variance_of(&sums, width, 1) - expected) <= 1e-14 * expected;
    if (!is_right)
        printf("%s sum_laplacian, width %d\n", trial->kernels->name, width);
    *(is_right ? &passed : &failed) += 1;
    guarded_rows_unmap(&input);
}

/* A row of RGB in a dma-buf, which is fetched in several pieces. */
static void check_painting(const trial *trial)
{
    enum {
        STRETCH = 29
    };
    const int width = STRETCH * trial->width;
    const size_t bytes = 3 * (size_t)width;
    guarded_rows input = guarded_rows_map(bytes, 1, trial->ends_at_guard);
    guarded_rows output = guarded_rows_map(bytes, 1, trial->ends_at_guard);
    uint64_t edges[STRETCH * MAX_WIDTH / 64 + 1] = {0};
    uint8_t expected[3 * STRETCH * MAX_WIDTH];
    draw(input.first, 3 * width);
    memcpy(expected, input.first, bytes);
    for (size_t x = 0; x < (size_t)width; x += 1 + (size_t)random_below(&seed, 40)) {
        edges[x / 64] |= (uint64_t)1 << x % 64;
        memcpy(expected + 3 * x, (uint8_t[]){0x12, 0x34, 0x56}, 3);
    }
    const ep_image to = ep_image_of(EP_FORMAT_RGB, width, 1, output.first, (ptrdiff_t)bytes);
    ep_image from = to;
    from.planes[0] = (ep_plane){.memory = &(ep_memory){.bytes = input.first}};
    ep_paint_edges(&trial->plan, trial->kernels, (ep_bitmap){.first_row = edges}, &from, &to, 0, 1);
    for (size_t at = 0; at < bytes; at += (size_t)trial->width)
        judge(trial, "paint", output.first + at, expected + at);
    guarded_rows_unmap(&input);
    guarded_rows_unmap(&output);
}

static void at_every_width(trial trial, void (*check)(const struct trial *))
{
    if (ep_plan_make(&trial.params, &trial.plan, NULL) != EP_OK)
        failed++;
    trial.width = (int)ep_round_up((size_t)trial.kernels->min_width, (size_t)trial.channels);
    for (; trial.width <= MAX_WIDTH; trial.width += trial.channels) {
        trial.ends_at_guard = true;
        check(&trial);
        trial.ends_at_guard = false;
        check(&trial);
    }
}

static void check_binomials(trial trial)
{
    ep_params *params = &trial.params;
    for (params->blur = 3; params->blur <= 5; params->blur += 2)
        for (trial.channels = 1; trial.channels <= 4; trial.channels++) {
            params->border = EP_BORDER_REFLECT101;
            at_every_width(trial, check_whole_rows);
            params->border = EP_BORDER_REPLICATE;
            at_every_width(trial, check_whole_rows);
        }
}

static void in_each_range(trial trial, void (*check)(const struct trial *))
{
    at_every_width(trial, check);
    trial.params.range = EP_RANGE_LIMITED;
    const ep_params *params = &trial.params;
    if (params->edges != EP_EDGES_NONE || params->gain != 1 || params->threshold >= 0)
        at_every_width(trial, check);
}

static void check_default_filter(ep_row_kernels kernels)
{
    kernels.min_width = EP_MIN_BLOCK_WIDTH;
    trial trial = {.kernels = &kernels, .channels = 1};
    ep_params_init(&trial.params);
    trial.params.edges = EP_EDGES_NONE;
    at_every_width(trial, check_blur_block);
    trial.params.edges = EP_EDGES_L1;
    in_each_range(trial, check_edges_in_bytes);
    trial.params.threshold = 90;
    in_each_range(trial, check_edges_in_bytes);
}

static void check_kernels(const ep_row_kernels *kernels)
{
    static const int BLURS[] = {3, 5, 7, 13, 63};
    static const struct {
        double gain;
        int threshold;
    } LEVELS[] = {{1, -1}, {0.3, -1}, {9, -1}, {1, 200}};
    trial trial = {.kernels = kernels};
    ep_params *params = &trial.params;
    ep_params_init(params);
    params->border = EP_BORDER_REPLICATE;
    params->edges = EP_EDGES_NONE;
    for (size_t i = 0; i < EP_COUNT(BLURS); i++) {
        params->blur = BLURS[i];
        for (trial.channels = 1; trial.channels <= 4; trial.channels++)
            at_every_width(trial, check_blur);
    }
    if (kernels->blur_binomial)
        check_binomials(trial);
    params->blur = trial.channels = 1;
    params->edges = EP_EDGES_GRADIENTS;
    at_every_width(trial, check_sobel);
    check_every_length(kernels);
    at_every_width(trial, check_laplacian);
    params->canny_low = params->canny_high = 300;
    for (params->edges = EP_EDGES_L1; params->edges <= EP_EDGES_L2; params->edges++)
        in_each_range(trial, check_thinning);
    params->edges = EP_EDGES_L1;
    params->overlay = 0x123456;
    at_every_width(trial, check_painting);
    params->canny_low = params->canny_high = -1;
    params->overlay = -1;
    for (params->edges = EP_EDGES_L1; params->edges <= EP_EDGES_NONE; params->edges++) {
        for (size_t i = 0; i < EP_COUNT(LEVELS); i++) {
            params->gain = LEVELS[i].gain;
            params->threshold = LEVELS[i].threshold;
            in_each_range(trial, check_sobel);
        }
    }
    if (kernels->blur_block)
        check_default_filter(*kernels);
    printf("%s\n", kernels->name);
}

int main(void)
{
    for (int i = 0; ep_row_kernels_at(i); i++)
        check_kernels(ep_row_kernels_at(i));
    printf("%d passed, %d failed\n", passed, failed);
    return failed > 0 || passed == 0;
}
