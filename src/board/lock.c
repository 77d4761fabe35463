#include "board/lock.h"

#include "base/files.h"
#include "board/lock_queue.h"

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

/* Those that are held, and those that are awaited. */
static EP_LIST_OF(ep_lock) open_locks;
static pthread_mutex_t open_locks_mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock_list(void)
{
    pthread_mutex_lock(&open_locks_mutex);
}

static void leave_open_locks(void)
{
    pthread_mutex_unlock(&open_locks_mutex);
}

/* A forked child only closes its copies, since unlocking them would unlock the parent's too. */
static void close_in_child(void)
{
    for (ep_lock *lock = open_locks.first; lock; lock = lock->link.next) {
        close(lock->file);
        lock->file = -1;
        lock->is_held = false;
    }
    EP_LIST_CLEAR(&open_locks);
    leave_open_locks();
}

static void watch_for_forks(void)
{
    pthread_atfork(lock_list, leave_open_locks, close_in_child);
}

static void enter_open_locks(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    lock_list();
}

void ep_lock_hold(ep_lock *lock, int file)
{
    enter_open_locks();
    lock->is_held = true;
    lock->file = file;
    EP_LIST_PREPEND(&open_locks, lock, link);
    leave_open_locks();
}

static void close_lock(ep_lock *lock)
{
    enter_open_locks();
    if (lock->file >= 0) {
        EP_LIST_REMOVE(&open_locks, lock, link);
        ep_unlock_and_close(lock->file);
    }
    lock->file = -1;
    lock->is_held = false;
    leave_open_locks();
}

void ep_lock_drop(ep_lock *lock)
{
    if (lock->is_held)
        close_lock(lock);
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

/* In one step, so that no fork() comes between and keeps a descriptor that is locked later. */
static bool open_lock(ep_lock *lock, const char *path)
{
    enter_open_locks();
    lock->file = open_or_create(path);
    const int cause = errno;
    if (lock->file >= 0)
        EP_LIST_PREPEND(&open_locks, lock, link);
    leave_open_locks();
    errno = cause;
    return lock->file >= 0;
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
    enter_open_locks();
    for (ep_lock *lock = open_locks.first; lock; lock = lock->link.next)
        is_listed |= lock->is_held && fstat(file, &wanted) == 0 && fstat(lock->file, &held) == 0 &&
                     held.st_dev == wanted.st_dev && held.st_ino == wanted.st_ino;
    leave_open_locks();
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

/* It also succeeds once the descriptor has had its turn in the queue. */
static ep_status try_locking(ep_lock *lock, const ep_params *params, ep_error *error)
{
    lock->is_held = flock(lock->file, LOCK_EX | LOCK_NB) == 0;
    if (!lock->is_held && errno != EWOULDBLOCK)
        return ep_fail(error, EP_ERROR_LOCK, "cannot lock %s: %s", ep_lock_path(params),
                       strerror(errno));
    return EP_OK;
}

static ep_status try_unless_held_here(ep_lock *lock, const ep_params *params, ep_error *error)
{
    EP_TRY(try_locking(lock, params, error));
    if (lock->is_held || !params->share_matching || !is_held_here(lock->file))
        return EP_OK;
    /* The holder in this process may be this very descriptor, since a moment ago. */
    EP_TRY(try_locking(lock, params, error));
    return lock->is_held ? EP_OK
                         : ep_fail(error, EP_ERROR_LOCK,
                                   "this process already holds the GPU lock %s; to share the "
                                   "device, give both filters the same device and board options",
                                   ep_lock_path(params));
}

static ep_status wait_in_queue(ep_lock *lock, const ep_params *params, ep_error *error)
{
    const ep_hooks hooks = ep_hooks_of(params);
    const double deadline = ep_deadline(params->lock_timeout);
    char holder[96];
    describe_holder(lock->file, holder, sizeof holder);
    ep_log(&hooks, EP_LOG_NOTICE, "waiting for the GPU lock %s, %s", ep_lock_path(params), holder);

    ep_lock_queue queue;
    ep_lock_queue_join(&queue, lock->file);
    ep_status status = EP_OK;
    while (status == EP_OK && !lock->is_held) {
        status = ep_lock_queue_wait(&queue, deadline, &hooks, error);
        if (status == EP_OK)
            status = try_unless_held_here(lock, params, error);
    }
    ep_lock_queue_leave(&queue);
    return status == EP_TIMEOUT ? try_locking(lock, params, error) : status;
}

static ep_status obtain(ep_lock *lock, const ep_params *params, ep_error *error)
{
    EP_TRY(try_unless_held_here(lock, params, error));
    if (!lock->is_held && params->lock_timeout != 0) {
        lock->is_awaited = true;
        EP_TRY(wait_in_queue(lock, params, error));
    }
    return lock->is_held ? EP_OK : fail_after_timeout(lock->file, params, error);
}

ep_status ep_lock_take(const ep_params *params, ep_lock *lock, ep_error *error)
{
    const char *path = ep_lock_path(params);
    const ep_hooks hooks = ep_hooks_of(params);
    if (!open_lock(lock, path)) {
        if (params->lock_file)
            return ep_fail(error, EP_ERROR_LOCK, "cannot open the lock file %s: %s", path,
                           open_failure());
        ep_log(&hooks, EP_LOG_WARNING, "going on without the GPU lock: cannot open %s: %s", path,
               open_failure());
        return EP_OK;
    }
    const ep_status status = obtain(lock, params, error);
    lock->is_awaited = false;
    if (status != EP_OK)
        close_lock(lock);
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
