/*
 * Linked into a second copy of the command, in place of some of the C library's calls:
 *
 *   RIG_FAIL_ALLOCATION  N fails the Nth allocation or thread start, and creates RIG_MARK
 *   RIG_LOCK_FILE        stands in for /var/lock/gpu.lock
 *   RIG_OLD_KERNEL       refuses a min_freq above max_freq, as Linux 4.4 does
 *   RIG_UNREADABLE       a pattern for files that cannot be opened for reading
 *   RIG_NO_FLOCK         flock() succeeds and does nothing, as on some network file systems
 *   RIG_NO_BANDS         native code leaves its outputs as they were
 */
#include "base/files.h"
#include "cpu/band.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WRAP(result, name, parameters)                                                             \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters;                                                               \
    result __wrap_##name parameters

static long long number_in(const char *variable)
{
    const char *value = getenv(variable);
    return value ? strtoll(value, NULL, 10) : 0;
}

static bool allocation_fails(void)
{
    static atomic_llong count;
    const char *mark = getenv("RIG_MARK");
    if (++count != number_in("RIG_FAIL_ALLOCATION") || !mark)
        return false;
    close(creat(mark, 0644));
    errno = ENOMEM;
    return true;
}

WRAP(void *, malloc, (size_t size))
{
    return allocation_fails() ? NULL : __real_malloc(size);
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    return allocation_fails() ? NULL : __real_calloc(count, size);
}

WRAP(void *, realloc, (void *memory, size_t size))
{
    return allocation_fails() ? NULL : __real_realloc(memory, size);
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size))
{
    return allocation_fails() ? NULL : __real_aligned_alloc(alignment, size);
}

WRAP(char *, strdup, (const char *text))
{
    return allocation_fails() ? NULL : __real_strdup(text);
}

WRAP(int, pthread_create,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument))
{
    return allocation_fails() ? EAGAIN : __real_pthread_create(thread, attributes, run, argument);
}

/* The limit that this thread opened last on an old kernel, for the write that follows. */
static _Thread_local ep_path open_limit;

WRAP(int, open64, (const char *path, int flags, ...))
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    const char *lock = getenv("RIG_LOCK_FILE");
    if (strcmp(path, "/var/lock/gpu.lock") == 0)
        return __real_open64(lock ? lock : "/nonexistent/gpu.lock", flags, mode);
    const char *unreadable = getenv("RIG_UNREADABLE");
    if (unreadable && (flags & O_ACCMODE) == O_RDONLY && fnmatch(unreadable, path, 0) == 0)
        return errno = EIO, -1;
    if (getenv("RIG_OLD_KERNEL") && flags & O_WRONLY && fnmatch("*/m??_freq", path, 0) == 0) {
        open_limit = ep_path_of("%s", path);
        flags &= ~O_TRUNC; /* A refused write leaves the value. All have nine digits. */
    }
    return __real_open64(path, flags, mode);
}

static bool would_cross(const char *path, long long hertz)
{
    const bool is_min = strcmp(ep_path_name(path), "min_freq") == 0;
    const ep_path other =
        ep_path_of("%s/%s", ep_path_parent(path).text, is_min ? "max_freq" : "min_freq");
    long long bound;
    return ep_read_integer(other.text, &bound) && (is_min ? hertz > bound : hertz < bound);
}

WRAP(ssize_t, write, (int file, const void *bytes, size_t size))
{
    const bool is_refused =
        open_limit.text[0] && would_cross(open_limit.text, strtoll(bytes, NULL, 10));
    open_limit.text[0] = '\0';
    if (!is_refused)
        return __real_write(file, bytes, size);
    errno = EINVAL;
    return -1;
}

WRAP(int, flock, (int file, int operation))
{
    return getenv("RIG_NO_FLOCK") ? 0 : __real_flock(file, operation);
}

WRAP(void, ep_filter_band,
     (const ep_job *job, const ep_row_kernels *kernels, int first_row, int end_row,
      ep_band_scratch *scratch))
{
    if (!getenv("RIG_NO_BANDS"))
        __real_ep_filter_band(job, kernels, first_row, end_row, scratch);
}
