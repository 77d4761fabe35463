/* Paths and small files. */
#ifndef EP_BASE_FILES_H
#define EP_BASE_FILES_H

#include "base/error.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

enum {
    EP_MOST_LINKS = 40 /* that Linux follows in one path */
};

/*
 * A path held by value. One that does not fit is left longer than PATH_MAX, so that the system
 * refuses it with ENAMETOOLONG instead of finding some other file.
 */
typedef struct ep_path {
    char text[PATH_MAX + 1];
} ep_path;

EP_PRINTF(1) ep_path ep_path_of(const char *format, ...);
ep_path ep_path_parent(const char *path);
const char *ep_path_name(const char *path);

/* With one slash between them, unless either is empty. */
ep_path ep_path_join(const char *folder, const char *name);

/* False if `path` is not a symbolic link. */
bool ep_read_link(const char *path, ep_path *target);

/* Whether `look`, which is stat or lstat, finds one inode under both names. It fills *status. */
bool ep_same_inode(const char *a, const char *b, int (*look)(const char *, struct stat *),
                   struct stat *status);

/* The same through any links. On FUSE, one file can have two numbers: see cli/files/place.h. */
bool ep_same_file(const char *a, const char *b);

/* Whether two looks at a file found the same length and time of writing. */
bool ep_same_content(const struct stat *a, const struct stat *b);

/* Describes errno as "cannot <verb> <path>: <cause>". */
#define ep_fail_io(error, verb, path)                                                              \
    (ep_describe_io((error), (verb), (path)), (ep_status)EP_ERROR_IO)
void ep_describe_io(ep_error *error, const char *verb, const char *path);

/* As mkdir -p. */
ep_status ep_make_folders(const char *path, mode_t mode, ep_error *error);

/* Opens a regular file for reading and never blocks, as a FIFO would. Gives -1 and errno if not. */
int ep_open_regular(const char *path, int flags, struct stat *status);

/* The same as a stream, or NULL and errno. */
FILE *ep_open_regular_stream(const char *path, struct stat *status);

/* A file without a name, in TMPDIR, which tmpfile() ignores. */
ep_status ep_open_scratch(FILE **file, ep_error *error);

/* Reads the start of a file as a string without its last newline. Sets errno if it cannot. */
bool ep_read_text(const char *path, char *text, size_t size);

/* Reads a file that holds one integer, as sysfs files do. */
bool ep_read_integer(const char *path, long long *value);

/* Reads the integer behind `key` in a file of "key value" lines, such as /proc/meminfo. */
bool ep_read_keyed_integer(const char *path, const char *key, long long *value);

#endif
