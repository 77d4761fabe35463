/* A temporary working directory that stands in for /sys, /run and /var/lock. */
#ifndef EP_TESTS_FAKE_BOARD_H
#define EP_TESTS_FAKE_BOARD_H

#include "base/files.h"
#include "support/contexts.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define GPU "class/devfreq/27800000.gpu"
#define ZONE "class/thermal/thermal_zone0"
#define ON_A_BOARD(test) cmocka_unit_test_setup_teardown(test, enter_board, leave_board)

static ep_path board;

static inline void put(const char *path, const char *text)
{
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    fclose(file);
}

/* In one step, as another thread may be reading it. */
static inline void set_celsius(int celsius)
{
    put(ZONE "/next", ep_path_of("%d\n", 1000 * celsius).text);
    assert_int_equal(rename(ZONE "/next", ZONE "/temp"), 0);
}

static inline int enter_board(void **state __attribute__((unused)))
{
    board = ep_path_of("/tmp/edgepipe-test-XXXXXX");
    if (!mkdtemp(board.text) || chdir(board.text) != 0 ||
        ep_make_folders(GPU, 0755, NULL) != EP_OK || ep_make_folders(ZONE, 0755, NULL) != EP_OK)
        return -1;
    put(GPU "/available_governors", "performance simple_ondemand\n");
    put(GPU "/governor", "simple_ondemand\n");
    put(ZONE "/type", "gpu-thermal\n");
    set_celsius(40);
    return 0;
}

static inline int remove_entry(const char *path, const struct stat *status, int kind,
                               struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static inline int leave_board(void **state __attribute__((unused)))
{
    return chdir("/") || nftw(board.text, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

/* These take the file "lock", and do not wait for it. */
static inline ep_params board_params(void)
{
    ep_params params = test_params();
    params.no_lock = false;
    params.lock_file = "lock";
    params.lock_timeout = 0;
    params.sysfs_root = params.state_dir = ".";
    return params;
}

static inline void assert_governor(const char *expected)
{
    char governor[32];
    ep_read_text(GPU "/governor", governor, sizeof governor);
    assert_string_equal(governor, expected);
}

static inline bool is_locked(const char *path)
{
    const int file = open(path, O_RDONLY);
    assert_true(file >= 0);
    const bool is_free = flock(file, LOCK_EX | LOCK_NB) == 0;
    close(file);
    return !is_free;
}

#endif
