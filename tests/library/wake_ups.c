/*
 * No thread sleeps through a change, or works without a workspace. Each race is a moment wide, so
 * the linker wraps the calls around it: the test puts the threads in order, and counts their
 * sleeps.
 */
#include "base/wait.h"
#include "cpu/band.h"
#include "support/contexts.h"

#include <semaphore.h>
#include <stdatomic.h>

/* A team of one thread, and so of one workspace. */
static struct {
    ep_params params;
    ep_context *context;
    pthread_cond_t *_Atomic sleeps_on;
    atomic_int wake_ups;
    sem_t has_gone_to_sleep, has_begun_band, may_go_on;
} team;

static _Thread_local bool is_caller, is_teams;
static _Thread_local int timed_sleeps;

/* Each is called once, by the next thread to get there. */
typedef void cue(void);
static cue *_Atomic before_band, *_Atomic before_caller_sleeps;

static void take_cue(cue *_Atomic *place)
{
    cue *const call = atomic_exchange(place, NULL);
    if (call)
        call();
}

__typeof__(ep_filter_band) __real_ep_filter_band, __wrap_ep_filter_band;
__typeof__(pthread_cond_wait) __real_pthread_cond_wait, __wrap_pthread_cond_wait;
__typeof__(pthread_cond_timedwait) __real_pthread_cond_timedwait, __wrap_pthread_cond_timedwait;
__typeof__(pthread_cond_signal) __real_pthread_cond_signal, __wrap_pthread_cond_signal;
__typeof__(pthread_cond_broadcast) __real_pthread_cond_broadcast, __wrap_pthread_cond_broadcast;

void __wrap_ep_filter_band(const ep_job *job, const ep_row_kernels *kernels, int first_row,
                           int end_row, ep_band_scratch *scratch)
{
    is_teams = !is_caller;
    take_cue(&before_band);
    __real_ep_filter_band(job, kernels, first_row, end_row, scratch);
}

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    if (is_caller)
        take_cue(&before_caller_sleeps);
    if (is_teams) {
        team.sleeps_on = condition;
        sem_post(&team.has_gone_to_sleep);
    }
    return __real_pthread_cond_wait(condition, mutex);
}

int __wrap_pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                                  const struct timespec *end)
{
    timed_sleeps++;
    return __real_pthread_cond_timedwait(condition, mutex, end);
}

int __wrap_pthread_cond_signal(pthread_cond_t *condition)
{
    team.wake_ups += condition == team.sleeps_on;
    return __real_pthread_cond_signal(condition);
}

int __wrap_pthread_cond_broadcast(pthread_cond_t *condition)
{
    team.wake_ups += condition == team.sleeps_on;
    return __real_pthread_cond_broadcast(condition);
}

/* A first frame shows which thread is the team's, and leaves it asleep. */
static void open_team(void)
{
    sem_init(&team.has_gone_to_sleep, 0, 0);
    sem_init(&team.has_begun_band, 0, 0);
    sem_init(&team.may_go_on, 0, 0);
    team.params = test_params();
    team.params.threads = 1;
    team.context = open_or_fail(&team.params);
    queue_noise(team.context, 1);
    expect_noise(team.context, &team.params, 1);
    sem_wait(&team.has_gone_to_sleep);
}

static void wake_the_team_in_vain(void)
{
    queue_noise(team.context, 2);
    sem_wait(&team.has_gone_to_sleep);
    team.wake_ups = 0;
}

TEST(a_plain_call_wakes_the_thread_whose_workspace_it_had)
{
    open_team();
    before_band = wake_the_team_in_vain;
    assert_true(filters_with(team.context, &team.params));
    assert_int_not_equal(team.wake_ups, 0);
    expect_noise(team.context, &team.params, 2);
    ep_close(&team.context);
}

static void keep_the_workspace(void)
{
    sem_post(&team.has_begun_band);
    sem_wait(&team.may_go_on);
}

static void let_the_team_go_on(void)
{
    sem_post(&team.may_go_on);
}

TEST(a_plain_call_that_finds_no_workspace_is_served_by_the_team)
{
    open_team();
    before_band = keep_the_workspace;
    queue_noise(team.context, 2);
    sem_wait(&team.has_begun_band);
    before_caller_sleeps = let_the_team_go_on;
    assert_true(filters_with(team.context, &team.params));
    assert_null(before_caller_sleeps);
    expect_noise(team.context, &team.params, 2);
    ep_close(&team.context);
}

static bool change_nothing(void *monitor)
{
    (void)monitor;
    return false;
}

static bool notify(void *monitor)
{
    ep_monitor_enter(monitor);
    ep_monitor_notify(monitor);
    ep_monitor_leave(monitor);
    return false;
}

static int sleeps_of_a_wait(bool (*cancelled)(void *monitor))
{
    ep_monitor monitor;
    const ep_hooks hooks = {.cancelled = cancelled, .user = &monitor};
    timed_sleeps = 0;
    ep_monitor_init(&monitor);
    ep_monitor_enter(&monitor);
    assert_int_equal(ep_monitor_wait_until(&monitor, ep_deadline(EP_FOREVER), &hooks, NULL), EP_OK);
    ep_monitor_leave(&monitor);
    ep_monitor_destroy(&monitor);
    return timed_sleeps;
}

TEST(a_change_during_the_callback_is_not_slept_through)
{
    assert_int_equal(sleeps_of_a_wait(change_nothing), 1);
    assert_int_equal(sleeps_of_a_wait(notify), 0);
}

int main(void)
{
    is_caller = true;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_plain_call_wakes_the_thread_whose_workspace_it_had),
        cmocka_unit_test(a_plain_call_that_finds_no_workspace_is_served_by_the_team),
        cmocka_unit_test(a_change_during_the_callback_is_not_slept_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
