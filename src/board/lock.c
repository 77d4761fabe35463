#include "board/lock.h"

#include "base/files.h"
#include "base/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/sysmacros.h>
#include <unistd.h>

/* Reading is all that flock needs, and all that another user's file may allow. */
static const int OPEN_FLAGS = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY;

static LIST_HEAD(, ep_lock) held_locks;
static pthread_mutex_t held_locks_mutex = PTHREAD_MUTEX_INITIALIZER;

static void enter_held_locks(void)
{
    pthread_mutex_lock(&held_locks_mutex);
}

static void leave_held_locks(void)
{
    pthread_mutex_unlock(&held_locks_mutex);
}

/* A forked child only closes its copies, since unlocking them would unlock the parent's too. */
static void close_in_child(void)
{
    for (ep_lock *lock = LIST_FIRST(&held_locks); lock; lock = LIST_NEXT(lock, link)) {
        close(lock->file);
        lock->is_held = false;
    }
    LIST_INIT(&held_locks);
    leave_held_locks();
}

static void watch_for_forks(void)
{
    pthread_atfork(enter_held_locks, leave_held_locks, close_in_child);
}

void ep_lock_hold(ep_lock *lock, int file)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    enter_held_locks();
    lock->is_held = true;
    lock->file = file;
    LIST_INSERT_HEAD(&held_locks, lock, link);
    leave_held_locks();
}

void ep_lock_drop(ep_lock *lock)
{
    if (!lock->is_held)
        return;
    enter_held_locks();
    LIST_REMOVE(lock, link);
    lock->is_held = false;
    ep_unlock_and_close(lock->file);
    leave_held_locks();
}

void ep_unlock_and_close(int file)
{
    flock(file, LOCK_UN);
    close(file);
}

const char *ep_lock_path(const ep_params *params)
{
    return params->lock_file ? params->lock_file : "/var/lock/gpu.lock";
}

/* In a sticky folder, O_CREAT on another user's file is refused even though it exists. */
static int open_or_create(const char *path)
{
    int file = open(path, OPEN_FLAGS);
    if (file >= 0 || errno != ENOENT)
        return file;
    file = open(path, OPEN_FLAGS | O_CREAT | O_EXCL, 0666);
    if (file < 0)
        return errno == EEXIST ? open(path, OPEN_FLAGS) : -1;
    fchmod(file, 0666);
    return file;
}

static const char *open_failure(void)
{
    return errno == ELOOP ? "it is a symbolic link" : strerror(errno);
}

/* A line of /proc/locks reads "1: FLOCK  ADVISORY  WRITE <pid> <major>:<minor>:<inode> 0 EOF". */
static long find_holder(int file)
{
    struct stat status;
    FILE *locks = fstat(file, &status) == 0 ? fopen("/proc/locks", "re") : NULL;
    if (!locks)
        return 0;
    char wanted[64], line[256], pid[16], inode[64];
    snprintf(wanted, sizeof wanted, "%02x:%02x:%llu", major(status.st_dev), minor(status.st_dev),
             (unsigned long long)status.st_ino);
    long holder = 0;
    while (holder <= 0 && fgets(line, sizeof line, locks))
        if (sscanf(line, "%*s FLOCK %*s %*s %15s %63s", pid, inode) == 2 && !strcmp(inode, wanted))
            holder = strtol(pid, NULL, 10);
    fclose(locks);
    return holder;
}

static void describe_holder(int file, char *text, size_t size)
{
    const long holder = find_holder(file);
    char name[32];
    if (holder > 0 && ep_read_text(ep_path_of("/proc/%ld/comm", holder).text, name, sizeof name))
        snprintf(text, size, "held by %s (pid %ld)", name, holder);
    else
        snprintf(text, size, "held by another process");
}

/* The list serves where /proc cannot tell, and /proc knows of another copy of this library. */
static bool is_held_here(int file)
{
    struct stat wanted, held;
    bool is_listed = false;
    enter_held_locks();
    for (ep_lock *lock = LIST_FIRST(&held_locks); lock; lock = LIST_NEXT(lock, link))
        is_listed |= fstat(file, &wanted) == 0 && fstat(lock->file, &held) == 0 &&
                     held.st_dev == wanted.st_dev && held.st_ino == wanted.st_ino;
    leave_held_locks();
    return is_listed || find_holder(file) == getpid();
}

static ep_status fail_after_timeout(int file, const ep_params *params, ep_error *error)
{
    char holder[96];
    describe_holder(file, holder, sizeof holder);
    return ep_fail(error, EP_ERROR_LOCK, "the GPU lock %s is still %s after %g s",
                   ep_lock_path(params), holder, params->lock_timeout);
}

ep_status ep_lock_timed_out(const ep_params *params, ep_error *error)
{
    const int file = open(ep_lock_path(params), OPEN_FLAGS);
    const ep_status status = fail_after_timeout(file, params, error);
    if (file >= 0)
        close(file);
    return status;
}

static ep_status wait_for_lock(int file, const ep_params *params, ep_lock *lock, ep_error *error)
{
    const char *path = ep_lock_path(params);
    const ep_hooks hooks = ep_hooks_of(params);
    const double deadline = ep_deadline(params->lock_timeout);
    char holder[96];
    for (bool first = true; flock(file, LOCK_EX | LOCK_NB) != 0; first = false) {
        if (errno != EWOULDBLOCK)
            return ep_fail(error, EP_ERROR_LOCK, "cannot lock %s: %s", path, strerror(errno));
        if (params->share_matching && is_held_here(file))
            return ep_fail(error, EP_ERROR_LOCK,
                           "this process already holds the GPU lock %s; to share the device, "
                           "give both filters the same device and board options",
                           path);
        lock->is_awaited = true;
        if (first && params->lock_timeout != 0) {
            describe_holder(file, holder, sizeof holder);
            ep_log(&hooks, EP_LOG_NOTICE, "waiting for the GPU lock %s, %s", path, holder);
        }
        const ep_status status = ep_pause(deadline, &hooks, error);
        if (status == EP_TIMEOUT)
            return fail_after_timeout(file, params, error);
        EP_TRY(status);
    }
    return EP_OK;
}

ep_status ep_lock_take(const ep_params *params, ep_lock *lock, ep_error *error)
{
    const char *path = ep_lock_path(params);
    const ep_hooks hooks = ep_hooks_of(params);
    const int file = open_or_create(path);
    if (file < 0 && params->lock_file)
        return ep_fail(error, EP_ERROR_LOCK, "cannot open the lock file %s: %s", path,
                       open_failure());
    if (file < 0) {
        ep_log(&hooks, EP_LOG_WARNING, "going on without the GPU lock: cannot open %s: %s", path,
               open_failure());
        return EP_OK;
    }
    const ep_status status = wait_for_lock(file, params, lock, error);
    lock->is_awaited = false;
    if (status == EP_OK)
        ep_lock_hold(lock, file);
    else
        close(file);
    return status;
}

void ep_lock_describe(const char *path, char *text, size_t size)
{
    const int file = open(path, OPEN_FLAGS);
    if (file < 0) {
        snprintf(text, size, "%s", errno == ENOENT ? "free (not created yet)" : open_failure());
        return;
    }
    if (find_holder(file) <= 0 && flock(file, LOCK_EX | LOCK_NB) == 0)
        snprintf(text, size, "free");
    else
        describe_holder(file, text, size);
    ep_unlock_and_close(file);
}
