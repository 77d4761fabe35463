/* Hysteresis against a plain flood fill: no chain of weak pixels is cut, and none is made up. */
#include "cpu/hysteresis.h"
#include "cpu/finish.h"
#include "filter/marks.h"
#include "support/contexts.h"
#include "support/guarded.h"

typedef enum mark {
    UNMARKED,
    WEAK,
    STRONG,
} mark;

enum {
    MAX_PIXELS = 1 << 18,
};

static const int WIDTHS[] = {1, 2, 3, 31, 62, 63, 64, 65, 66, 127, 128, 129, 191, 192, 193, 333};

static uint64_t seed = 3;

/* The picture under test. */
static int width, height;
static uint8_t marks[MAX_PIXELS];

static void start_picture(int new_width, int new_height)
{
    width = new_width;
    height = new_height;
    assert_in_range(width * height, 1, MAX_PIXELS);
    memset(marks, UNMARKED, (size_t)width * (size_t)height);
}

static bool is_inside(int x, int y)
{
    return x >= 0 && x < width && y >= 0 && y < height;
}

static bool is_marked(int x, int y)
{
    return is_inside(x, y) && marks[y * width + x] != UNMARKED;
}

/* Gives the number of edges. */
static int flood_plainly(uint8_t *edges)
{
    static int queue[MAX_PIXELS];
    int count = 0;
    for (int i = 0; i < width * height; i++) {
        edges[i] = marks[i] == STRONG ? 255 : 0;
        if (edges[i])
            queue[count++] = i;
    }
    for (int next = 0; next < count; next++) {
        for (int k = 0; k < 9; k++) {
            const int x = queue[next] % width + k % 3 - 1, y = queue[next] / width + k / 3 - 1;
            if (is_marked(x, y) && !edges[y * width + x]) {
                edges[y * width + x] = 255;
                queue[count++] = y * width + x;
            }
        }
    }
    return count;
}

/* Every bit that is not a pixel's is garbage: random, or all ones. */
static void write_marks(uint8_t *block, size_t bytes)
{
    if (random_below(&seed, 2))
        fill_with_noise(block, 0, (int)bytes, 1, seed);
    else
        memset(block, 0xff, bytes);
    const ep_marks bitmaps = ep_marks_in(block, width, height);
    for (int i = 0; i < width * height; i++) {
        const size_t word = (size_t)(i / width) * bitmaps.pitch + (size_t)(i % width / 64);
        const uint64_t bit = (uint64_t)1 << i % width % 64;
        bitmaps.weak[word] = (bitmaps.weak[word] & ~bit) | (marks[i] == WEAK ? bit : 0);
        bitmaps.strong[word] = (bitmaps.strong[word] & ~bit) | (marks[i] == STRONG ? bit : 0);
    }
}

/* Bands of random heights, down to one row, are traced in a random order. */
static void finish_in_bands(const ep_job *job, const ep_row_kernels *kernels)
{
    const ep_finishing finishing = {job, kernels, &job->output};
    const ep_step *step = ep_steps_of(&job->filter->plan);
    const int thickest = 1 + random_below(&seed, 20);
    for (int top = 0, bottom = height; top < bottom;) {
        const int rows = 1 + random_below(&seed, EP_MIN(thickest, bottom - top));
        if (random_below(&seed, 2)) {
            step->run(&finishing, top, top + rows);
            top += rows;
        } else {
            step->run(&finishing, bottom - rows, bottom);
            bottom -= rows;
        }
    }
    while ((++step)->kind != EP_STEP_END)
        step->run(&finishing, 0, height);
}

