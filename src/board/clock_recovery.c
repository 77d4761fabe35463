#include "board/clock_recovery.h"

#include "board/clock_limits.h"
#include "board/clock_record.h"
#include "board/clocks.h"
#include "board/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

typedef struct recovery {
    const ep_devfreq *gpu;
    const ep_thermal *thermal;
    ep_hooks hooks;
    ep_path path;
    bool has_written;
} recovery;

static ep_status read_record(int file, ep_clock_record *record, ep_error *error)
{
    char bytes[1024];
    const ssize_t size = read(file, bytes, sizeof bytes);
    if (size < 0)
        return ep_fail_io(error, "read", "it");
    return ep_clock_record_parse(bytes, (size_t)size, record, error);
}

/* Only a record from someone who could set the clocks is trusted: others may write its folder. */
static bool is_trusted(const struct stat *record, const ep_devfreq *gpu)
{
    struct stat governor;
    return record->st_uid == 0 || record->st_uid == geteuid() ||
           (stat(ep_path_of("%s/governor", gpu->folder.text).text, &governor) == 0 &&
            ((governor.st_mode & S_IWGRP && record->st_gid == governor.st_gid) ||
             governor.st_mode & S_IWOTH || record->st_uid == governor.st_uid));
}

static ep_status restore(recovery *attempt, ep_clock_record *record, ep_error *error)
{
    EP_TRY(ep_devfreq_check_access(attempt->gpu, &record->clocks, error));
    attempt->has_written = true;
    for (ep_limit limit = 0; limit < EP_LIMIT_COUNT; limit++)
        if (record->is_unconfirmed[limit])
            EP_TRY(ep_limit_confirm(attempt->gpu, attempt->thermal, limit,
                                    &record->clocks.limits[limit], error));
    EP_TRY(ep_devfreq_set(attempt->gpu, &record->clocks, error));
    ep_log(&attempt->hooks, EP_LOG_NOTICE,
           "restored the GPU clocks that a killed run had left changed");
    return EP_OK;
}

static ep_status replay(recovery *attempt, int file, const struct stat *status, ep_error *error)
{
    ep_clock_record record;
    EP_TRY(read_record(file, &record, error));
    const ep_clock_record now = ep_clock_record_of(attempt->gpu);
    if (strcmp(record.boot_id, now.boot_id) == 0) {
        if (!attempt->gpu->name[0] || strcmp(record.devfreq, attempt->gpu->name) != 0)
            return ep_fail(error, EP_ERROR_CLOCK, "it is for another GPU, %s", record.devfreq);
        if (!is_trusted(status, attempt->gpu))
            return ep_fail(error, EP_ERROR_CLOCK, "its owner may not set clocks");
        EP_TRY(restore(attempt, &record, error));
    }
    return unlink(attempt->path.text) == 0 ? EP_OK : ep_fail_io(error, "remove", "it");
}

static void warn(const recovery *attempt, const ep_error *cause)
{
    ep_log(&attempt->hooks, EP_LOG_WARNING, "cannot restore the GPU clocks saved in %s: %s",
           attempt->path.text, cause->message);
}

static void set_aside(const recovery *attempt)
{
    const ep_path aside = ep_path_of("%s.unrestored", attempt->path.text);
    if (rename(attempt->path.text, aside.text) == 0)
        ep_log(&attempt->hooks, EP_LOG_WARNING,
               "no run will try again; the saved values are now in %s", aside.text);
}

void ep_clocks_recover(const ep_devfreq *gpu, const ep_thermal *thermal, const ep_params *params)
{
    recovery attempt = {.gpu = gpu,
                        .thermal = thermal,
                        .hooks = ep_hooks_of(params),
                        .path = ep_clock_record_path(params)};
    struct stat status;
    ep_error error;
    const int file = ep_open_regular(attempt.path.text, O_NOFOLLOW, &status);
    if (file < 0) {
        if (errno != ENOENT && errno != ENOTDIR) {
            ep_describe_io(&error, "read", "it");
            warn(&attempt, &error);
        }
        return;
    }
    const bool is_abandoned =
        flock(file, LOCK_EX | LOCK_NB) == 0 && fstat(file, &status) == 0 && status.st_nlink > 0;
    if (is_abandoned && replay(&attempt, file, &status, &error) != EP_OK) {
        warn(&attempt, &error);
        /*
         * Leave the record for a run with more rights, unless it is partly applied or this run
         * needs to write its own.
         */
        if (attempt.has_written || ep_wants_clocks(params))
            set_aside(&attempt);
    }
    ep_unlock_and_close(file);
}
