/* Under `auto`, every frame comes out right whichever of the GPU's calls fails. */
#include "support/automatic.h"

#include <stdio.h>

static atomic_int warnings;

static void count_warning(void *user __attribute__((unused)), ep_log_level level,
                          const char *message __attribute__((unused)))
{
    warnings += level == EP_LOG_WARNING;
}

/* With this blur, a Mali gets frames by every way. */
static ep_params wide_blur(void)
{
    ep_params params = automatic_params();
    params.sigma = 2;
    params.log = count_warning;
    return params;
}

static void fail_call(const char *format, long long number)
{
    char rule[64];
    snprintf(rule, sizeof rule, format, number);
    setenv("DRIVER_FAIL", rule, 1);
}

/* Frames in flight, a frame that is only acquired, and plain calls between them. */
static void filter_by_all_ways(ep_context *context, const ep_params *params)
{
    ep_frame *held = acquire_noise(context, 3);
    queue_noise(context, 1);
    queue_noise(context, 2);
    filter_in_place(context, params, EP_WAY_PLAIN);
    filter_in_place(context, params, EP_WAY_DMABUF);
    assert_int_equal(ep_submit(context, held, NULL), EP_OK);
    queue_noise(context, 4);
    for (uint64_t seed = 1; seed <= 4; seed++)
        expect_noise(context, params, seed);
}

static long long calls_for_all_ways(const ep_params *params)
{
    ep_context *context = open_or_fail(params);
    const long long before = driver()->calls;
    filter_by_all_ways(context, params);
    const long long calls = driver()->calls - before;
    ep_close(&context);
    return calls;
}

TEST(any_one_call_may_fail)
{
    const ep_params params = wide_blur();
    const long long calls = calls_for_all_ways(&params);
    int losses = 0;
    /* The frames make the same calls, so every fifth meets each kind. */
    for (long long offset = 1; offset <= calls; offset += 5) {
        unsetenv("DRIVER_FAIL");
        ep_context *context = open_or_fail(&params);
        fail_call("%lld", driver()->calls + offset);
        warnings = 0;
        filter_by_all_ways(context, &params);
        if (*info_of(context).gpu_failure) {
            losses++;
            assert_false(goes_to_gpu(context, &params, EP_WAY_QUEUE));
            assert_string_equal(info_of(context).backend, "cpu");
            assert_int_equal(warnings, 1);
        }
        ep_close(&context);
        assert_int_equal(driver()->objects, 0);
    }
    assert_in_range(losses, 30, 1000);
    unsetenv("DRIVER_FAIL");
}

TEST(frames_in_flight_outlive_a_failed_wait)
{
    const ep_params params = wide_blur();
    ep_context *context = open_or_fail(&params);
    filter_by_all_ways(context, &params);
    const uint64_t done = info_of(context).opencl_frames;
    fail_call("clWaitForEvents:%lld+", 1);
    filter_by_all_ways(context, &params);
    assert_non_null(strstr(info_of(context).gpu_failure, "clWaitForEvents"));
    assert_int_equal(info_of(context).opencl_frames, done);
    ep_close(&context);
    unsetenv("DRIVER_FAIL");
}

TEST(a_driver_that_answers_nothing_can_lose_only_what_lay_in_its_memory)
{
    const ep_params params = wide_blur();
    ep_context *context = open_or_fail(&params);
    assert_true(goes_to_gpu(context, &params, EP_WAY_QUEUE));
    ep_frame *sent = acquire_noise(context, 1), *unsent = acquire_noise(context, 2);
    fail_call("%lld+", 1);
    const bool is_mapped = !getenv("DRIVER_PLATFORMS");
    assert_int_equal(ep_submit(context, sent, NULL), is_mapped ? EP_ERROR_DEVICE : EP_OK);
    if (!is_mapped)
        expect_noise(context, &params, 1);
    assert_int_equal(ep_submit(context, unsent, NULL), EP_OK);
    expect_noise(context, &params, 2);
    filter_by_all_ways(context, &params);
    ep_close(&context);
    unsetenv("DRIVER_FAIL");
}

TEST(a_frame_too_large_for_the_gpu_goes_natively_alone)
{
    ep_params params = wide_blur();
    params.memory_bytes = 1 << 20;
    ep_context *context = open_or_fail(&params);
    ep_frame *frame;
    assert_int_equal(ep_acquire(context, 640, 640, 0, 0, &frame, NULL), EP_OK);
    assert_string_equal(info_of(context).backend, "cpu");
    ep_release(context, frame);
    assert_true(goes_to_gpu(context, &params, EP_WAY_QUEUE));
    ep_close(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_call_may_fail),
        cmocka_unit_test(frames_in_flight_outlive_a_failed_wait),
        cmocka_unit_test(a_driver_that_answers_nothing_can_lose_only_what_lay_in_its_memory),
        cmocka_unit_test(a_frame_too_large_for_the_gpu_goes_natively_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
