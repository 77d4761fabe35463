/* A child made by fork() neither keeps nor undoes its parent's lock and clocks. */
#include "base/files.h"
#include "support/contexts.h"

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define GPU "class/devfreq/27800000.gpu"

static ep_path board;
static int line[2]; /* to a lingering child, which lives until the first end is closed */

static void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

static int enter_board(void **state __attribute__((unused)))
{
    board = ep_path_of("/tmp/edgepipe-test-XXXXXX");
    if (!mkdtemp(board.text) || chdir(board.text) != 0 || ep_make_folders(GPU, 0755, NULL) != EP_OK)
        return -1;
    put(GPU "/available_governors", "performance simple_ondemand\n");
    put(GPU "/governor", "simple_ondemand\n");
    return socketpair(AF_UNIX, SOCK_STREAM, 0, line);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int leave_board(void **state __attribute__((unused)))
{
    close(line[0]);
    close(line[1]);
    while (wait(NULL) > 0)
        continue;
    return nftw(board.text, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static ep_context *open_with_governor(const char *governor)
{
    ep_params params = test_params();
    params.no_lock = false;
    params.lock_file = "lock";
    params.lock_timeout = 0;
    params.sysfs_root = params.state_dir = ".";
    params.governor = governor;
    return open_or_fail(&params);
}

static void assert_governor(const char *expected)
{
    char governor[32];
    ep_read_text(GPU "/governor", governor, sizeof governor);
    assert_string_equal(governor, expected);
}

static bool is_locked(const char *path)
{
    const int file = open(path, O_RDONLY);
    assert_true(file >= 0);
    const bool is_free = flock(file, LOCK_EX | LOCK_NB) == 0;
    close(file);
    return !is_free;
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

#define ON_A_BOARD(test) cmocka_unit_test_setup_teardown(test, enter_board, leave_board)

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_A_BOARD(closing_frees_the_board_while_a_child_lives),
        ON_A_BOARD(a_child_cannot_undo_its_parents_clocks_or_lock),
        ON_A_BOARD(a_killed_parent_is_undone_while_its_child_lives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
