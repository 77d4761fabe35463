/* Waits that could last for ever: behind smaller frames, behind a callback, or on a bad timeout. */
#include "base/wait.h"
#include "support/fake_board.h"

#include <math.h>
#include <stdatomic.h>

enum {
    BUDGET = 1 << 20,
    SMALL = BUDGET / 4,
    LARGE = BUDGET - SMALL / 2, /* it does not fit beside a small one */
    PROMISED_OVERTAKES = 8,
    GIVE_UP_SECONDS = 30,
};

/* A call that waits on a thread of its own, whose callbacks show that it has begun to. */
static struct {
    ep_context *context;
    ep_frame *frame;
    pthread_t thread;
    atomic_bool is_waiting, is_deadlocked;
    ep_status status;
} other;

static _Thread_local bool is_other;
static pthread_mutex_t callers_mutex = PTHREAD_MUTEX_INITIALIZER;

/* The library's clock can be stopped, so that a slow machine uses up nobody's patience. */
static struct timespec stopped_at;
static atomic_bool is_clock_stopped;

int __real_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_clock_gettime(clockid_t clock, struct timespec *now);

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    if (!is_clock_stopped)
        return __real_clock_gettime(clock, now);
    *now = stopped_at;
    return 0;
}

static bool on_poll(void *user)
{
    (void)user;
    if (!is_other)
        return false;
    other.is_waiting = true;
    const struct timespec limit = {.tv_sec = time(NULL) + GIVE_UP_SECONDS};
    if (pthread_mutex_timedlock(&callers_mutex, &limit) == 0)
        pthread_mutex_unlock(&callers_mutex);
    else
        other.is_deadlocked = true;
    return other.is_deadlocked;
}

static void on_log(void *user, ep_log_level level, const char *message)
{
    (void)level, (void)message;
    on_poll(user);
}

static ep_params watched_params(void)
{
    ep_params params = board_params();
    params.memory_bytes = BUDGET;
    params.batch = 1;
    params.cancelled = on_poll;
    return params;
}

static void *acquire_large(void *unused)
{
    is_other = true;
    other.status = ep_acquire(other.context, 1, 1, LARGE, GIVE_UP_SECONDS, &other.frame, NULL);
    return unused;
}

static void *receive(void *unused)
{
    is_other = true;
    other.status = ep_receive(other.context, GIVE_UP_SECONDS, &other.frame, NULL);
    return unused;
}

static void *submit(void *unused)
{
    is_other = true;
    other.status = ep_submit(other.context, other.frame, NULL);
    return unused;
}

static void start_waiting(ep_context *context, void *(*call)(void *))
{
    other.context = context;
    other.is_waiting = other.is_deadlocked = false;
    assert_int_equal(pthread_create(&other.thread, NULL, call, NULL), 0);
    for (const double end = ep_deadline(GIVE_UP_SECONDS); !other.is_waiting; usleep(1000))
        assert_true(ep_now() < end);
}

static ep_status end_of_wait(void)
{
    pthread_join(other.thread, NULL);
    assert_false(other.is_deadlocked);
    return other.status;
}

/* NULL if it timed out. */
static ep_frame *acquire_small(ep_context *context, double timeout)
{
    ep_frame *frame;
    const ep_status status = ep_acquire(context, 1, 1, SMALL, timeout, &frame, NULL);
    assert_true(status == EP_OK || status == EP_TIMEOUT);
    return frame;
}

/* One small frame is always out, until the pool refuses the next. */
static void check_overtakes(ep_context *of_small, ep_context *of_large)
{
    ep_frame *held = acquire_small(of_small, 0);
    __real_clock_gettime(CLOCK_MONOTONIC, &stopped_at);
    start_waiting(of_large, acquire_large);
    is_clock_stopped = true;
    int overtakes = 0;
    for (ep_frame *next; overtakes < 1000 && (next = acquire_small(of_small, 0)); overtakes++) {
        ep_release(of_small, held);
        held = next;
    }
    is_clock_stopped = false;
    ep_release(of_small, held);
    assert_int_equal(end_of_wait(), EP_OK);
    assert_int_equal(overtakes, PROMISED_OVERTAKES);
    ep_release(of_large, other.frame);
}

TEST(small_frames_do_not_starve_a_large_one)
{
    ep_params params = watched_params();
    ep_context *first = params.share = open_or_fail(&params);
    ep_context *second = open_or_fail(&params);
    check_overtakes(first, first);
    check_overtakes(first, second);
    ep_close(&first);
    ep_close(&second);
}

