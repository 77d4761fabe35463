/* Contexts that share a device: what they have in common, and what each must keep to itself. */
#include "support/fake_board.h"
#include "support/guarded.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static ep_context *open_beside(ep_context *other, ep_params params)
{
    params.share = other;
    return open_or_fail(&params);
}

TEST(each_has_its_own_filter_order_and_end)
{
    const ep_params plain = test_params(), low = levels(1, 40), high = levels(1, 90);
    ep_context *first = open_or_fail(&plain), *second = open_beside(first, low);
    for (uint64_t i = 0; i < 3; i++) {
        queue_noise(first, i);
        queue_noise(second, 10 + i);
    }
    ep_finish(first);
    ep_frame *frame;
    for (uint64_t i = 0; i < 3; i++)
        expect_noise(second, &low, 10 + i);
    assert_int_equal(ep_receive(second, 0, &frame, NULL), EP_TIMEOUT);
    for (uint64_t i = 0; i < 3; i++)
        expect_noise(first, &plain, i);
    assert_int_equal(ep_receive(first, 0, &frame, NULL), EP_END);

    assert_int_equal(ep_set_filter(second, &high, NULL), EP_OK);
    assert_true(filters_with(first, &plain));
    assert_int_equal(info_of(second).copied_frames, 0);
    queue_noise(second, 20);
    expect_noise(second, &high, 20);
    ep_close(&first);
    ep_close(&second);
}

TEST(a_frame_cannot_be_submitted_to_the_other)
{
    const ep_params params = test_params();
    ep_context *first = open_or_fail(&params), *second = open_beside(first, params);
    ep_frame *frame = acquire_noise(first, 1);
    assert_int_equal(ep_submit(second, frame, NULL), EP_ERROR_ARGUMENT);
    assert_int_equal(ep_submit(first, frame, NULL), EP_OK);
    expect_noise(first, &params, 1);
    ep_close(&second);
    ep_close(&first);
}

TEST(the_budget_is_common_and_the_number_of_frames_is_not)
{
    ep_params params = test_params();
    params.memory_bytes = 1 << 20;
    params.max_frames = 1;
    ep_context *first = open_or_fail(&params);
    params.memory_bytes = 1 << 30;
    params.max_frames = 2;
    ep_context *second = open_beside(first, params);
    assert_int_equal(info_of(second).memory_bytes, 1 << 20);

    ep_frame *frame;
    assert_int_equal(ep_acquire(first, 1, 1, 600 << 10, 0, &frame, NULL), EP_OK);
    assert_int_equal(ep_acquire(first, 1, 1, 0, 0, &frame, NULL), EP_TIMEOUT);
    assert_int_equal(ep_acquire(second, 1, 1, 0, 0, &frame, NULL), EP_OK);
    assert_int_equal(ep_acquire(second, 1, 1, 600 << 10, 0, &frame, NULL), EP_TIMEOUT);
    ep_close(&first);
    assert_int_equal(ep_acquire(second, 1, 1, 600 << 10, 0, &frame, NULL), EP_OK);
    assert_int_equal(ep_acquire(second, 1, 1, 0, 0, &frame, NULL), EP_TIMEOUT);
    ep_close(&second);
}

static void *release_soon(void *frame)
{
    usleep(20000);
    ep_release(NULL, frame);
    return NULL;
}

TEST(a_plain_call_waits_for_the_others_frames_but_not_for_ever)
{
    ep_params params = test_params();
    params.memory_bytes = 1 << 20;
    ep_context *first = open_or_fail(&params), *second = open_beside(first, params);
    static uint8_t pixels[256 * 256];
    ep_frame *frame;
    assert_int_equal(ep_acquire(first, 1, 1, 1000 << 10, 0, &frame, NULL), EP_OK);
    assert_int_equal(ep_process(second, 256, 256, pixels, 256, pixels, 256, NULL), EP_TIMEOUT);
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, release_soon, frame), 0);
    assert_int_equal(ep_process(second, 256, 256, pixels, 256, pixels, 256, NULL), EP_OK);
    pthread_join(thread, NULL);
    ep_close(&first);
    ep_close(&second);
}