/* Gives the number of edges. */
static int check_picture(void)
{
    static uint8_t expected[MAX_PIXELS], traced[MAX_PIXELS];
    const int count = flood_plainly(expected);
    const size_t bytes = ep_marks_bytes(width, height), pixels = (size_t)width * (size_t)height;
    guarded_rows block = guarded_rows_map(bytes, 1, random_below(&seed, 2));
    const ep_job job = {.filter = &(ep_filter){.plan.operation = EP_OPERATION_CANNY},
                        .storage = &(ep_storage){.blocks[EP_BLOCK_WORK] = block.first},
                        .input = ep_image_of(EP_FORMAT_GREY, width, height, NULL, 0),
                        .output = ep_image_of(EP_FORMAT_GREY, width, height, traced, width)};
    for (int i = 0; ep_row_kernels_at(i); i++) {
        for (int is_in_bands = 0; is_in_bands < 2; is_in_bands++) {
            write_marks(block.first, bytes);
            memset(traced, 1, pixels);
            if (is_in_bands)
                finish_in_bands(&job, ep_row_kernels_at(i));
            else
                ep_finish_on_host(&job, ep_row_kernels_at(i), &job.output);
            if (memcmp(traced, expected, pixels) != 0)
                fail_msg("wrong edges at %dx%d with %s%s", width, height,
                         ep_row_kernels_at(i)->name, is_in_bands ? ", in bands" : "");
        }
    }
    guarded_rows_unmap(&block);
    return count;
}

static void scatter_marks(int marked_in_100, int marks_to_a_strong_one)
{
    for (int i = 0; i < width * height; i++)
        if (random_below(&seed, 100) < marked_in_100)
            marks[i] = random_below(&seed, marks_to_a_strong_one) ? WEAK : STRONG;
}

/* Chains are longest near 41 in 100, where they begin to span the picture. */
TEST(random_marks_of_every_density)
{
    static const int MARKED_IN_100[] = {0, 5, 20, 35, 41, 45, 60, 90, 99, 100};
    static const int MARKS_TO_A_STRONG_ONE[] = {1, 3, 50, 1000, 1000000};
    for (size_t w = 0; w < EP_COUNT(WIDTHS); w++) {
        for (size_t m = 0; m < EP_COUNT(MARKED_IN_100); m++) {
            for (size_t s = 0; s < EP_COUNT(MARKS_TO_A_STRONG_ONE); s++) {
                start_picture(WIDTHS[w], 1 + random_below(&seed, random_below(&seed, 4) ? 70 : 3));
                scatter_marks(MARKED_IN_100[m], MARKS_TO_A_STRONG_ONE[s]);
                check_picture();
            }
        }
    }
}

/* Among random marks, other chains in the same word would hide a missed neighbour. */
TEST(a_lone_pair_joins_only_if_it_touches)
{
    for (int x = 2; x < 132; x++) {
        for (int k = 0; k < 25; k++) {
            const int dx = k % 5 - 2, dy = k / 5 - 2;
            start_picture(134, 5);
            marks[(2 + dy) * width + x + dx] = WEAK;
            marks[2 * width + x] = STRONG;
            assert_int_equal(check_picture(), EP_MAX(abs(dx), abs(dy)) == 1 ? 2 : 1);
        }
    }
}

TEST(a_run_is_filled_from_any_of_its_pixels)
{
    for (int length = 1; length <= 130; length++) {
        for (int source = 0; source < length; source += 1 + length / 16) {
            start_picture(200, 2);
            const int start = random_below(&seed, width - length + 1);
            memset(marks + start, WEAK, (size_t)length);
            marks[width + start + source] = STRONG;
            assert_int_equal(check_picture(), length + 1);
        }
    }
}

/* One weak chain must be followed from either end to the other, and not at all from neither. */
static void check_chain(int first, int last)
{
    int length = 0;
    for (int i = 0; i < width * height; i++)
        length += marks[i] == WEAK;
    assert_int_equal(check_picture(), 0);
    marks[first] = STRONG;
    assert_int_equal(check_picture(), length);
    marks[first] = WEAK;
    marks[last] = STRONG;
    assert_int_equal(check_picture(), length);
}

