/* A child made by fork() neither keeps nor undoes its parent's lock and clocks. */
#include "support/fake_board.h"

#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static int line[2]; /* to a lingering child, which lives until the first end is closed */

static int set_up(void **state)
{
    return enter_board(state) || socketpair(AF_UNIX, SOCK_STREAM, 0, line);
}

static int tear_down(void **state)
{
    close(line[0]);
    close(line[1]);
    while (wait(NULL) > 0)
        continue;
    return leave_board(state);
}

static ep_context *open_with_governor(const char *governor)
{
    ep_params params = board_params();
    params.governor = governor;
    return open_or_fail(&params);
}

static _Noreturn void linger(void)
{
    char byte = 0;
    close(line[0]);
    _exit(write(line[1], &byte, 1) != 1 || read(line[1], &byte, 1) != 0);
}

static void await_lingering_child(void)
{
    char byte;
    assert_int_equal(read(line[0], &byte, 1), 1);
}

TEST(closing_frees_the_board_while_a_child_lives)
{
    ep_context *context = open_with_governor("performance");
    if (fork() == 0)
        linger();
    ep_close(&context);
    assert_false(is_locked("lock"));
    assert_governor("simple_ondemand");
}

TEST(a_child_cannot_undo_its_parents_clocks_or_lock)
{
    ep_context *context = open_with_governor("performance");
    if (fork() == 0) {
        ep_restore_clocks(context);
        ep_close(&context);
        linger();
    }
    await_lingering_child();
    assert_governor("performance");
    assert_true(is_locked("lock") && is_locked("clocks"));
    ep_close(&context);
    assert_governor("simple_ondemand");
}

TEST(a_killed_parent_is_undone_while_its_child_lives)
{
    const pid_t parent = fork();
    if (parent == 0) {
        open_with_governor("performance");
        if (fork() == 0)
            linger();
        raise(SIGKILL);
    }
    await_lingering_child();
    waitpid(parent, NULL, 0);
    assert_governor("performance");
    ep_context *context = open_with_governor(NULL);
    assert_governor("simple_ondemand");
    ep_close(&context);
}

/* It runs in ep_open()'s wait, and then lets that have the lock. */
static bool fork_once(void *neighbour)
{
    static bool has_forked;
    if (!has_forked && fork() == 0)
        linger();
    has_forked = true;
    flock(*(int *)neighbour, LOCK_UN);
    return false;
}

TEST(a_child_forked_during_the_wait_does_not_keep_the_lock)
{
    int neighbour = open("lock", O_RDONLY | O_CREAT, 0644), status;
    assert_int_equal(flock(neighbour, LOCK_EX), 0);
    const pid_t parent = fork();
    if (parent == 0) {
        ep_params params = board_params();
        params.lock_timeout = EP_FOREVER;
        params.cancelled = fork_once;
        params.user = &neighbour;
        ep_context *context;
        /* It leaves without closing, as a killed program does. */
        _exit(ep_open(&params, &context, NULL) != EP_OK || !is_locked("lock"));
    }
    await_lingering_child();
    waitpid(parent, &status, 0);
    assert_int_equal(status, 0);
    assert_false(is_locked("lock"));
    close(neighbour);
}

#define WITH_A_LINE(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_A_LINE(closing_frees_the_board_while_a_child_lives),
        WITH_A_LINE(a_child_cannot_undo_its_parents_clocks_or_lock),
        WITH_A_LINE(a_killed_parent_is_undone_while_its_child_lives),
        WITH_A_LINE(a_child_forked_during_the_wait_does_not_keep_the_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