TEST(the_lock_and_clocks_last_until_the_last_close)
{
    ep_params params = board_params();
    params.governor = "performance";
    for (int closed_first = 0; closed_first < 2; closed_first++) {
        ep_context *contexts[2] = {open_or_fail(&params)}, *stranger;
        contexts[1] = open_beside(contexts[0], params);
        ep_close(&contexts[closed_first]);
        assert_governor("performance");
        assert_true(is_locked("lock"));
        assert_int_equal(ep_open(&params, &stranger, NULL), EP_ERROR_LOCK);
        assert_true(filters_with(contexts[!closed_first], &params));
        ep_close(&contexts[!closed_first]);
        assert_governor("simple_ondemand");
        assert_false(is_locked("lock"));
    }
}

TEST(a_refused_context_does_not_keep_the_board)
{
    ep_params params = board_params(), bad = levels(0, -1);
    params.governor = "performance";
    ep_context *first = open_or_fail(&params), *second;
    bad.share = first;
    assert_int_equal(ep_open(&bad, &second, NULL), EP_ERROR_ARGUMENT);
    assert_governor("performance");
    ep_close(&first);
    assert_governor("simple_ondemand");
    assert_false(is_locked("lock"));
}

static void count_log(void *calls, ep_log_level level, const char *message)
{
    (void)level, (void)message;
    ++*(atomic_int *)calls;
}

static bool count_poll(void *calls)
{
    ++*(atomic_int *)calls;
    return false;
}

static void assert_calls_back(atomic_int *calls)
{
    assert_true(atomic_exchange(calls, 0) > 0);
}

TEST(a_closed_context_is_never_called_back)
{
    atomic_int calls[2] = {0};
    ep_params params = board_params();
    params.governor = "performance";
    params.cache_dir = "";
    params.batch = 1;
    params.cool_timeout = 0;
    params.log = count_log;
    params.cancelled = count_poll;
    params.user = &calls[0];
    ep_context *first = open_or_fail(&params);
    params.user = &calls[1];
    ep_context *second = open_beside(first, params);
    ep_close(&first);
    calls[0] = 0;

    const ep_params built = levels(1, 40);
    assert_int_equal(ep_set_filter(second, &built, NULL), EP_OK);
    calls[1] = 0;
    ep_frame *frame;
    assert_int_equal(ep_receive(second, 0.001, &frame, NULL), EP_TIMEOUT);
    assert_calls_back(&calls[1]);
    set_celsius(90);
    assert_int_equal(ep_submit(second, acquire_noise(second, 1), NULL), EP_ERROR_HOT);
    assert_calls_back(&calls[1]);
    /* A governor that cannot be written back draws a warning from the last close. */
    assert_int_equal(remove(GPU "/governor") || mkdir(GPU "/governor", 0755), 0);
    ep_close(&second);
    assert_calls_back(&calls[1]);
    assert_int_equal(calls[0], 0);
}

TEST(one_closes_with_frames_in_flight_while_the_other_works)
{
    const size_t side = 512;
    const ep_params plain = test_params(), low = levels(1, 40);
    ep_context *staying = open_or_fail(&plain);
    for (uint64_t round = 0; round < 8; round++) {
        ep_context *leaving = open_beside(staying, low);
        guarded_rows rows = guarded_rows_map(side, (int)side, true);
        const ep_image own =
            ep_image_of(EP_FORMAT_GREY, (int)side, (int)side, rows.first, rows.stride);
        ep_frame *frame;
        assert_int_equal(ep_acquire_image(leaving, &own, &own, 0, 0, &frame, NULL), EP_OK);
        acquire_noise(leaving, 0);
        queue_noise(staying, round);
        queue_noise(leaving, 0);
        assert_int_equal(ep_submit(leaving, frame, NULL), EP_OK);
        ep_close(&leaving);
        guarded_rows_unmap(&rows);
        queue_noise(staying, 100 + round);
        expect_noise(staying, &plain, round);
        expect_noise(staying, &plain, 100 + round);
    }
    ep_close(&staying);
}

static ep_params matching_params(void)
{
    ep_params params = board_params();
    params.share_matching = true;
    params.governor = "performance";
    params.lock_timeout = EP_FOREVER;
    return params;
}

