#include "opencl/store.h"

#include "base/atomic_file.h"
#include "base/linkage.h"
#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    CACHE_BYTES = 64 << 20, /* no one file may be larger either */
};

#define HEX_8 "[0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f][0-9a-f]"
#define BINARY_PATTERN HEX_8 HEX_8 "-" HEX_8 EP_CL_BINARY_EXTENSION

static ep_path default_cache(void)
{
    const char *xdg = secure_getenv("XDG_CACHE_HOME"), *home = secure_getenv("HOME");
    if (xdg && xdg[0] == '/')
        return ep_path_of("%s/edgepipe", xdg);
    return home && home[0] ? ep_path_of("%s/.cache/edgepipe", home) : (ep_path){""};
}

/*
 * The nearest one above the library, so that a package works wherever it is unpacked, and however
 * deep its library lies: in lib, lib/ARCHITECTURE, a Python package, or the command in bin.
 */
static ep_path installed_folder(ep_path library)
{
    for (char *slash; (slash = strrchr(library.text, '/'));) {
        *slash = '\0';
        const ep_path folder = ep_path_of("%s/share/edgepipe/binaries", library.text);
        if (access(folder.text, F_OK) == 0)
            return folder;
    }
    return (ep_path){""};
}

/* Root stands in for an owner who is not known. */
static uid_t owner_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_uid : 0;
}

void ep_cl_store_init(ep_cl_store *store, const ep_params *params)
{
    const ep_path library = ep_own_file();
    /* Linux adds this to the name of a file that is gone, and anyone might take that name. */
    store->library_owner = strstr(library.text, " (deleted)") ? 0 : owner_of(library.text);
    store->folders[EP_PLACE_GIVEN] =
        ep_path_of("%s", params->binaries_dir ? params->binaries_dir : "");
    store->folders[EP_PLACE_INSTALLED] = installed_folder(library);
    store->folders[EP_PLACE_CACHE] =
        params->cache_dir ? ep_path_of("%s", params->cache_dir) : default_cache();
}

/*
 * A binary is code that this process will run. The open file's owner and mode settle who could
 * have written it: whoever can write the folder can only add files of their own.
 */
static ep_status check_file(const ep_cl_store *store, const struct stat *file, ep_error *error)
{
    if (file->st_uid != 0 && file->st_uid != geteuid() && file->st_uid != store->library_owner &&
        file->st_uid != owner_of("/proc/self/exe"))
        return ep_fail(error, EP_ERROR_IO, "it is not trusted: it belongs to user %u",
                       (unsigned)file->st_uid);
    if (file->st_mode & (S_IWGRP | S_IWOTH))
        return ep_fail(error, EP_ERROR_IO, "it is not trusted: others can write to it");
    if (file->st_size > CACHE_BYTES)
        return ep_fail(error, EP_ERROR_IO, "it is too large");
    return EP_OK;
}

static ep_status offer_contents(int file, size_t size, ep_cl_try_file *try_file, void *user,
                                ep_error *error)
{
    void *bytes = malloc(size + 1);
    if (!bytes)
        return ep_out_of_memory(error);
    const ssize_t length = read(file, bytes, size);
    const ep_status status =
        length < 0 ? ep_fail_io(error, "read", "it") : try_file(user, bytes, (size_t)length, error);
    free(bytes);
    return status;
}

static ep_status offer_file(const ep_cl_store *store, const char *path, ep_cl_try_file *try_file,
                            void *user, ep_error *error)
{
    struct stat status;
    const int file = ep_open_regular(path, 0, &status);
    if (file < 0)
        return ep_fail_io(error, "read", "it");
    ep_status result = check_file(store, &status, error);
    if (result == EP_OK)
        result = offer_contents(file, (size_t)status.st_size, try_file, user, error);
    close(file);
    return result;
}

ep_status ep_cl_store_search(const ep_cl_store *store, ep_cl_place place,
                             const ep_cl_identity *identity, const ep_cl_file_kind *kind,
                             ep_cl_try_file *try_file, void *user, ep_error *reason,
                             ep_error *error)
{
    const char *folder = store->folders[place].text;
    char name[EP_CL_FILE_NAME_SIZE] = "", pattern[64];
    if (identity)
        ep_cl_file_name(identity, kind, name);
    snprintf(pattern, sizeof pattern, "%.*s*%s", EP_CL_NAME_PREFIX, name, kind->extension);
    DIR *listing = opendir(folder);
    if (!listing)
        return EP_ERROR_IO;

    ep_error refusal;
    ep_status status = EP_ERROR_IO;
    for (const struct dirent *entry; status == EP_ERROR_IO && (entry = readdir(listing));) {
        if (fnmatch(pattern, entry->d_name, FNM_PERIOD) != 0)
            continue;
        const ep_path path = ep_path_of("%s/%s", folder, entry->d_name);
        status = offer_file(store, path.text, try_file, user, &refusal);
        if (status == EP_ERROR_IO && reason)
            ep_append(reason->message, sizeof reason->message, "%s%s: %s",
                      reason->message[0] ? "; " : "", path.text, refusal.message);
        else if (status != EP_OK && status != EP_ERROR_IO)
            ep_pass_on(error, &refusal);
        else if (status == EP_OK && place == EP_PLACE_CACHE)
            utimensat(AT_FDCWD, path.text, (struct timespec[]){{0, UTIME_NOW}, {0, UTIME_OMIT}}, 0);
    }
    closedir(listing);
    return status;
}

ep_status ep_cl_store_save(const ep_cl_store *store, const char *folder,
                           const ep_cl_identity *identity, const ep_cl_file_kind *kind,
                           const void *contents, ep_path *saved, ep_error *error)
{
    if (!folder)
        folder = store->folders[EP_PLACE_CACHE].text;
    if (!folder[0])
        return ep_fail(error, EP_ERROR_IO, "there is no cache folder: name one, or set HOME");
    EP_TRY(ep_make_folders(folder, 0755, error));
    ep_atomic_sweep(folder);

    char name[EP_CL_FILE_NAME_SIZE];
    ep_cl_file_name(identity, kind, name);
    *saved = ep_path_of("%s/%s%s", folder, name, kind->extension);
    ep_atomic_file file;
    ep_status status = ep_atomic_open(&file, saved->text, 0644, error);
    if (status == EP_OK) {
        kind->write(file.stream, identity, contents);
        status = ep_atomic_commit(&file, error);
    }
    ep_atomic_close(&file);
    return status;
}

/* The size of all binaries in a folder, and the one that was used longest ago. */
static long long weigh_binaries(const char *folder, ep_path *oldest)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;
    long long total = 0;
    time_t oldest_use = 0;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        struct stat status;
        if (fnmatch(BINARY_PATTERN, entry->d_name, 0) != 0 ||
            fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (total == 0 || status.st_atime < oldest_use) {
            oldest_use = status.st_atime;
            *oldest = ep_path_of("%s/%s", folder, entry->d_name);
        }
        total += status.st_size;
    }
    closedir(listing);
    return total;
}

void ep_cl_store_trim_cache(const ep_cl_store *store)
{
    ep_path oldest;
    while (weigh_binaries(store->folders[EP_PLACE_CACHE].text, &oldest) > CACHE_BYTES)
        if (unlink(oldest.text) != 0)
            return;
}
