#include "cli/files/place.h"

#include "base/atomic_file.h"
#include "base/hash.h"
#include "base/wait.h"

#include <ctype.h>
#include <dirent.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

/* Takes a character from *text and folds its case. A byte that is not UTF-8 stands for itself. */
static uint32_t next_folded(const char **text)
{
    if (isascii((uint8_t) * *text))
        return (uint32_t)toupper(*(*text)++);
    wchar_t character = 0;
    const size_t length = mbrtowc(&character, *text, strnlen(*text, 4), &(mbstate_t){0});
    const bool is_valid = length >= 1 && length <= 4;
    const uint8_t byte = (uint8_t)(*text)[0];
    *text += is_valid ? length : 1;
    return is_valid ? towupper(towlower((wint_t)character)) : byte;
}

static bool equal_but_for_case(const char *a, const char *b)
{
    while (*a && *b)
        if (next_folded(&a) != next_folded(&b))
            return false;
    return *a == *b;
}

uint64_t place_hash(uint64_t hash, const char *text)
{
    while (*text)
        hash = (hash ^ next_folded(&text)) * 0x100000001b3; /* FNV-1a */
    return hash;
}

/* Applies one component of a path to `folder`, which is absolute and has no links in it. */
static ep_path step(const char *folder, const char *name)
{
    if (strcmp(name, "..") == 0)
        return ep_path_parent(folder);
    return ep_path_join(folder, strcmp(name, ".") == 0 ? "" : name);
}

ep_path place_resolve(const char *path)
{
    ep_path done = {"/"}, pending = ep_path_of("%s", path), target;
    if (path[0] != '/' && !getcwd(done.text, sizeof done.text))
        done = ep_path_of(".");
    int links = 0;
    for (char *rest = pending.text; rest;) {
        const ep_path next = step(done.text, strsep(&rest, "/"));
        if (links == EP_MOST_LINKS || !ep_read_link(next.text, &target)) {
            done = next;
            continue;
        }
        links++;
        if (target.text[0] == '/')
            done = ep_path_of("/");
        target = ep_path_join(target.text, rest ? rest : "");
        pending = target;
        rest = pending.text;
    }
    return done;
}

static bool is_folder(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Finds the deepest folder that exists on a resolved path, and gives the rest of the path. */
static const char *split_at_folder(const char *path, ep_path *folder)
{
    *folder = ep_path_of("%s", path);
    while (!is_folder(folder->text) && strlen(folder->text) > 1)
        *folder = ep_path_parent(folder->text);
    const char *rest = path + strlen(folder->text);
    return rest + (*rest == '/');
}

/*
 * Creates a hidden file in the folder `written`, and tells whether it also appears in `other`,
 * under the same name or under that name in capitals.
 */
static bool probe(const char *written, const char *other, bool in_capitals)
{
    const ep_path never_named = ep_path_join(written, "probe");
    ep_atomic_file file;
    bool shows = false;
    if (ep_atomic_open(&file, never_named.text, 0600, NULL) == EP_OK) {
        ep_path name = ep_path_of("%s", ep_path_name(file.temporary.text));
        for (char *letter = name.text; in_capitals && *letter; letter++)
            *letter = (char)towupper((wint_t)*letter);
        shows = access(ep_path_join(other, name.text).text, F_OK) == 0;
    }
    ep_atomic_close(&file);
    return shows;
}

static bool same_resolved(const char *written, const char *other)
{
    ep_path folder, other_folder;
    const char *rest = split_at_folder(written, &folder);
    const char *other_rest = split_at_folder(other, &other_folder);
    if (!equal_but_for_case(rest, other_rest))
        return false;
    const bool differs_by_case = strcmp(rest, other_rest) != 0;
    if (ep_same_file(folder.text, other_folder.text))
        return !differs_by_case || probe(folder.text, other_folder.text, true);
    return equal_but_for_case(folder.text, other_folder.text) &&
           probe(folder.text, other_folder.text, differs_by_case);
}

bool same_place(const char *written, const char *other)
{
    return ep_same_file(written, other) ||
           same_resolved(place_resolve(written).text, place_resolve(other).text);
}

static ep_path resolve_entry(const char *path)
{
    return step(place_resolve(ep_path_parent(path).text).text, ep_path_name(path));
}

bool same_entry(const char *written, const char *other, bool joins_links)
{
    struct stat status;
    return (ep_same_inode(written, other, lstat, &status) &&
            (joins_links || status.st_nlink == 1)) ||
           same_resolved(resolve_entry(written).text, resolve_entry(other).text);
}

bool same_folder(const char *written, const char *other)
{
    return same_place(written, other) || probe(written, other, false);
}

/* The paths in the folder that was listed last, as hashes. A folder on FAT always fits. */
enum {
    LISTED_SLOTS = 1 << 17
};
static uint64_t listed[LISTED_SLOTS];

static uint64_t hash_of_entry(const char *folder, const char *name)
{
    return XXH3_64bits_withSeed(name, strlen(name), XXH3_64bits(folder, strlen(folder))) | 1;
}

/* The slot that has the hash, or the free one where it belongs. */
static uint64_t *slot_for(uint64_t hash)
{
    size_t at = (hash >> 1) % LISTED_SLOTS;
    while (listed[at] && listed[at] != hash)
        at = (at + 1) % LISTED_SLOTS;
    return &listed[at];
}

/* Whether the name is in it, or it cannot be listed. */
static bool list_and_find(const char *folder, const char *name)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return true;
    memset(listed, 0, sizeof listed);
    bool is_found = false;
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(listing)); count++) {
        const uint64_t hash = hash_of_entry(folder, entry->d_name);
        if (count < LISTED_SLOTS * 3 / 4)
            *slot_for(hash) = hash;
        is_found |= strcmp(entry->d_name, name) == 0;
    }
    closedir(listing);
    return is_found;
}

/* A listing serves for a second, so a folder is not read for each name, nor trusted for days. */
static bool is_listed(const char *folder, const char *name)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static double expiry;
    pthread_mutex_lock(&mutex);
    bool is_found = ep_now() < expiry && *slot_for(hash_of_entry(folder, name));
    if (!is_found) {
        is_found = list_and_find(folder, name);
        expiry = ep_deadline(1);
    }
    pthread_mutex_unlock(&mutex);
    return is_found;
}

static bool is_misspelt(const char *path)
{
    const char *name = ep_path_name(path);
    ep_path other_case = ep_path_of("%s", path);
    for (char *letter = other_case.text + (name - path); *letter; letter++)
        *letter ^= isalpha((uint8_t)*letter) ? 'a' ^ 'A' : 0;
    return name[strspn(name, ".")] && access(other_case.text, F_OK) == 0 &&
           !is_listed(ep_path_parent(path).text, name);
}

ep_status place_check_spelling(const char *path, bool with_folders, ep_error *error)
{
    for (ep_path at = ep_path_of("%s", path); !is_misspelt(at.text); at = ep_path_parent(at.text))
        if (!with_folders || !strchr(at.text + 1, '/'))
            return EP_OK;
    return ep_fail(error, EP_ERROR_ARGUMENT,
                   "%s collides with a file whose name differs only in letter case", path);
}