TEST(matching_options_share_and_others_clash_at_once)
{
    ep_params plain = matching_params(), low = plain, hotter = plain;
    low.threshold = 40;
    low.lock_file = (char[]){"lock"};
    hotter.max_celsius = 90;
    ep_context *first = open_or_fail(&plain), *second = open_or_fail(&low), *third;
    ep_error error;
    assert_int_equal(ep_open(&hotter, &third, &error), EP_ERROR_LOCK);
    assert_non_null(strstr(error.message, "this process already holds"));
    assert_true(filters_with(first, &plain));
    ep_close(&first);
    assert_true(filters_with(second, &low) && is_locked("lock"));
    assert_governor("performance");
    ep_close(&second);
    assert_governor("simple_ondemand");
    third = open_or_fail(&hotter);
    ep_close(&third);
}

TEST(a_context_that_did_not_ask_is_never_matched)
{
    ep_params params = matching_params();
    params.share_matching = false;
    ep_context *alone = open_or_fail(&params), *other;
    params.share_matching = true;
    assert_int_equal(ep_open(&params, &other, NULL), EP_ERROR_LOCK);
    ep_close(&alone);
}

static void *open_and_close_often(void *failures)
{
    const ep_params params = matching_params();
    for (int round = 0; round < 6; round++) {
        ep_context *context;
        if (ep_open(&params, &context, NULL) != EP_OK || !filters_with(context, &params))
            ++*(atomic_int *)failures;
        ep_close(&context);
    }
    return NULL;
}

TEST(matching_contexts_open_and_close_on_several_threads)
{
    pthread_t threads[3];
    atomic_int failures = 0;
    for (size_t i = 0; i < EP_COUNT(threads); i++)
        pthread_create(&threads[i], NULL, open_and_close_often, &failures);
    for (size_t i = 0; i < EP_COUNT(threads); i++)
        pthread_join(threads[i], NULL);
    assert_int_equal(failures, 0);
    assert_false(is_locked("lock"));
    assert_governor("simple_ondemand");
}

static void note_waiting(void *is_waiting, ep_log_level level, const char *message)
{
    if (level == EP_LOG_NOTICE && strstr(message, "waiting for the GPU lock"))
        *(atomic_bool *)is_waiting = true;
}

static void *open_patiently(void *is_waiting)
{
    ep_params params = matching_params();
    params.log = note_waiting;
    params.user = is_waiting;
    ep_context *context;
    return ep_open(&params, &context, NULL) == EP_OK ? context : NULL;
}

TEST(a_context_keeps_its_own_timeout_behind_a_match_that_waits_for_the_lock)
{
    int line[2];
    char byte = 0;
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, line), 0);
    const pid_t holder = fork();
    if (holder == 0)
        _exit(flock(open("lock", O_RDONLY | O_CREAT, 0666), LOCK_EX) != 0 ||
              write(line[1], &byte, 1) != 1 || read(line[1], &byte, 1) != 1);
    assert_int_equal(read(line[0], &byte, 1), 1);
    atomic_bool is_waiting = false;
    pthread_t thread;
    pthread_create(&thread, NULL, open_patiently, &is_waiting);
    while (!is_waiting)
        sched_yield();

    ep_params hasty = matching_params();
    hasty.lock_timeout = 0.1;
    ep_context *context;
    ep_error error;
    assert_int_equal(ep_open(&hasty, &context, &error), EP_ERROR_LOCK);
    assert_non_null(strstr(error.message, "after 0.1 s"));

    assert_int_equal(write(line[0], &byte, 1), 1);
    waitpid(holder, NULL, 0);
    pthread_join(thread, (void **)&context);
    assert_non_null(context);
    ep_close(&context);
    close(line[0]);
    close(line[1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_has_its_own_filter_order_and_end),
        cmocka_unit_test(a_frame_cannot_be_submitted_to_the_other),
        cmocka_unit_test(the_budget_is_common_and_the_number_of_frames_is_not),
        cmocka_unit_test(a_plain_call_waits_for_the_others_frames_but_not_for_ever),
        ON_A_BOARD(the_lock_and_clocks_last_until_the_last_close),
        ON_A_BOARD(a_refused_context_does_not_keep_the_board),
        ON_A_BOARD(a_closed_context_is_never_called_back),
        ON_A_BOARD(matching_options_share_and_others_clash_at_once),
        ON_A_BOARD(a_context_that_did_not_ask_is_never_matched),
        ON_A_BOARD(a_context_keeps_its_own_timeout_behind_a_match_that_waits_for_the_lock),
        ON_A_BOARD(matching_contexts_open_and_close_on_several_threads),
        cmocka_unit_test(one_closes_with_frames_in_flight_while_the_other_works),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
