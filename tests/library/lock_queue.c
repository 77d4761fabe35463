/* A wait for the lock leaves nothing behind, however it ends. */
#include "base/wait.h"
#include "support/fake_board.h"

#include <dirent.h>

enum {
    GIVE_UP_SECONDS = 30
};

static int take_as_neighbour(void)
{
    const int file = open("lock", O_RDONLY | O_CREAT, 0644);
    assert_int_equal(flock(file, LOCK_EX | LOCK_NB), 0);
    return file;
}

/* /proc/locks marks with an arrow whoever is in a queue. */
static bool is_queued(void)
{
    char line[256], pid[16];
    bool is_found = false;
    FILE *locks = fopen("/proc/locks", "re");
    assert_non_null(locks);
    while (fgets(line, sizeof line, locks))
        is_found |= sscanf(line, "%*s -> FLOCK %*s %*s %15s", pid) == 1 &&
                    strtol(pid, NULL, 10) == getpid();
    fclose(locks);
    return is_found;
}

static int count_entries(const char *folder)
{
    DIR *listing = opendir(folder);
    int count = 0;
    while (readdir(listing))
        count++;
    closedir(listing);
    return count;
}

static bool cancel_once_queued(void *unused)
{
    (void)unused;
    return is_queued();
}

static void fail_to_open(double timeout, bool (*cancelled)(void *), ep_status expected)
{
    ep_params params = board_params();
    params.lock_timeout = timeout;
    params.cancelled = cancelled;
    ep_context *context;
    assert_int_equal(ep_open(&params, &context, NULL), expected);
    assert_false(is_queued());
}

TEST(waits_that_fail_leave_no_thread_descriptor_or_lock)
{
    const int neighbour = take_as_neighbour();
    fail_to_open(GIVE_UP_SECONDS, cancel_once_queued, EP_CANCELLED);
    const int threads = count_entries("/proc/self/task"), files = count_entries("/proc/self/fd");
    for (int i = 0; i < 20; i++)
        fail_to_open(i * i * 1e-5, NULL, EP_ERROR_LOCK);
    assert_int_equal(count_entries("/proc/self/fd"), files);
    /* A thread stays listed for a moment after it has been joined. */
    for (const double end = ep_deadline(GIVE_UP_SECONDS);
         count_entries("/proc/self/task") > threads;)
        assert_true(ep_now() < end);
    close(neighbour);
    assert_false(is_locked("lock"));
}

static bool release_and_cancel(void *neighbour)
{
    if (!is_queued())
        return false;
    flock(*(int *)neighbour, LOCK_UN);
    while (is_queued())
        continue;
    return true;
}

TEST(a_lock_that_arrives_as_the_wait_is_cancelled_is_given_up)
{
    int neighbour = take_as_neighbour();
    ep_params params = board_params();
    params.lock_timeout = GIVE_UP_SECONDS;
    params.cancelled = release_and_cancel;
    params.user = &neighbour;
    ep_context *context;
    assert_int_equal(ep_open(&params, &context, NULL), EP_CANCELLED);
    assert_false(is_locked("lock"));
    close(neighbour);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_A_BOARD(waits_that_fail_leave_no_thread_descriptor_or_lock),
        ON_A_BOARD(a_lock_that_arrives_as_the_wait_is_cancelled_is_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
