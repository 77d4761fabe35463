/* The pool and the flow of frames: order, bounds, and every way to deadlock. */
#include "support/contexts.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    FRAMES = 60,
    THREADS = 4,
};

static uint64_t seeds[FRAMES];

static ep_status submit_noise(ep_context *context, int width, int height, int number,
                              double timeout)
{
    ep_frame *frame;
    const ep_status status = ep_acquire(context, width, height, 0, timeout, &frame, NULL);
    if (status != EP_OK)
        return status;
    if (frame->stride % 64 != 0 || (uintptr_t)frame->input % 64 != 0 || frame->output || frame->tag)
        return EP_ERROR_ARGUMENT;
    fill_with_noise(frame->input, frame->stride, width, height, (uint64_t)number);
    frame->tag = &seeds[number];
    return ep_submit(context, frame, NULL);
}

/* Gives the frame's number. */
static int receive_noise(ep_context *context)
{
    ep_frame *frame;
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_OK);
    const int number = (int)((uint64_t *)frame->tag - seeds);
    assert_null(frame->input);
    assert_true(is_filtered_noise(frame->output, frame->stride, frame->width, frame->height,
                                  (uint64_t)number));
    ep_release(context, frame);
    return number;
}

static int side_of(int number, bool is_mixed)
{
    return is_mixed ? 1 + number * 37 % 128 : 128;
}

/* The loop that the header recommends for one thread. */
static ep_info run_on_one_thread(const ep_params *params, bool is_mixed)
{
    ep_context *context = open_or_fail(params);
    for (int submitted = 0, received = 0; received < FRAMES;) {
        const ep_status status = submitted == FRAMES
                                     ? EP_TIMEOUT
                                     : submit_noise(context, side_of(submitted, is_mixed),
                                                    side_of(submitted + 7, is_mixed), submitted, 0);
        assert_true(status == EP_OK || (status == EP_TIMEOUT && received < submitted));
        if (status == EP_OK)
            submitted++;
        else
            assert_int_equal(receive_noise(context), received++);
    }
    ep_info info;
    ep_get_info(context, &info);
    ep_close(&context);
    return info;
}

static uint64_t cost_of_one_frame(void)
{
    ep_params params = test_params();
    params.max_frames = 1;
    return run_on_one_thread(&params, false).peak_bytes;
}

TEST(one_size_creates_nothing_after_warm_up)
{
    ep_params params = test_params();
    params.max_frames = 3;
    assert_int_equal(run_on_one_thread(&params, false).buffers_created, 3);
}

TEST(room_for_one_frame_is_enough)
{
    ep_params params = test_params();
    params.memory_bytes = cost_of_one_frame();
    assert_int_equal(run_on_one_thread(&params, false).buffers_created, 1);
    assert_in_range(run_on_one_thread(&params, true).peak_bytes, 1, params.memory_bytes);
}

static atomic_int next_number, thread_failures;

static void *produce(void *context)
{
    for (int number; (number = next_number++) < FRAMES;)
        thread_failures += submit_noise(context, side_of(number, true), side_of(number + 3, true),
                                        number, EP_FOREVER) != EP_OK;
    return NULL;
}

TEST(many_producers_share_a_tight_budget)
{
    ep_params params = test_params();
    params.memory_bytes = cost_of_one_frame() * 3 / 2;
    ep_context *context = open_or_fail(&params);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, produce, context), 0);
    uint64_t seen = 0;
    for (int i = 0; i < FRAMES; i++)
        seen |= 1ULL << receive_noise(context);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(seen, (1ULL << FRAMES) - 1);
    assert_int_equal(thread_failures, 0);
    ep_info info;
    ep_get_info(context, &info);
    assert_in_range(info.peak_bytes, 1, params.memory_bytes);
    ep_close(&context);
}

static void *process_in_place(void *context)
{
    for (uint64_t seed = 0; seed < 10; seed++) {
        uint8_t pixels[128 * 128];
        fill_with_noise(pixels, 128, 100, 128, seed);
        thread_failures += ep_process(context, 100, 128, pixels, 128, pixels, 128, NULL) != EP_OK ||
                           !is_filtered_noise(pixels, 128, 100, 128, seed);
    }
    return NULL;
}

