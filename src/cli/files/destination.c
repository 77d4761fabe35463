#include "cli/files/destination.h"

#include "cli/messages.h"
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
    return strcmp(folder, ".") != 0 && access(folder, F_OK) != 0;
}

ep_status destination_make_folders(const char *path, const char *source, const options *options,
                                   ep_error *error)
{
    while (is_missing(path)) {
        ep_path top = ep_path_of("%s", path), mirrored = ep_path_of("%s", source ? source : "");
        for (; is_missing(ep_path_parent(top.text).text); top = ep_path_parent(top.text))
            mirrored = ep_path_parent(mirrored.text);
        const audience audience = source && strlen(top.text) > strlen(options->output)
                                      ? audience_of(mirrored.text)
                                      : audience_of_operands(options);
        EP_TRY(ep_make_folders(top.text, audience_mode(audience, top.text), error));
        if (options->writing.syncs)
            EP_TRY(sync_parent(top.text, error));
    }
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

/*
 * Opens a device, a pipe, or a link such as /dev/fd/3. The mode of such a link says whether its
 * descriptor is open for writing.
 */
static ep_status open_special(destination *to, mode_t mode, ep_error *error)
{
    if (S_ISLNK(mode) && !(mode & S_IWUSR))
        return ep_fail(error, EP_ERROR_IO, "%s is not open for writing", to->path.text);
    const int flags = O_WRONLY | O_CLOEXEC | O_NOCTTY | (S_ISLNK(mode) ? O_APPEND : 0);
    return attach(to, open(to->path.text, flags), error);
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

/* The mode of what has the name, unless that is a regular file or nothing. */
static mode_t special_mode(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && !S_ISREG(status.st_mode) ? status.st_mode : 0;
}

ep_status destination_check(const char *path, write_rules rules, ep_error *error)
{
    const ep_path target = follow_links(path);
    if (standard_stream_at(path) >= 0 || special_mode(target.text))
        return EP_OK;
    const ep_status status =
        occupant_check(&(occupant){0}, target.text, rules.overwrites, NULL, error);
    /* Any other trouble shows again when the file is written. */
    return status == EP_ERROR_ARGUMENT ? status : EP_OK;
}

/* Once work has begun, a refusal is the failure of one file. */
static ep_status check_occupant(destination *to, ep_error *error)
{
    const ep_status status =
        occupant_check(&to->occupant, to->path.text, to->rules.overwrites, to->note, error);
    if (status == EP_OK && to->was_free && to->occupant.is_of_other_input)
        return ep_fail(error, EP_ERROR_IO, "its output name %s collides with another input's",
                       to->path.text);
    return status == EP_ERROR_ARGUMENT ? (error->status = EP_ERROR_IO) : status;
}

static mode_t new_mode(const destination *to)
{
    return audience_mode(to->audience, to->path.text) & DEFFILEMODE;
}

/* A file system may have no modes, and the group may not be this user's to give. */
static void inherit_permissions(const destination *to)
{
    struct stat old;
    if (lstat(to->path.text, &old) != 0 || !S_ISREG(old.st_mode))
        return;
    const int file = to->temporary.lock;
    const bool has_group =
        fchown(file, old.st_uid, old.st_gid) == 0 || fchown(file, (uid_t)-1, old.st_gid) == 0;
    const mode_t stranger = S_IRWXG & ~(old.st_mode << 3);
    fchmod(file, old.st_mode & ACCESSPERMS & ~(has_group ? 0 : stranger));
}

static ep_status open_temporary(destination *to, ep_error *error)
{
    EP_TRY(check_occupant(to, error));
    to->is_renamed = true;
    EP_TRY(ep_atomic_open(&to->temporary, to->path.text,
                          S_ISREG(to->occupant.status.st_mode) ? 0600 : new_mode(to), error));
    to->stream = to->temporary.stream;
    return EP_OK;
}

/* The name is in plain sight from the start, so that the frames outlast even kill -9. */
static ep_status open_part(destination *to, ep_error *error)
{
    EP_TRY(open_temporary(to, error));
    inherit_permissions(to);
    const ep_path stem =
        ep_path_of("%.*s", (int)(ep_path_name(to->path.text) - to->path.text) + 240, to->path.text);
    ep_path part = ep_path_of("%s.part", stem.text);
    for (unsigned number = 2; !ep_atomic_move(&to->temporary, part.text); number++) {
        if (errno != EEXIST)
            return ep_fail_io(error, "write", part.text);
        part = ep_path_of("%s.part%u", stem.text, number);
    }
    to->has_part = true;
    return EP_OK;
}

/* The lock is not flock's, which the user may hold around the command. */
static ep_status open_video(destination *to, ep_error *error)
{
    const int file =
        open(to->path.text, O_WRONLY | O_CLOEXEC | (to->rules.syncs ? 0 : O_CREAT), new_mode(to));
    if (file < 0 && errno == ENOENT && to->rules.syncs)
        return open_part(to, error);
    EP_TRY(attach(to, file, error));
    if (fcntl(file, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK}) != 0 &&
        (errno == EAGAIN || errno == EACCES))
        return ep_fail(error, EP_ERROR_IO, "another program is writing %s", to->path.text);
    struct stat status;
    if (!to->rules.syncs && fstat(file, &status) == 0 && status.st_size == 0 &&
        status.st_nlink == 1)
        return check_occupant(to, error);
    to->locked = to->stream;
    to->stream = NULL;
    return open_part(to, error);
}

ep_status destination_open(destination *to, const char *path, ep_error *error)
{
    const bool is_dash = strcmp(path, "-") == 0;
    to->path = ep_path_of("%s", is_dash ? "standard output" : path);
    if (to->kind == FOR_IMAGE && !is_dash)
        return open_temporary(to, error);
    /* A copy of the descriptor shares its position, so neither writer overwrites the other. */
    const int standard = is_dash ? fileno(standard_output()) : standard_stream_at(path);
    if (standard >= 0)
        return attach(to, fcntl(standard, F_DUPFD_CLOEXEC, 0), error);
    to->path = follow_links(path);
    const mode_t special = special_mode(to->path.text);
    if (special)
        return open_special(to, special, error);
    ep_atomic_sweep(ep_path_parent(to->path.text).text);
    return to->kind == FOR_VIDEO ? open_video(to, error) : open_temporary(to, error);
}

ep_status destination_finish(destination *to, ep_error *error)
{
    if (ferror(to->stream) || fflush(to->stream) != 0 ||
        (to->rules.syncs && !sync_descriptor(fileno(to->stream))))
        return ep_fail_io(error, "write", to->path.text);
    FILE *stream = to->stream;
    to->stream = NULL;
    if (to->is_renamed)
        return ep_atomic_finish(&to->temporary, error);
    return fclose(stream) == 0 ? EP_OK : ep_fail_io(error, "write", to->path.text);
}

/* Another run may take the name first. An image then meets the rule again, but a video yields. */
static ep_status take_name(destination *to, ep_error *error)
{
    for (const char *path = to->path.text;;) {
        const bool is_unchanged = occupant_is_unchanged(&to->occupant, path);
        if (!is_unchanged && to->kind == FOR_VIDEO)
            return ep_fail(error, EP_ERROR_IO, "another program has written %s meanwhile", path);
        if (!is_unchanged)
            EP_TRY(check_occupant(to, error));
        if (to->occupant.status.st_mode) {
            inherit_permissions(to);
            return ep_atomic_commit(&to->temporary, error);
        }
        if (ep_atomic_move(&to->temporary, path))
            return EP_OK;
        if (errno != EEXIST || occupant_is_unchanged(&to->occupant, path))
            return ep_fail_io(error, "write", path);
    }
}

ep_status destination_commit(destination *to, ep_error *error)
{
    if (to->stream)
        EP_TRY(destination_finish(to, error));
    if (!to->is_renamed)
        return EP_OK;
    EP_TRY(take_name(to, error));
    /* The file is synced again, since FAT stores its size and location in the renamed entry. */
    if (to->rules.syncs && !sync_descriptor(to->temporary.lock))
        return ep_fail_io(error, "sync", to->path.text);
    return to->rules.syncs ? sync_parent(to->path.text, error) : EP_OK;
}

void destination_close(destination *to)
{
    char *left = to->temporary.temporary.text;
    if (to->has_part && *left) {
        say(QUIET, "the new video is in %s, and %s is left as it was", left, to->path.text);
        *left = '\0';
    }
    if (to->is_renamed)
        ep_atomic_close(&to->temporary);
    else if (to->stream)
        fclose(to->stream);
    if (to->locked)
        fclose(to->locked);
}
