#include "cli/files/destination.h"

#include "cli/files/originals.h"
#include "cli/standard_streams.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

/* Pipes, terminals and some file systems' folders cannot be synced, which is not a failure. */
static bool sync_descriptor(int descriptor)
{
    return fsync(descriptor) == 0 || errno == EINVAL;
}

static ep_status sync_parent(const char *path, ep_error *error)
{
    const ep_path parent = ep_path_parent(path);
    const int folder = open(parent.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    const ep_status status = folder >= 0 && sync_descriptor(folder)
                                 ? EP_OK
                                 : ep_fail_io(error, "sync the folder", parent.text);
    if (folder >= 0)
        close(folder);
    return status;
}

static bool is_missing(const char *folder)
{
    return strcmp(folder, ".") != 0 && access(folder, F_OK) != 0 && errno == ENOENT;
}

ep_status destination_make_folders(const char *path, write_rules rules, ep_error *error)
{
    int missing = 0;
    ep_path folder = ep_path_of("%s", path);
    for (; rules.syncs && is_missing(folder.text); missing++)
        folder = ep_path_parent(folder.text);
    EP_TRY(ep_make_folders(path, 0777, error));
    for (folder = ep_path_of("%s", path); missing > 0; missing--) {
        EP_TRY(sync_parent(folder.text, error));
        folder = ep_path_parent(folder.text);
    }
    return EP_OK;
}

/* The file is synced again, since FAT stores its size and location in the renamed entry. */
static ep_status sync_renamed(const char *path, int file, ep_error *error)
{
    if (file >= 0 && !sync_descriptor(file))
        return ep_fail_io(error, "sync", path);
    return sync_parent(path, error);
}

static ep_status back_up_original(const destination *to, ep_error *error)
{
    if (to->rules.overwrites)
        return EP_OK;
    ep_path backup;
    EP_TRY(set_original_aside(to->path.text, &backup, error));
    if (!backup.text[0] || !to->rules.syncs)
        return EP_OK;
    struct stat status;
    const int file = ep_open_regular(backup.text, 0, &status);
    const ep_status result = sync_renamed(backup.text, file, error);
    if (file >= 0)
        close(file);
    return result;
}

static ep_status open_temporary(destination *to, ep_error *error)
{
    to->is_renamed = true;
    EP_TRY(ep_atomic_open(&to->temporary, to->path.text, 0666, error));
    to->stream = to->temporary.stream;
    return EP_OK;
}

/* Takes over `descriptor`. If that is -1, it describes errno from the call that failed. */
static ep_status attach(destination *to, int descriptor, ep_error *error)
{
    if (descriptor >= 0 && (to->stream = fdopen(descriptor, "wb")))
        return EP_OK;
    ep_describe_io(error, "write", to->path.text);
    if (descriptor >= 0)
        close(descriptor);
    return EP_ERROR_IO;
}

static ep_status open_path(destination *to, int flags, ep_error *error)
{
    return attach(to, open(to->path.text, O_WRONLY | O_CLOEXEC | O_NOCTTY | flags, 0666), error);
}

static ep_status open_in_place(destination *to, ep_error *error)
{
    struct stat status;
    EP_TRY(back_up_original(to, error));
    /* Emptying a file would empty it under its other names too. */
    if (lstat(to->path.text, &status) == 0 && status.st_nlink > 1 && unlink(to->path.text) != 0)
        return ep_fail_io(error, "replace", to->path.text);
    return open_path(to, O_CREAT | O_TRUNC, error);
}

/*
 * Opens a device, a pipe, or a link such as /dev/fd/3. The mode of such a link says whether its
 * descriptor is open for writing.
 */
static ep_status open_special(destination *to, const struct stat *status, ep_error *error)
{
    if (!S_ISLNK(status->st_mode))
        return open_path(to, 0, error);
    if (!(status->st_mode & S_IWUSR))
        return ep_fail(error, EP_ERROR_IO, "%s is not open for writing", to->path.text);
    return open_path(to, O_APPEND, error);
}

/* /dev/fd/3 and its like stand for a file that the caller has opened, and not for a name. */
static bool is_descriptor_link(const char *link)
{
    struct statfs system;
    return statfs(ep_path_parent(link).text, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

/* Follows symbolic links, but stops at one such as /dev/fd/3, and gives up in a loop. */
static ep_path follow_links(const char *path)
{
    ep_path at = ep_path_of("%s", path), target;
    for (int links = 0;
         links < EP_MOST_LINKS && ep_read_link(at.text, &target) && !is_descriptor_link(at.text);
         links++)
        at = target.text[0] == '/' ? target
                                   : ep_path_join(ep_path_parent(at.text).text, target.text);
    return at;
}

ep_status destination_open(destination *to, const char *path, destination_kind kind,
                           write_rules rules, ep_error *error)
{
    *to = (destination){.rules = rules, .path = ep_path_of("%s", path)};
    if (kind == FOR_IMAGE)
        return open_temporary(to, error);
    /* A copy of the descriptor shares its position, so neither writer overwrites the other. */
    const int standard = standard_stream_at(path);
    if (standard >= 0)
        return attach(to, fcntl(standard, F_DUPFD_CLOEXEC, 0), error);

    struct stat status;
    to->path = follow_links(path);
    const bool exists = lstat(to->path.text, &status) == 0;
    if (exists && !S_ISREG(status.st_mode))
        return open_special(to, &status, error);
    /* A link's target may be writable in a folder that is not. */
    const bool is_in_place = kind == FOR_VIDEO || strcmp(to->path.text, path) != 0;
    /* A file that would be written in place keeps its permissions, even if it is replaced. */
    const bool inherits = exists && is_in_place;
    if (inherits && faccessat(AT_FDCWD, to->path.text, W_OK, AT_EACCESS) != 0)
        return ep_fail_io(error, "write", to->path.text);
    if (is_in_place && !rules.syncs) {
        EP_TRY(open_in_place(to, error));
    } else {
        ep_atomic_sweep(ep_path_parent(to->path.text).text);
        EP_TRY(open_temporary(to, error));
    }
    if (inherits)
        fchmod(fileno(to->stream), status.st_mode & ACCESSPERMS);
    return EP_OK;
}

ep_status destination_open_standard(destination *to, write_rules rules, ep_error *error)
{
    *to = (destination){.rules = rules, .path = {"standard output"}};
    return attach(to, fcntl(fileno(standard_output()), F_DUPFD_CLOEXEC, 0), error);
}

ep_status destination_finish(destination *to, ep_error *error)
{
    const char *path = to->path.text;
    if (ferror(to->stream) || fflush(to->stream) != 0 ||
        (to->rules.syncs && !sync_descriptor(fileno(to->stream))))
        return ep_fail_io(error, "write", path);
    FILE *stream = to->stream;
    to->stream = NULL;
    if (!to->is_renamed)
        return fclose(stream) == 0 ? EP_OK : ep_fail_io(error, "write", path);
    EP_TRY(ep_atomic_finish(&to->temporary, error));
    struct stat status;
    if (lstat(path, &status) != 0)
        return EP_OK;
    if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
        return ep_fail(error, EP_ERROR_IO, "%s is there, and is not a regular file", path);
    return back_up_original(to, error);
}

ep_status destination_name(destination *to, ep_error *error)
{
    return to->is_renamed ? ep_atomic_commit(&to->temporary, error) : EP_OK;
}

ep_status destination_sync_name(const destination *to, ep_error *error)
{
    return to->is_renamed && to->rules.syncs
               ? sync_renamed(to->path.text, to->temporary.lock, error)
               : EP_OK;
}

ep_status destination_commit(destination *to, ep_error *error)
{
    EP_TRY(destination_finish(to, error));
    EP_TRY(destination_name(to, error));
    return destination_sync_name(to, error);
}

void destination_close(destination *to)
{
    if (to->is_renamed)
        ep_atomic_close(&to->temporary);
    else if (to->stream)
        fclose(to->stream);
}