TEST(plain_calls_take_turns_and_bypass_the_queue)
{
    ep_params params = test_params();
    params.max_frames = 1;
    ep_context *context = open_or_fail(&params);
    assert_int_equal(submit_noise(context, 9, 9, 5, 0), EP_OK);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, process_in_place, context), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(thread_failures, 0);
    assert_int_equal(receive_noise(context), 5);
    ep_close(&context);
}

TEST(a_plain_call_does_not_wait_for_its_own_caller)
{
    ep_params params = test_params();
    params.memory_bytes = cost_of_one_frame();
    ep_context *context = open_or_fail(&params);
    uint8_t pixel = 0;
    assert_int_equal(submit_noise(context, 128, 128, 0, 0), EP_OK);
    assert_int_equal(ep_process(context, 1, 1, &pixel, 1, &pixel, 1, NULL), EP_TIMEOUT);
    ep_close(&context); /* with a frame still in flight */
}

TEST(what_can_never_fit_fails_at_once)
{
    ep_params params = test_params();
    params.memory_bytes = 1 << 20;
    ep_context *context = open_or_fail(&params);
    ep_frame *frame;
    ep_error error;
    assert_int_equal(ep_acquire(context, 1920, 1080, 0, EP_FOREVER, &frame, &error),
                     EP_ERROR_MEMORY);
    assert_non_null(strstr(error.message, "the budget is 1.0 MiB"));
    assert_null(frame);
    assert_int_equal(ep_acquire(context, 1, 1, SIZE_MAX, EP_FOREVER, &frame, NULL),
                     EP_ERROR_MEMORY);
    assert_int_equal(ep_acquire(context, 0, 1, 0, 0, &frame, NULL), EP_ERROR_ARGUMENT);
    assert_int_equal(ep_acquire(context, 32769, 1, 0, 0, &frame, NULL), EP_ERROR_ARGUMENT);
    assert_int_equal(ep_acquire(context, 32768, 8193, 0, 0, &frame, NULL), EP_ERROR_ARGUMENT);
    assert_int_equal(ep_acquire(context, 1, 1, 1 << 19, 0, &frame, NULL), EP_OK);
    assert_int_equal(ep_acquire(context, 1, 1, 1 << 19, 0.01, &frame, NULL), EP_TIMEOUT);
    ep_close(&context);
}

TEST(a_small_frame_does_not_sit_on_a_large_buffer)
{
    ep_params params = test_params();
    params.memory_bytes = cost_of_one_frame();
    ep_context *context = open_or_fail(&params);
    assert_int_equal(submit_noise(context, 128, 128, 0, 0), EP_OK);
    receive_noise(context);
    assert_int_equal(submit_noise(context, 8, 8, 1, 0), EP_OK);
    assert_int_equal(submit_noise(context, 128, 100, 2, 0), EP_OK);
    ep_close(&context);
}

TEST(the_end_comes_after_the_last_frame)
{
    const ep_params params = test_params();
    ep_context *context = open_or_fail(&params);
    ep_frame *frame;
    assert_int_equal(ep_receive(context, 0.01, &frame, NULL), EP_TIMEOUT);
    assert_int_equal(submit_noise(context, 9, 9, 1, 0), EP_OK);
    ep_finish(context);
    assert_int_equal(submit_noise(context, 9, 9, 2, 0), EP_ERROR_ARGUMENT);
    assert_int_equal(receive_noise(context), 1);
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_END);
    assert_null(frame);
    ep_close(&context);
    assert_null(context);
}

static bool cancel_on_third_poll(void *polls)
{
    return *(int *)polls > 0 && ++*(int *)polls > 3;
}

TEST(the_caller_can_cancel_a_wait)
{
    int polls = 0;
    ep_params params = test_params();
    params.cancelled = cancel_on_third_poll;
    params.user = &polls;
    ep_context *context = open_or_fail(&params);
    ep_frame *frame;
    polls = 1;
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_CANCELLED);
    ep_close(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_size_creates_nothing_after_warm_up),
        cmocka_unit_test(room_for_one_frame_is_enough),
        cmocka_unit_test(many_producers_share_a_tight_budget),
        cmocka_unit_test(plain_calls_take_turns_and_bypass_the_queue),
        cmocka_unit_test(a_plain_call_does_not_wait_for_its_own_caller),
        cmocka_unit_test(what_can_never_fit_fails_at_once),
        cmocka_unit_test(a_small_frame_does_not_sit_on_a_large_buffer),
        cmocka_unit_test(the_end_comes_after_the_last_frame),
        cmocka_unit_test(the_caller_can_cancel_a_wait),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
