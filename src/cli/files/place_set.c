#include "cli/files/place_set.h"

#include "cli/files/place.h"

#include <stdlib.h>
#include <string.h>

typedef struct filed_path {
    const char *path;
    uint32_t key;
    uint32_t next; /* the next in its bucket, counted from 1; 0 ends the chain */
} filed_path;

void place_set_init(place_set *set, place_rule rule, size_t expected)
{
    *set = (place_set){.rule = rule, .bucket_count = (uint32_t)expected | 1};
}

void place_set_free(place_set *set)
{
    free(set->filed);
    free(set->buckets);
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
    if (!set->buckets && !(set->buckets = calloc(set->bucket_count, sizeof *set->buckets)))
        return ep_out_of_memory(error);
    if (set->count == set->capacity) {
        filed_path *larger =
            reallocarray(set->filed, set->capacity + (size_t)set->bucket_count, sizeof *larger);
        if (!larger)
            return ep_out_of_memory(error);
        set->filed = larger;
        set->capacity += set->bucket_count;
    }
    uint32_t *bucket = &set->buckets[key % set->bucket_count];
    set->filed[set->count] = (filed_path){path, key, *bucket};
    *bucket = ++set->count;
    return EP_OK;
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
    for (uint32_t at = key && set->count ? set->buckets[key % set->bucket_count] : 0; at;) {
        const filed_path *filed = &set->filed[at - 1];
        if (filed->key == key && is_same(set, written, filed->path))
            return filed->path;
        at = filed->next;
    }
    return NULL;
}

const char *place_set_find(const place_set *set, const char *written, place_keys keys)
{
    const char *found = find_under(set, keys.inode, written);
    return found ? found : find_under(set, keys.spelling, written);
}