/* It winds inward from the top left corner. Gives its last pixel. */
static int draw_spiral(void)
{
    int x = 0, y = 0, dx = 1, dy = 0;
    marks[0] = WEAK;
    for (int turns = 0; turns < 2;) {
        if (is_inside(x + dx, y + dy) && !is_marked(x + dx, y + dy) &&
            !is_marked(x + 2 * dx, y + 2 * dy)) {
            x += dx;
            y += dy;
            marks[y * width + x] = WEAK;
            turns = 0;
        } else {
            const int old_dx = dx;
            dx = -dy;
            dy = old_dx;
            turns++;
        }
    }
    return y * width + x;
}

TEST(spirals)
{
    for (size_t w = 0; w < EP_COUNT(WIDTHS); w++) {
        start_picture(WIDTHS[w], 100 + random_below(&seed, 200));
        check_chain(0, draw_spiral());
    }
}

/* Its lines meet the joints only at their corners. Gives its last pixel. */
static int draw_serpentine(bool is_upright)
{
    const int lines = is_upright ? width : height, length = is_upright ? height : width;
    int last = 0;
    for (int line = 0; line < lines; line++) {
        for (int along = 0; along < length; along++) {
            const bool is_joint = along == (line % 4 == 1 ? length - 1 : 0);
            if (line % 2 ? is_joint : along > 0 && along < length - 1) {
                last = is_upright ? along * width + line : line * width + along;
                marks[last] = WEAK;
            }
        }
    }
    return last;
}

TEST(serpentines)
{
    for (size_t w = 0; w < EP_COUNT(WIDTHS); w++) {
        start_picture(WIDTHS[w], 3 + random_below(&seed, 200));
        check_chain(width, draw_serpentine(true));
        start_picture(WIDTHS[w] + 2, 1 + random_below(&seed, 200));
        check_chain(1, draw_serpentine(false));
    }
}

static long basic_blocks;

void count_basic_block(void) __asm__("__sanitizer_cov_trace_pc");
void count_basic_block(void)
{
    basic_blocks++;
}

static void draw_lit_spiral(void)
{
    marks[draw_spiral()] = STRONG;
}

/* Every line of it crosses every seam. */
static void draw_lit_serpentine(void)
{
    marks[draw_serpentine(true)] = STRONG;
}

static void draw_long_chains(void)
{
    scatter_marks(45, 1000);
    memset(marks + (size_t)(height - 1) * (size_t)width, STRONG, (size_t)width);
}

static double work_for_each_pixel(void (*draw)(void), int side, int band_rows)
{
    start_picture(side, side);
    draw();
    const size_t bytes = ep_marks_bytes(width, height);
    guarded_rows block = guarded_rows_map(bytes, 1, false);
    write_marks(block.first, bytes);
    basic_blocks = 0;
    for (int y = 0; y < height; y += band_rows)
        ep_trace_band(block.first, width, height, y, EP_MIN(y + band_rows, height));
    ep_trace_seams(block.first, width, height);
    guarded_rows_unmap(&block);
    return (double)basic_blocks / (width * height);
}

/* Sweeping until nothing changed would take four times the work for each pixel, or more. */
TEST(the_work_is_linear_in_the_pixels)
{
    static void (*const DRAWINGS[])(void) = {draw_lit_spiral, draw_lit_serpentine,
                                             draw_long_chains};
    static const int BAND_ROWS[] = {1, 16, 512};
    for (size_t d = 0; d < EP_COUNT(DRAWINGS); d++) {
        for (size_t b = 0; b < EP_COUNT(BAND_ROWS); b++) {
            const double small = work_for_each_pixel(DRAWINGS[d], 128, BAND_ROWS[b]);
            const double large = work_for_each_pixel(DRAWINGS[d], 512, BAND_ROWS[b]);
            if (small <= 0 || large > 1.5 * small)
                fail_msg("drawing %zu in bands of %d takes %.2f blocks a pixel, and then %.2f", d,
                         BAND_ROWS[b], small, large);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_marks_of_every_density),
        cmocka_unit_test(a_lone_pair_joins_only_if_it_touches),
        cmocka_unit_test(a_run_is_filled_from_any_of_its_pixels),
        cmocka_unit_test(spirals),
        cmocka_unit_test(serpentines),
        cmocka_unit_test(the_work_is_linear_in_the_pixels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
