/*
 * The default filter's sobel stays in saturating bytes, which is exact only because the blur bounds
 * how fast pixels change. These pictures change as fast as any can, and are nearly all border.
 */
#include "cpu/native.h"
#include "pipeline/context.h"
#include "support/contexts.h"

enum {
    WIDTH = 69,
    MAX_HEIGHT = 9,
    PICTURES = 4000,
};

static uint64_t seed = 7;

/* Steps at any angle through any point, which add up to lines, corners and wedges. */
static void draw_steps(uint8_t *pixels, int height, int dark, int light)
{
    memset(pixels, dark, (size_t)WIDTH * (size_t)height);
    for (int steps = 1 + random_below(&seed, 24); steps > 0; steps--) {
        const int near_side = random_below(&seed, 2) ? 0 : WIDTH - 4;
        const int at_x =
            steps % 2 ? random_below(&seed, WIDTH) : near_side + random_below(&seed, 4);
        const int at_y = random_below(&seed, height);
        const int dx = random_below(&seed, 9) - 4, dy = random_below(&seed, 9) - 4;
        for (int i = 0; i < WIDTH * height; i++)
            if (dx * (i % WIDTH - at_x) + dy * (i / WIDTH - at_y) > 0)
                pixels[i] = (uint8_t)(dark + light - pixels[i]);
    }
}

static void check_extremes(int threshold, ep_range range)
{
    ep_params params = levels(1, threshold);
    params.range = range;
    params.device = EP_DEVICE_CPU;
    ep_context *context = open_or_fail(&params);
    for (int picture = 0; picture < PICTURES; picture++) {
        const int height = 1 + picture % MAX_HEIGHT, spread = picture % 2 ? 1 : 60;
        uint8_t input[WIDTH * MAX_HEIGHT], output[sizeof input], expected[sizeof input];
        draw_steps(input, height, random_below(&seed, spread), 255 - random_below(&seed, spread));
        reference_filter(&params, WIDTH, height, input, expected);
        for (int i = 0; ep_row_kernels_at(i); i++) {
            ep_native_use(context->engine->backends.native, ep_row_kernels_at(i));
            memset(output, 1, sizeof output);
            assert_int_equal(ep_process(context, WIDTH, height, input, WIDTH, output, WIDTH, NULL),
                             EP_OK);
            assert_memory_equal(output, expected, (size_t)WIDTH * (size_t)height);
        }
    }
    ep_close(&context);
}

TEST(magnitudes_saturate_where_the_true_ones_do)
{
    check_extremes(-1, EP_RANGE_FULL);
    check_extremes(-1, EP_RANGE_LIMITED);
}

TEST(thresholds_are_exact_up_to_the_last)
{
    static const int THRESHOLDS[] = {0, 1, 127, 253, 254, 255};
    for (size_t i = 0; i < sizeof THRESHOLDS / sizeof *THRESHOLDS; i++)
        check_extremes(THRESHOLDS[i], EP_RANGE_FULL);
    check_extremes(127, EP_RANGE_LIMITED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(magnitudes_saturate_where_the_true_ones_do),
                                       cmocka_unit_test(thresholds_are_exact_up_to_the_last)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
