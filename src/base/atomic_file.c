#include "base/atomic_file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <string.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* musl, and glibc before 2.28, have neither this nor a function for its system call. */
#ifndef RENAME_NOREPLACE
#define RENAME_NOREPLACE 1
#endif

#define TEMPORARY_FORMAT "%s/.edgepipe-%d-%ld.tmp"
#define TEMPORARY_PATTERN ".edgepipe-[0-9]*-[0-9]*.tmp"

/* False if ep_atomic_sweep() removed the file between its creation and the lock. */
static bool lock_before_any_sweep(int file)
{
    struct stat status;
    flock(file, LOCK_EX);
    return fstat(file, &status) != 0 || status.st_nlink > 0;
}

static ep_status create_temporary(ep_atomic_file *file, mode_t mode, ep_error *error)
{
    const ep_path folder = ep_path_parent(file->path);
    for (;;) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC, &now);
        const ep_path name = ep_path_of(TEMPORARY_FORMAT, folder.text, (int)getpid(), now.tv_nsec);
        const int created = open(name.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
        if (created < 0 && errno == EEXIST)
            continue;
        if (created < 0)
            return ep_fail_io(error, "write in the folder of", file->path);
        if (lock_before_any_sweep(created)) {
            file->lock = created;
            file->temporary = name;
            return EP_OK;
        }
        close(created);
    }
}

ep_status ep_atomic_open(ep_atomic_file *file, const char *path, mode_t mode, ep_error *error)
{
    *file = (ep_atomic_file){.lock = -1, .path = path};
    EP_TRY(create_temporary(file, mode, error));
    const int copy = fcntl(file->lock, F_DUPFD_CLOEXEC, 0);
    file->stream = copy < 0 ? NULL : fdopen(copy, "wb");
    if (file->stream)
        return EP_OK;
    ep_describe_io(error, "write", path);
    if (copy >= 0)
        close(copy);
    return EP_ERROR_IO;
}

ep_status ep_atomic_finish(ep_atomic_file *file, ep_error *error)
{
    const bool written = !ferror(file->stream);
    const bool closed = fclose(file->stream) == 0;
    file->stream = NULL;
    return written && closed ? EP_OK : ep_fail_io(error, "write", file->path);
}

ep_status ep_atomic_commit(ep_atomic_file *file, ep_error *error)
{
    if (file->stream)
        EP_TRY(ep_atomic_finish(file, error));
    if (rename(file->temporary.text, file->path) != 0)
        return ep_fail_io(error, "write", file->path);
    file->temporary.text[0] = '\0';
    return EP_OK;
}

/* NFS and some FUSE file systems lack RENAME_NOREPLACE, so there an empty file takes the name. */
bool ep_rename_unless_taken(const char *from, const char *to)
{
    if (syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE) == 0)
        return true;
    const int empty =
        errno == EEXIST ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (empty < 0)
        return false;
    if (close(empty) == 0 && rename(from, to) == 0)
        return true;
    const int cause = errno;
    unlink(to);
    errno = cause;
    return false;
}

bool ep_atomic_move(ep_atomic_file *file, const char *name)
{
    if (!ep_rename_unless_taken(file->temporary.text, name))
        return false;
    file->temporary = ep_path_of("%s", strcmp(name, file->path) == 0 ? "" : name);
    return true;
}

void ep_atomic_close(ep_atomic_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->lock >= 0)
        close(file->lock);
    /* Last, because FUSE and NFS keep a deleted file under another name while it is open. */
    if (file->temporary.text[0])
        unlink(file->temporary.text);
}

static void remove_if_abandoned(const char *path)
{
    struct stat status;
    const int file = ep_open_regular(path, O_NOFOLLOW, &status);
    if (file < 0)
        return;
    if (flock(file, LOCK_SH | LOCK_NB) == 0)
        unlink(path);
    close(file);
}

void ep_atomic_sweep(const char *folder)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (fnmatch(TEMPORARY_PATTERN, entry->d_name, 0) == 0)
            remove_if_abandoned(ep_path_of("%s/%s", folder, entry->d_name).text);
    closedir(listing);
}