TEST(whoever_holds_one_frame_still_gets_a_second)
{
    const ep_params params = watched_params();
    ep_context *context = open_or_fail(&params);
    ep_frame *held = acquire_small(context, 0);
    start_waiting(context, acquire_large);
    int served = 0;
    for (ep_frame *second;
         served < 5 * PROMISED_OVERTAKES && (second = acquire_small(context, GIVE_UP_SECONDS));
         served++)
        ep_release(context, second);
    ep_release(context, held);
    assert_int_equal(end_of_wait(), EP_OK);
    assert_int_equal(served, 5 * PROMISED_OVERTAKES);
    ep_close(&context);
}

/* Makes calls that need each of the library's locks, while the other thread is in a callback. */
static void release_under_callers_mutex(ep_context *context, void *(*call)(void *))
{
    ep_frame *held = acquire_small(context, 0);
    pthread_mutex_lock(&callers_mutex);
    start_waiting(context, call);
    ep_release(context, held);
    info_of(context);
    pthread_mutex_unlock(&callers_mutex);
}

TEST(a_callback_may_take_the_callers_mutex_in_the_pool_and_the_queue)
{
    const ep_params params = watched_params();
    ep_context *context = open_or_fail(&params);
    release_under_callers_mutex(context, acquire_large);
    assert_int_equal(end_of_wait(), EP_OK);
    ep_release(context, other.frame);
    release_under_callers_mutex(context, receive);
    ep_finish(context);
    assert_int_equal(end_of_wait(), EP_END);
    ep_close(&context);
}

TEST(a_callback_may_take_the_callers_mutex_at_the_thermal_gate)
{
    for (int logs = 0; logs < 2; logs++) {
        ep_params params = watched_params();
        params.log = logs ? on_log : NULL;
        params.cancelled = logs ? NULL : on_poll;
        ep_context *context = open_or_fail(&params);
        other.frame = acquire_noise(context, 1);
        set_celsius(90);
        release_under_callers_mutex(context, submit);
        set_celsius(40);
        assert_int_equal(end_of_wait(), EP_OK);
        ep_close(&context);
    }
}

TEST(the_end_waits_for_a_frame_at_the_thermal_gate)
{
    const ep_params params = watched_params();
    ep_context *context = open_or_fail(&params);
    other.frame = acquire_noise(context, 1);
    set_celsius(90);
    start_waiting(context, submit);
    ep_finish(context);
    ep_frame *frame;
    const ep_status while_hot = ep_receive(context, 0.01, &frame, NULL);
    set_celsius(40);
    assert_int_equal(end_of_wait(), EP_OK);
    assert_int_equal(while_hot, EP_TIMEOUT);
    expect_noise(context, &params, 1);
    assert_int_equal(ep_receive(context, GIVE_UP_SECONDS, &frame, NULL), EP_END);
    ep_close(&context);
}

TEST(a_timeout_must_be_a_number)
{
    ep_params params = test_params();
    ep_context *context = open_or_fail(&params);
    const ep_image image = ep_image_of(EP_FORMAT_GREY, 1, 1, NULL, 0);
    ep_frame unset, *frames[] = {&unset, &unset, &unset};
    queue_noise(context, 1);
    assert_int_equal(ep_acquire(context, 1, 1, 0, NAN, &frames[0], NULL), EP_ERROR_ARGUMENT);
    assert_int_equal(ep_acquire_image(context, &image, NULL, 0, NAN, &frames[1], NULL),
                     EP_ERROR_ARGUMENT);
    assert_int_equal(ep_receive(context, NAN, &frames[2], NULL), EP_ERROR_ARGUMENT);
    assert_true(!frames[0] && !frames[1] && !frames[2]);
    expect_noise(context, &params, 1);
    ep_close(&context);

    double *const timeouts[] = {&params.build_timeout, &params.lock_timeout, &params.cool_timeout};
    for (size_t i = 0; i < EP_COUNT(timeouts); i++) {
        *timeouts[i] = NAN;
        assert_int_equal(ep_open(&params, &context, NULL), EP_ERROR_ARGUMENT);
        *timeouts[i] = 1;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_A_BOARD(small_frames_do_not_starve_a_large_one),
        ON_A_BOARD(whoever_holds_one_frame_still_gets_a_second),
        ON_A_BOARD(a_callback_may_take_the_callers_mutex_in_the_pool_and_the_queue),
        ON_A_BOARD(a_callback_may_take_the_callers_mutex_at_the_thermal_gate),
        ON_A_BOARD(the_end_waits_for_a_frame_at_the_thermal_gate),
        cmocka_unit_test(a_timeout_must_be_a_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
