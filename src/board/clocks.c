#include "board/clocks.h"

#include "base/atomic_file.h"
#include "board/clock_record.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

bool ep_wants_clocks(const ep_params *params)
{
    return params->governor || params->min_mhz || params->max_mhz;
}

static ep_status read_record(int file, ep_clock_record *record, ep_error *error)
{
    char bytes[1024];
    const ssize_t size = read(file, bytes, sizeof bytes);
    if (size < 0)
        return ep_fail_io(error, "read", "it");
    return ep_clock_record_parse(bytes, (size_t)size, record, error);
}

/* Where others can write the folder, they must not get this user to set clocks for them. */
static bool is_trusted(const struct stat *record, const ep_devfreq *gpu)
{
    struct stat governor;
    return record->st_uid == 0 || record->st_uid == geteuid() ||
           (stat(ep_path_of("%s/governor", gpu->folder.text).text, &governor) == 0 &&
            ((governor.st_mode & S_IWGRP && record->st_gid == governor.st_gid) ||
             governor.st_mode & S_IWOTH || record->st_uid == governor.st_uid));
}

static ep_status replay(int file, const char *path, const ep_devfreq *gpu, const ep_hooks *hooks,
                        ep_error *error)
{
    struct stat status;
    if (flock(file, LOCK_EX | LOCK_NB) != 0 || fstat(file, &status) != 0 || status.st_nlink == 0)
        return EP_OK;
    ep_clock_record record;
    EP_TRY(read_record(file, &record, error));
    const ep_clock_record now = ep_clock_record_of(gpu, &record.clocks);
    if (strcmp(record.boot_id, now.boot_id) == 0) {
        if (!gpu->name[0] || strcmp(record.devfreq, gpu->name) != 0)
            return ep_fail(error, EP_ERROR_CLOCK, "it is for another GPU, %s", record.devfreq);
        if (!is_trusted(&status, gpu))
            return ep_fail(error, EP_ERROR_CLOCK, "its owner may not set clocks");
        EP_TRY(ep_devfreq_check_access(gpu, &record.clocks, error));
        EP_TRY(ep_devfreq_set(gpu, &record.clocks, error));
        ep_log(hooks, EP_LOG_NOTICE, "restored the GPU clocks that a killed run had left changed");
    }
    return unlink(path) == 0 ? EP_OK : ep_fail_io(error, "remove", "it");
}

void ep_clocks_recover(const ep_devfreq *gpu, const ep_params *params)
{
    const ep_hooks hooks = ep_hooks_of(params);
    const ep_path path = ep_clock_record_path(params);
    struct stat status;
    ep_error error;
    const int file = ep_open_regular(path.text, O_NOFOLLOW, &status);
    if (file < 0 && (errno == ENOENT || errno == ENOTDIR))
        return;
    if ((file < 0 ? ep_fail_io(&error, "read", "it")
                  : replay(file, path.text, gpu, &hooks, &error)) != EP_OK)
        ep_log(&hooks, EP_LOG_WARNING, "cannot restore the GPU clocks saved in %s: %s", path.text,
               error.message);
    if (file >= 0)
        close(file);
}

/* 0 MHz gives 0 Hz. */
static ep_status find_frequency(const ep_devfreq *gpu, int mhz, long long *hertz, ep_error *error)
{
    char offered[512] = "";
    *hertz = 0;
    for (int i = 0; i < gpu->frequency_count; i++) {
        if (ep_to_mhz(gpu->frequencies[i]) == mhz)
            *hertz = gpu->frequencies[i];
        ep_append(offered, sizeof offered, " %d", ep_to_mhz(gpu->frequencies[i]));
    }
    if (mhz && !*hertz)
        return ep_fail(error, EP_ERROR_CLOCK, "the GPU %s has no %d MHz step; it offers%s",
                       gpu->name, mhz, *offered ? offered : " none");
    return EP_OK;
}

/* A limit that was not asked for is 0 in *asked. */
static ep_status read_request(const ep_devfreq *gpu, const ep_params *params, ep_clocks *asked,
                              ep_error *error)
{
    *asked = (ep_clocks){0};
    if (!gpu->name[0])
        return ep_fail(error, EP_ERROR_CLOCK, "cannot set clocks: no GPU in %s/class/devfreq",
                       params->sysfs_root);
    if (params->governor && !ep_devfreq_offers_governor(gpu, params->governor))
        return ep_fail(error, EP_ERROR_CLOCK, "the GPU %s has no governor \"%s\"; it offers %s",
                       gpu->name, params->governor, gpu->governors);
    if (params->governor)
        snprintf(asked->governor, sizeof asked->governor, "%s", params->governor);
    EP_TRY(find_frequency(gpu, params->min_mhz, &asked->min, error));
    return find_frequency(gpu, params->max_mhz, &asked->max, error);
}

ep_status ep_clocks_check(const ep_devfreq *gpu, const ep_params *params, ep_error *error)
{
    ep_clocks asked;
    EP_TRY(read_request(gpu, params, &asked, error));
    asked.max = EP_MAX(asked.min, asked.max);
    return ep_devfreq_check_access(gpu, &asked, error);
}

