/* Canny's marks and thresholds belong to one frame, whatever its storage was used for before. */
#include "opencl/filters.h"
#include "pipeline/context.h"
#include "support/sample_frames.h"

#include <math.h>

enum {
    WIDTH = 640,
    HEIGHT = 256,
    PIXELS = WIDTH * HEIGHT,
    TWO_BITMAPS = PIXELS / 4,
};

static uint64_t seed = 12;

static bool is_native(void)
{
    return test_params().device == EP_DEVICE_CPU;
}

static void set_filter(ep_context *context, const ep_params *filter)
{
    assert_int_equal(ep_set_filter(context, filter, NULL), EP_OK);
}

static const void *program_of(const ep_context *context)
{
    return is_native() ? NULL
                       : ((const ep_cl_filter *)ep_selection_only(&context->selection))->program;
}

TEST(thresholds_change_with_frames_in_flight_and_no_new_program)
{
    const ep_params filters[] = {canny(30, 100),  canny(0, 0),   canny(160, 90.5),
                                 canny(120, 120), canny(0, 180), canny(1e9, INFINITY),
                                 canny(30, 100)};
    ep_params params = filters[0];
    params.max_frames = 2 * EP_COUNT(filters);
    ep_context *context = open_or_fail(&params);
    const void *program = program_of(context);
    ep_frame *held[EP_COUNT(filters)];
    for (size_t i = 0; i < EP_COUNT(filters); i++) {
        set_filter(context, &filters[i]);
        assert_ptr_equal(program_of(context), program);
        assert_true(filters_with(context, &filters[i]));
        queue_noise(context, i);
        held[i] = acquire_noise(context, 100 + i);
    }
    for (size_t i = 0; i < EP_COUNT(filters); i++)
        assert_int_equal(ep_submit(context, held[i], NULL), EP_OK);
    for (size_t i = 0; i < EP_COUNT(filters); i++)
        expect_noise(context, &filters[i], i);
    for (size_t i = 0; i < EP_COUNT(filters); i++)
        expect_noise(context, &filters[i], 100 + i);
    ep_close(&context);
}

/* Sizes vary, so that one frame's marks lie where the next one has its spare words. */
static sample queue_random_work(ep_context *context)
{
    const ep_params filters[] = {canny(0, 0), canny(20, 150), test_params(), gradients(),
                                 blur_alone()};
    const ep_params *filter = &filters[random_below(&seed, EP_COUNT(filters))];
    const ep_format format = filter->edges == EP_EDGES_NONE
                                 ? (ep_format)random_below(&seed, EP_FORMAT_GRADIENTS)
                                 : EP_FORMAT_GREY;
    const int width = 1 + random_below(&seed, 200), height = 1 + random_below(&seed, 60);
    const sample sample = sample_draw(filter, format, width, height,
                                      (pattern)random_below(&seed, PATTERN_COUNT), &seed);
    set_filter(context, filter);
    queue_sample(context, &sample, NULL, NULL);
    return sample;
}

TEST(pooled_frames_serve_every_kind_of_filter_in_turn)
{
    enum {
        IN_FLIGHT = 3,
        FRAMES = 300
    };
    ep_params params = test_params();
    params.max_frames = 2 * IN_FLIGHT;
    ep_context *context = open_or_fail(&params);
    sample samples[IN_FLIGHT];
    for (int i = 0; i < FRAMES + IN_FLIGHT; i++) {
        sample *slot = &samples[i % IN_FLIGHT];
        if (i >= IN_FLIGHT) {
            expect_sample(context, slot);
            sample_free(slot);
        }
        if (i < FRAMES)
            *slot = queue_random_work(context);
    }
    assert_in_range(info_of(context).buffers_created, IN_FLIGHT, FRAMES / 2);
    ep_close(&context);
}

/* The first frame is the largest in every part, so its storage is the only one. */
TEST(one_storage_goes_from_canny_to_each_other_filter_and_back)
{
    const ep_params dense = canny(0, 0), sparse = canny(20, 150);
    const ep_params others[] = {test_params(), gradients(), blur_alone(), dense};
    ep_context *context = open_or_fail(&dense);
    for (size_t i = 0; i <= 2 * EP_COUNT(others); i++) {
        const ep_params *filter = i == 0 ? &dense : i % 2 ? &others[i / 2] : &sparse;
        const ep_format format = filter->edges == EP_EDGES_NONE ? EP_FORMAT_I420 : EP_FORMAT_GREY;
        sample sample = sample_draw(filter, format, i % 2 ? 64 : 250 - 20 * (int)i, 70,
                                    filter == &sparse ? FAINT_TRAIL : NOISE, &seed);
        set_filter(context, filter);
        queue_sample(context, &sample, NULL, NULL);
        expect_sample(context, &sample);
        sample_free(&sample);
    }
    assert_int_equal(info_of(context).buffers_created, 1);
    ep_close(&context);
}

