/*
 * Files that appear whole or not at all. Each is written under a temporary name in its final folder
 * and stays flocked until it is renamed, so a temporary that is not locked was abandoned.
 */
#ifndef EP_BASE_ATOMIC_FILE_H
#define EP_BASE_ATOMIC_FILE_H

#include "base/files.h"

#include <stdio.h>

typedef struct ep_atomic_file {
    FILE *stream;
    int lock; /* a second descriptor, so that the lock outlives the stream */
    const char *path;
    ep_path temporary;
} ep_atomic_file;

/* `path` must last until ep_atomic_close(), which must be called even if this fails. */
ep_status ep_atomic_open(ep_atomic_file *file, const char *path, mode_t mode, ep_error *error);

/* Closes the stream, and checks that every write landed. */
ep_status ep_atomic_finish(ep_atomic_file *file, ep_error *error);

/* Finishes the file if need be, then renames it. The file stays locked until it is closed. */
ep_status ep_atomic_commit(ep_atomic_file *file, ep_error *error);

/*
 * Renames the temporary unless `name` is taken, which commits it if that is its path. Otherwise
 * gives false and errno, such as EEXIST.
 */
bool ep_atomic_move(ep_atomic_file *file, const char *name);

/* The same for any file. */
bool ep_rename_unless_taken(const char *from, const char *to);

/* Removes the file unless it was committed. */
void ep_atomic_close(ep_atomic_file *file);

/* Removes the temporaries that killed processes left in a folder. */
void ep_atomic_sweep(const char *folder);

#endif
