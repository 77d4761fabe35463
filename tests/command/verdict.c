/* The verdict of `bench`, from made-up times. */
#include "cli/bench/verdict.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

static void expect(findings findings, bool prefers_opencl, const char *limit)
{
    const verdict verdict = verdict_of(&findings);
    assert_int_equal(verdict.prefers_opencl, prefers_opencl);
    assert_string_equal(verdict.limit->key, limit);
}

static void the_faster_device_wins_and_a_gpu_wins_a_tie(void **state)
{
    (void)state;
    const device_times native = {0.9, 1, 1, 0}, close = {0.1, 1, 1.05, 0}, slow = {0.1, 2, 2, 0};
    expect((findings){.native = native}, false, "memory");
    expect((findings){.native = native, .opencl = close, .is_gpu = true}, true, "arithmetic");
    expect((findings){.native = native, .opencl = close}, false, "memory");
    expect((findings){.native = native, .opencl = slow, .is_gpu = true}, false, "memory");
}

static void the_limit_is_the_part_that_takes_most_of_the_time(void **state)
{
    (void)state;
    const device_times native = {1, 9, 9, 0}, idle = {0.1, 0.1, 1, 0.2};
    expect((findings){.native = native, .opencl = {0.1, 0.1, 1, 0.9}}, true, "bus");
    expect((findings){.native = native, .opencl = idle}, true, "handover");
    expect((findings){.native = native, .opencl = idle, .has_canny = true}, true, "hysteresis");
    expect((findings){.native = native, .is_throttled = true}, false, "heat");
}

static void a_choice_is_wrong_only_if_it_is_clearly_so(void **state)
{
    (void)state;
    const ep_cost native = {1, 4}, borderline = {1.1, 1}, slow = {1.15, 1}, fast = {1, 1};
    assert_false(is_wrong_choice(EP_WAY_QUEUE, true, borderline, native));
    assert_false(is_wrong_choice(EP_WAY_QUEUE, false, borderline, native));
    assert_true(is_wrong_choice(EP_WAY_PLAIN, true, slow, native));
    assert_false(is_wrong_choice(EP_WAY_PLAIN, false, slow, native));
    assert_true(is_wrong_choice(EP_WAY_QUEUE, false, fast, native));
    assert_true(is_wrong_choice(EP_WAY_DMABUF, false, slow, native));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_faster_device_wins_and_a_gpu_wins_a_tie),
        cmocka_unit_test(the_limit_is_the_part_that_takes_most_of_the_time),
        cmocka_unit_test(a_choice_is_wrong_only_if_it_is_clearly_so)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
