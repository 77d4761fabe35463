#include "cli/files/place_set.h"

#include "cli/files/place.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct filed_path {
    uint32_t key;
    const char *path;
    struct filed_path *next; /* with the same key; only the first is in the tree */
} filed_path;

static int compare_keys(const void *a, const void *b)
{
    const uint32_t left = ((const filed_path *)a)->key, right = ((const filed_path *)b)->key;
    return (left > right) - (left < right);
}

static void free_chain(void *first)
{
    for (filed_path *filed = first, *next; filed; filed = next) {
        next = filed->next;
        free(filed);
    }
}

void place_set_free(place_set *set)
{
    tdestroy(set->tree, free_chain);
}

uint32_t place_set_inode_key(const place_set *set, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0 || (set->rule == BY_ENTRY && status.st_nlink > 1))
        return 0;
    const uint64_t mixed = (status.st_ino ^ (uint64_t)status.st_dev << 32) * 0x9e3779b97f4a7c15;
    return (uint32_t)(mixed >> 32) | 1;
}

static uint32_t spelling_key(place_set *set, const char *path)
{
    const ep_path folder = ep_path_parent(path);
    if (strcmp(folder.text, set->folder.text) != 0) {
        set->folder = folder;
        set->folder_hash = place_hash(0, place_resolve(folder.text).text);
    }
    return place_hash(set->folder_hash, ep_path_name(path)) | 1;
}

place_keys place_set_keys(place_set *set, const char *path)
{
    return (place_keys){place_set_inode_key(set, path), spelling_key(set, path)};
}

static ep_status file_under(place_set *set, uint32_t key, const char *path, ep_error *error)
{
    if (!key)
        return EP_OK;
    filed_path *filed = malloc(sizeof *filed), **first = NULL;
    if (filed) {
        *filed = (filed_path){key, path, NULL};
        first = tsearch(filed, &set->tree, compare_keys);
    }
    if (!first) {
        free(filed);
        return ep_out_of_memory(error);
    }
    if (*first != filed) {
        filed->next = (*first)->next;
        (*first)->next = filed;
    }
    return EP_OK; /* NOLINT(clang-analyzer-unix.Malloc): the tree has it */
}

ep_status place_set_add(place_set *set, const char *path, place_keys keys, ep_error *error)
{
    EP_TRY(file_under(set, keys.inode, path, error));
    return file_under(set, keys.spelling, path, error);
}

static bool is_same(const place_set *set, const char *written, const char *member)
{
    struct stat status;
    return (set->rule == BY_FILE && ep_same_inode(written, member, lstat, &status)) ||
           same_entry(written, member);
}

static const char *find_under(const place_set *set, uint32_t key, const char *written)
{
    filed_path **first = tfind(&(filed_path){.key = key}, &set->tree, compare_keys);
    for (const filed_path *filed = first ? *first : NULL; filed; filed = filed->next)
        if (is_same(set, written, filed->path))
            return filed->path;
    return NULL;
}

const char *place_set_find(const place_set *set, const char *written, place_keys keys)
{
    const char *found = find_under(set, keys.inode, written);
    return found ? found : find_under(set, keys.spelling, written);
}