static ep_status save_record(const ep_devfreq *gpu, ep_clock_change *change, ep_error *error)
{
    const ep_clock_record record = ep_clock_record_of(gpu, &change->original);
    const char *path = change->record_path.text;
    ep_atomic_file file;
    ep_status status = ep_atomic_open(&file, path, 0644, error);
    if (status == EP_OK) {
        /* Whatever the umask, the next run may be another user's. */
        fchmod(file.lock, 0644);
        ep_clock_record_write(file.stream, &record);
        status = ep_atomic_commit(&file, error);
    }
    if (status == EP_OK) {
        const int previous = change->is_made ? change->record_lock : -1;
        change->record_lock = file.lock;
        change->is_made = true;
        file.lock = previous;
    }
    ep_atomic_close(&file);
    return status;
}

/*
 * A limit reads as the tightest of all requests, thermal ones included, and the user's own cannot
 * be read. So lift the user's: if the limit moves, it was theirs. If not, it is none to restore.
 */
static ep_status find_user_limit(const ep_devfreq *gpu, const char *file, long long *limit,
                                 ep_error *error)
{
    const long long loosest = *limit, before = ep_devfreq_read(gpu, file);
    if (before == 0 || before == loosest)
        return EP_OK;
    EP_TRY(ep_devfreq_write(gpu, file, loosest, error));
    const long long after = ep_devfreq_read(gpu, file);
    if (loosest > before ? after > before : after < before)
        *limit = before;
    return EP_OK;
}

/* Records each step's undoing before it is taken. */
static ep_status save_original(const ep_devfreq *gpu, const ep_clocks *asked,
                               ep_clock_change *change, ep_error *error)
{
    ep_clocks *original = &change->original;
    if (asked->governor[0]) {
        ep_devfreq_governor(gpu, original->governor);
        if (!original->governor[0])
            return ep_fail(error, EP_ERROR_CLOCK, "cannot read the governor of %s", gpu->name);
        if (strcmp(original->governor, "userspace") == 0)
            original->pinned = ep_devfreq_read(gpu, EP_PINNED_FILE);
    }
    if (!asked->min && !asked->max)
        return save_record(gpu, change, error);
    original->min = gpu->frequencies[0];
    original->max = gpu->frequencies[gpu->frequency_count - 1];
    EP_TRY(save_record(gpu, change, error));
    EP_TRY(find_user_limit(gpu, "max_freq", &original->max, error));
    EP_TRY(find_user_limit(gpu, "min_freq", &original->min, error));
    original->min = EP_MIN(original->min, original->max);
    return save_record(gpu, change, error);
}

/* Held while a record is made, so that runs with different lock files cannot both make one. */
static ep_status claim_folder(const ep_clock_change *change, int *claim, ep_error *error)
{
    const ep_path folder = ep_path_parent(change->record_path.text);
    EP_TRY(ep_make_folders(folder.text, 0755, error));
    ep_atomic_sweep(folder.text);
    *claim = open(folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*claim < 0)
        return ep_fail_io(error, "open", folder.text);
    if (flock(*claim, LOCK_EX | LOCK_NB) != 0 || access(change->record_path.text, F_OK) == 0)
        return ep_fail(error, EP_ERROR_CLOCK,
                       "cannot set clocks: %s belongs to another run that has changed them; remove "
                       "it if that run is gone",
                       change->record_path.text);
    return EP_OK;
}

ep_status ep_clocks_change(const ep_devfreq *gpu, const ep_params *params, ep_clock_change *change,
                           ep_error *error)
{
    ep_clocks wanted;
    ep_error cause;
    int claim = -1;
    EP_TRY(read_request(gpu, params, &wanted, error));
    *change = (ep_clock_change){.record_path = ep_clock_record_path(params)};
    ep_status status = claim_folder(change, &claim, &cause);
    if (status == EP_OK)
        status = save_original(gpu, &wanted, change, &cause);
    if (claim >= 0)
        close(claim);
    if (status == EP_ERROR_IO)
        return ep_fail(error, EP_ERROR_CLOCK,
                       "the clocks are not changed without a record to undo them: %s; run as root, "
                       "or name a state folder that you can write",
                       cause.message);
    if (status != EP_OK)
        return ep_pass_on(error, &cause);

    /* The limit that was not asked for stays, unless it is in the other's way. */
    if (wanted.min && !wanted.max)
        wanted.max = EP_MAX(change->original.max, wanted.min);
    if (wanted.max && !wanted.min)
        wanted.min = EP_MIN(change->original.min, wanted.max);
    return ep_devfreq_set(gpu, &wanted, error);
}

void ep_clocks_restore(const ep_devfreq *gpu, ep_clock_change *change, const ep_hooks *hooks)
{
    if (!change->is_made)
        return;
    ep_error error;
    const bool is_restored = ep_devfreq_set(gpu, &change->original, &error) == EP_OK;
    if (is_restored)
        unlink(change->record_path.text);
    close(change->record_lock);
    change->is_made = false;
    if (!is_restored)
        ep_log(hooks, EP_LOG_WARNING, "the GPU clocks are left for the next run to restore: %s",
               error.message);
}