static ep_status try_acquire(ep_context *context)
{
    ep_frame *frame;
    return ep_acquire(context, WIDTH, HEIGHT, 0, 0, &frame, NULL);
}

static uint64_t cost_of_a_frame(const ep_params *filter)
{
    ep_context *context = open_or_fail(filter);
    assert_int_equal(try_acquire(context), EP_OK);
    const uint64_t cost = info_of(context).peak_bytes;
    ep_close(&context);
    return cost;
}

TEST(marks_count_in_the_budget)
{
    const ep_params sobel = test_params();
    ep_params params = canny(30, 100);
    const uint64_t cost = cost_of_a_frame(&params);
    assert_in_range(cost - cost_of_a_frame(&sobel), TWO_BITMAPS, 3 * TWO_BITMAPS);

    params.memory_bytes = cost - 1;
    ep_context *context = open_or_fail(&params);
    assert_int_equal(try_acquire(context), EP_ERROR_MEMORY);
    set_filter(context, &sobel);
    assert_int_equal(try_acquire(context), EP_OK);
    ep_close(&context);

    params.memory_bytes = 2 * cost - 1;
    context = open_or_fail(&params);
    assert_int_equal(try_acquire(context), EP_OK);
    assert_int_equal(try_acquire(context), EP_TIMEOUT);
    ep_close(&context);
}

TEST(marks_count_even_when_the_planes_are_the_callers)
{
    static uint8_t input[PIXELS], output[PIXELS];
    ep_params params = canny(30, 100);
    ep_context *context = open_or_fail(&params);
    assert_int_equal(ep_process(context, WIDTH, HEIGHT, input, WIDTH, output, WIDTH, NULL), EP_OK);
    const ep_info info = info_of(context);
    assert_in_range(info.peak_bytes, TWO_BITMAPS, is_native() ? 3 * TWO_BITMAPS / 2 : 5 * PIXELS);
    assert_int_equal(info.copied_frames, !is_native());
    ep_close(&context);

    params.memory_bytes = info.peak_bytes - 1;
    context = open_or_fail(&params);
    assert_int_equal(ep_process(context, WIDTH, HEIGHT, input, WIDTH, output, WIDTH, NULL),
                     EP_ERROR_MEMORY);
    assert_true(filters_with(context, &params));
    ep_close(&context);
}

TEST(options_that_clash_are_refused_and_leave_the_old_filter)
{
    struct {
        ep_params params;
        const char *words;
    } cases[] = {
        {canny(30, 100), "l1 or l2"},
        {canny(30, 100), "l1 or l2"},
        {canny(30, 100), "l1 or l2"},
        {canny(30, 100), "l1 or l2"},
        {canny(30, 100), "cannot go with gain or threshold"},
        {canny(30, 100), "cannot go with gain or threshold"},
        {gradients(), "no gain or threshold"},
        {gradients(), "no gain or threshold"},
        {test_params(), "edges is out of range"},
        {canny(-1, 100), "two thresholds"},
        {canny(30, -1), "two thresholds"},
        {canny(-2, -2), "two thresholds"},
        {canny(-0.5, 100), "two thresholds"},
        {canny(NAN, 100), "two thresholds"},
        {canny(30, NAN), "two thresholds"},
    };
    cases[0].params.edges = EP_EDGES_X;
    cases[1].params.edges = EP_EDGES_Y;
    cases[2].params.edges = EP_EDGES_NONE;
    cases[3].params.edges = EP_EDGES_GRADIENTS;
    cases[4].params.gain = cases[6].params.gain = 2;
    cases[5].params.threshold = cases[7].params.threshold = 0;
    cases[8].params.edges = EP_EDGES_GRADIENTS + 1;

    const ep_params old = canny(60, 140);
    ep_context *context = open_or_fail(&old), *other;
    for (size_t i = 0; i < EP_COUNT(cases); i++) {
        ep_error error;
        assert_int_equal(ep_params_check(&cases[i].params, &error), EP_ERROR_ARGUMENT);
        assert_non_null(strstr(error.message, cases[i].words));
        assert_int_equal(ep_open(&cases[i].params, &other, NULL), EP_ERROR_ARGUMENT);
        assert_int_equal(ep_set_filter(context, &cases[i].params, NULL), EP_ERROR_ARGUMENT);
        assert_true(filters_with(context, &old));
    }
    ep_close(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thresholds_change_with_frames_in_flight_and_no_new_program),
        cmocka_unit_test(pooled_frames_serve_every_kind_of_filter_in_turn),
        cmocka_unit_test(one_storage_goes_from_canny_to_each_other_filter_and_back),
        cmocka_unit_test(marks_count_in_the_budget),
        cmocka_unit_test(marks_count_even_when_the_planes_are_the_callers),
        cmocka_unit_test(options_that_clash_are_refused_and_leave_the_old_filter),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
