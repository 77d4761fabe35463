#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

ep_path ep_path_of(const char *format, ...)
{
    ep_path path;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(path.text, sizeof path.text, format, arguments);
    va_end(arguments);
    return path;
}

ep_path ep_path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash)
        return ep_path_of(".");
    return ep_path_of("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

const char *ep_path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

ep_path ep_path_join(const char *folder, const char *name)
{
    const size_t length = strlen(folder);
    const bool needs_slash = length > 0 && folder[length - 1] != '/' && *name;
    return ep_path_of("%s%s%s", folder, needs_slash ? "/" : "", name);
}

bool ep_read_link(const char *path, ep_path *target)
{
    const ssize_t length = readlink(path, target->text, sizeof target->text - 1);
    target->text[EP_MAX(length, 0)] = '\0';
    return length > 0;
}

static bool are_numbered_alike(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool ep_same_inode(const char *a, const char *b, int (*look)(const char *, struct stat *),
                   struct stat *status)
{
    /* `a` is examined twice, in case it was deleted meanwhile and `b` got its inode number. */
    struct stat other;
    return look(a, status) == 0 && look(b, &other) == 0 && are_numbered_alike(status, &other) &&
           look(a, status) == 0 && are_numbered_alike(status, &other);
}

bool ep_same_file(const char *a, const char *b)
{
    struct stat status;
    return ep_same_inode(a, b, stat, &status);
}

bool ep_same_content(const struct stat *a, const struct stat *b)
{
    return a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

void ep_describe_io(ep_error *error, const char *verb, const char *path)
{
    ep_describe(error, EP_ERROR_IO, "cannot %s %s: %s", verb, path, strerror(errno));
}

static ep_status make_folder(const char *path, mode_t mode, ep_error *error)
{
    struct stat status;
    if (mkdir(path, mode) == 0)
        return EP_OK;
    const int cause = errno;
    if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
        return EP_OK;
    errno = cause == EEXIST ? ENOTDIR : cause;
    return ep_fail_io(error, "create the folder", path);
}

ep_status ep_make_folders(const char *path, mode_t mode, ep_error *error)
{
    if (make_folder(path, mode, NULL) == EP_OK)
        return EP_OK;
    ep_path prefix = ep_path_of("%s", path);
    for (char *slash = prefix.text; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        EP_TRY(make_folder(prefix.text, mode, error));
        *slash = '/';
    }
    return make_folder(path, mode, error);
}

int ep_open_regular(const char *path, int flags, struct stat *status)
{
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY | flags);
    if (file < 0)
        return -1;
    *status = (struct stat){0};
    if (fstat(file, status) == 0 && S_ISREG(status->st_mode))
        return file;
    close(file);
    errno = S_ISDIR(status->st_mode) ? EISDIR : EMEDIUMTYPE;
    return -1;
}

FILE *ep_open_regular_stream(const char *path, struct stat *status)
{
    const int file = ep_open_regular(path, 0, status);
    FILE *stream = file < 0 ? NULL : fdopen(file, "rb");
    if (file >= 0 && !stream)
        close(file);
    return stream;
}

ep_status ep_open_scratch(FILE **file, ep_error *error)
{
    const char *given = getenv("TMPDIR"), *folder = given && *given ? given : P_tmpdir;
    ep_path path = ep_path_join(folder, "edgepipe-XXXXXX");
    const int descriptor = mkostemp(path.text, O_CLOEXEC);
    if (descriptor < 0)
        return ep_fail_io(error, "create a temporary file in", folder);
    unlink(path.text);
    if ((*file = fdopen(descriptor, "w+b")))
        return EP_OK;
    close(descriptor);
    return ep_out_of_memory(error);
}

bool ep_read_text(const char *path, char *text, size_t size)
{
    struct stat status;
    text[0] = '\0';
    const int file = ep_open_regular(path, 0, &status);
    if (file < 0)
        return false;
    const ssize_t length = read(file, text, size - 1);
    close(file);
    if (length < 0)
        return false;
    text[length > 0 && text[length - 1] == '\n' ? length - 1 : length] = '\0';
    return true;
}

static bool parse_leading_integer(const char *text, long long *value)
{
    char *end;
    *value = strtoll(text, &end, 10);
    return end != text;
}

bool ep_read_integer(const char *path, long long *value)
{
    char text[32];
    return ep_read_text(path, text, sizeof text) && parse_leading_integer(text, value);
}

bool ep_read_keyed_integer(const char *path, const char *key, long long *value)
{
    char text[4096];
    const size_t length = strlen(key);
    if (!ep_read_text(path, text, sizeof text))
        return false;
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        if (strncmp(line, key, length) == 0 && line[length] == ' ')
            return parse_leading_integer(line + length, value);
    return false;
}
