#include "cli/run/kin.h"

#include "cli/files/place.h"

#include <stdlib.h>
#include <string.h>

enum {
    OWN_STEM = 1,
    STEMS_STEM = 2, /* so cam.1.jpg and cam.2.jpg are no kin, though cam.tif is kin to both */
};

static uint64_t key_of(int kind, const char *path, int extensions)
{
    char name[NAME_MAX + 1] = "";
    strncat(name, ep_path_name(path), NAME_MAX);
    while (extensions-- > 0)
        name[stem_length(name)] = '\0';
    return place_hash((uint64_t)kind << 32, name);
}

static int compare_keys(const void *a, const void *b)
{
    const uint64_t left = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

ep_status kin_of(const names *paths, kin *kin, ep_error *error)
{
    *kin = (struct kin){.keys = calloc(2 * paths->count + 1, sizeof *kin->keys)};
    if (!kin->keys)
        return ep_out_of_memory(error);
    for (size_t i = 0; i < paths->count; i++) {
        kin->keys[kin->count++] = key_of(OWN_STEM, paths->at[i], 1);
        kin->keys[kin->count++] = key_of(STEMS_STEM, paths->at[i], 2);
    }
    qsort(kin->keys, kin->count, sizeof *kin->keys, compare_keys);
    return EP_OK;
}

static bool has(const kin *kin, uint64_t key)
{
    return bsearch(&key, kin->keys, kin->count, sizeof key, compare_keys);
}

bool kin_includes(const kin *kin, const char *path)
{
    return has(kin, key_of(OWN_STEM, path, 1)) || has(kin, key_of(STEMS_STEM, path, 1)) ||
           has(kin, key_of(OWN_STEM, path, 2));
}

void kin_free(kin *kin)
{
    free(kin->keys);
    *kin = (struct kin){0};
}
