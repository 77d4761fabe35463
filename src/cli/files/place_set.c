#include "cli/files/place_set.h"

#include "cli/files/place.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

/* A member whose key is taken has the next one that is free. */
typedef struct member {
    uint64_t key;
    char path[];
} member;

static int compare_keys(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static const member *member_at(const place_set *set, uint64_t key)
{
    member **found = tfind(&key, &set->tree, compare_keys);
    return found ? *found : NULL;
}

/* Sets the spelling's key and, if it has one, the inode's. Gives their number. */
static int find_keys(place_set *set, const char *path, uint64_t keys[2])
{
    const ep_path folder = ep_path_parent(path);
    if (strcmp(folder.text, set->folder.text) != 0)
        set->folder_hash = place_hash(0, place_resolve(folder.text).text);
    set->folder = folder;
    keys[0] = place_hash(set->folder_hash, ep_path_name(path));
    struct stat status;
    if (lstat(path, &status) != 0 || (status.st_nlink > 1 && !set->joins_links))
        return 1;
    keys[1] = (status.st_ino ^ (uint64_t)status.st_dev << 32) * 0x9e3779b97f4a7c15;
    return 2;
}

/* An inode is filed once, however many names it has. */
static ep_status file_under(place_set *set, uint64_t key, bool is_inode, const char *path,
                            ep_error *error)
{
    for (const member *other; (other = member_at(set, key)); key++)
        if (strcmp(path, other->path) == 0 ||
            (is_inode && ep_same_inode(path, other->path, lstat, &(struct stat){0})))
            return EP_OK;
    member *added = malloc(sizeof *added + strlen(path) + 1);
    if (!added)
        return ep_out_of_memory(error);
    added->key = key;
    memcpy(added->path, path, strlen(path) + 1);
    if (tsearch(added, &set->tree, compare_keys))
        return EP_OK;
    free(added);
    return ep_out_of_memory(error);
}

ep_status place_set_add(place_set *set, const char *path, ep_error *error)
{
    uint64_t keys[2];
    for (int i = find_keys(set, path, keys) - 1; i >= 0; i--)
        EP_TRY(file_under(set, keys[i], i == 1, path, error));
    return EP_OK;
}

const char *place_set_find(place_set *set, const char *written)
{
    uint64_t keys[2];
    for (int i = find_keys(set, written, keys) - 1; i >= 0; i--)
        for (const member *other; (other = member_at(set, keys[i])); keys[i]++)
            if (same_entry(written, other->path, set->joins_links))
                return other->path;
    return NULL;
}

void place_set_free(place_set *set)
{
    tdestroy(set->tree, free);
}
