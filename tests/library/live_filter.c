/* ep_set_filter(): every frame gets the filter that was in force when it was acquired. */
#include "base/common.h"
#include "support/contexts.h"

#include <math.h>
#include <stdio.h>

TEST(frames_in_flight_keep_the_filter_of_their_acquire)
{
    const ep_params filters[] = {levels(1, -1),   levels(1, 40),  levels(1, 90), levels(2, -1),
                                 levels(0.5, -1), levels(3, 200), levels(1, -1)};
    ep_params params = test_params();
    params.max_frames = 2 * EP_COUNT(filters);
    ep_context *context = open_or_fail(&params);
    ep_frame *held[EP_COUNT(filters)];
    for (size_t i = 0; i < EP_COUNT(filters); i++) {
        assert_int_equal(ep_set_filter(context, &filters[i], NULL), EP_OK);
        queue_noise(context, i);
        held[i] = acquire_noise(context, 100 + i);
        assert_true(filters_with(context, &filters[i]));
    }
    for (size_t i = 0; i < EP_COUNT(filters); i++)
        assert_int_equal(ep_submit(context, held[i], NULL), EP_OK);
    for (size_t i = 0; i < EP_COUNT(filters); i++)
        expect_noise(context, &filters[i], i);
    for (size_t i = 0; i < EP_COUNT(filters); i++)
        expect_noise(context, &filters[i], 100 + i);
    ep_close(&context);
}

/* On OpenCL the wider blur needs a buffer between its passes, which the pool's frame lacks. */
TEST(a_frame_from_the_pool_serves_a_wider_blur)
{
    const ep_params narrow = test_params();
    ep_params wide = levels(2, -1);
    wide.sigma = 2;
    wide.edges = EP_EDGES_L2;
    ep_context *context = open_or_fail(&narrow);
    for (uint64_t round = 0; round < 4; round++) {
        const ep_params *filter = round % 2 ? &wide : &narrow;
        assert_int_equal(ep_set_filter(context, filter, NULL), EP_OK);
        queue_noise(context, round);
        expect_noise(context, filter, round);
    }
    ep_close(&context);
}

TEST(a_bad_value_leaves_the_old_filter)
{
    const ep_params old = levels(1, 40);
    ep_params bad[] = {levels(0, 90), levels(NAN, 90), levels(1, 256), levels(1, 90),
                       levels(1, 90)};
    bad[3].blur = 4;
    bad[4].color = true;
    ep_context *context = open_or_fail(&old);
    for (size_t i = 0; i < EP_COUNT(bad); i++) {
        assert_int_equal(ep_set_filter(context, &bad[i], NULL), EP_ERROR_ARGUMENT);
        assert_true(filters_with(context, &old));
    }
    ep_close(&context);
}

TEST(an_option_is_set_by_name_and_text)
{
    ep_params params = levels(1, 40);
    ep_error error;
    assert_int_equal(ep_params_set(&params, "gain", "1/4", NULL), EP_OK);
    assert_int_equal(ep_params_set(&params, "threshold", NULL, NULL), EP_OK);
    assert_int_equal(ep_params_set(&params, "gain", "65", &error), EP_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "gain cannot be \"65\""));
    assert_int_equal(ep_params_set(&params, "gian", "2", NULL), EP_ERROR_ARGUMENT);
    const ep_params expected = levels(0.25, -1);
    ep_context *context = open_or_fail(&params);
    assert_true(filters_with(context, &expected));
    ep_close(&context);
}

TEST(only_the_filters_fields_count)
{
    ep_params params = levels(1, 40);
    params.max_frames = 3;
    ep_context *context = open_or_fail(&params);
    params.threshold = 90;
    params.max_frames = params.threads = params.batch = -1;
    assert_int_equal(ep_set_filter(context, &params, NULL), EP_OK);
    assert_true(filters_with(context, &params));
    assert_int_equal(info_of(context).max_frames, 3);
    ep_close(&context);
}

static void join_strings(const ep_info *info, char *text, size_t size)
{
    snprintf(text, size, "%s %s %s %s %s %s %s", info->device_name, info->backend,
             info->device_type, info->variant, info->kernel_origin ? info->kernel_origin : "",
             info->kernel_reason, info->governor);
}

/* Natively, where a filter costs no build, they differ in their blur too. */
TEST(an_old_frame_and_old_strings_outlive_many_filters)
{
    ep_params first = levels(2, -1), later = test_params();
    first.cache_dir = "";
    ep_context *context = open_or_fail(&first);
    const ep_info info = info_of(context);
    char before[1024], after[1024];
    join_strings(&info, before, sizeof before);
    ep_frame *old = acquire_noise(context, 1);
    for (int i = 0; i < 32; i++) {
        later.threshold = i;
        later.blur = later.device == EP_DEVICE_CPU ? 2 * i + 1 : 0;
        assert_int_equal(ep_set_filter(context, &later, NULL), EP_OK);
        assert_true(filters_with(context, &later));
    }
    assert_int_equal(ep_submit(context, old, NULL), EP_OK);
    expect_noise(context, &first, 1);
    join_strings(&info, after, sizeof after);
    assert_string_equal(after, before);
    ep_close(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_in_flight_keep_the_filter_of_their_acquire),
        cmocka_unit_test(a_frame_from_the_pool_serves_a_wider_blur),
        cmocka_unit_test(a_bad_value_leaves_the_old_filter),
        cmocka_unit_test(an_option_is_set_by_name_and_text),
        cmocka_unit_test(only_the_filters_fields_count),
        cmocka_unit_test(an_old_frame_and_old_strings_outlive_many_filters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
