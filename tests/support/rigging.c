/*
 * Linked into a second copy of the command, in place of some of the C library's calls:
 *
 *   RIG_FAIL_ALLOCATION  N fails the Nth allocation or thread start, and creates RIG_MARK
 *   RIG_LOCK_FILE        stands in for /var/lock/gpu.lock
 *   RIG_RECORD           must exist at every write to a devfreq entry
 *   RIG_KILL_AT_WRITE    N dies by SIGKILL before the Nth such write
 *
 * It also models devfreq wherever min_freq or max_freq has a file <name>.request beside it. Writing
 * the limit sets that request. Reading it gives the effective limit, under the file thermal_cap.
 * With a file old_kernel, a minimum above the maximum is refused.
 */
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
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

/* 0, from the file or for lack of one, is no limit. */
static long long limit_in(const char *folder, const char *name, long long none)
{
    long long value;
    return ep_read_integer(ep_path_of("%s/%s", folder, name).text, &value) && value ? value : none;
}

static void show_effective_limit(const char *path)
{
    const ep_path folder = ep_path_parent(path);
    const long long top = limit_in(folder.text, "highest", 0);
    const long long user = limit_in(folder.text, "max_freq.request", top);
    const long long thermal = limit_in(folder.text, "thermal_cap", top);
    const long long max = EP_MIN(user, thermal);
    const long long min =
        limit_in(folder.text, "min_freq.request", limit_in(folder.text, "lowest", 0));
    FILE *file = fopen(path, "w");
    if (!file)
        abort();
    fprintf(file, "%lld\n", strstr(path, "max_freq") ? max : EP_MIN(min, max));
    fclose(file);
}

static void before_clock_write(void)
{
    static long long writes;
    const char *record = getenv("RIG_RECORD");
    if (record && access(record, F_OK) != 0)
        abort();
    if (++writes == number_in("RIG_KILL_AT_WRITE"))
        raise(SIGKILL);
}

/* The request that this thread opened last, for the write that follows. */
static _Thread_local ep_path open_request;

WRAP(int, open64, (const char *path, int flags, ...))
{
    va_list arguments;
    va_start(arguments, flags);
    const mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    const char *lock = getenv("RIG_LOCK_FILE");
    if (strcmp(path, "/var/lock/gpu.lock") == 0)
        return __real_open64(lock ? lock : "/nonexistent/gpu.lock", flags, mode);
    if (fnmatch("*/class/devfreq/*", path, 0) != 0)
        return __real_open64(path, flags, mode);

    const ep_path request = ep_path_of("%s.request", path);
    const bool is_modelled = access(request.text, F_OK) == 0;
    if ((flags & O_ACCMODE) == O_RDONLY) {
        if (is_modelled)
            show_effective_limit(path);
        return __real_open64(path, flags, mode);
    }
    before_clock_write();
    if (is_modelled)
        open_request = request;
    return __real_open64(is_modelled ? request.text : path, flags, mode);
}

WRAP(ssize_t, write, (int file, const void *bytes, size_t size))
{
    const ep_path request = open_request;
    open_request.text[0] = '\0';
    const ssize_t written = __real_write(file, bytes, size);
    const ep_path folder = ep_path_parent(request.text);
    if (!request.text[0] || access(ep_path_of("%s/old_kernel", folder.text).text, F_OK) != 0 ||
        limit_in(folder.text, "min_freq.request", 0) <=
            limit_in(folder.text, "max_freq.request", INT64_MAX))
        return written;
    errno = EINVAL;
    return -1;
}
