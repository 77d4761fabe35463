#include "cli/run/names.h"

#include "base/array.h"

#include <string.h>

ep_status names_add(names *names, const char *name, ep_error *error)
{
    char **at = ep_array_grow(names->at, names->count, sizeof *at);
    if (!at)
        return ep_out_of_memory(error);
    names->at = at;
    if (!(names->at[names->count] = strdup(name)))
        return ep_out_of_memory(error);
    names->count++;
    return EP_OK;
}

size_t stem_length(const char *name)
{
    const char *dot = strrchr(name, '.');
    return dot && dot != name ? (size_t)(dot - name) : strlen(name);
}

int names_compare(const char *a, const char *b, name_key *key)
{
    const size_t left = key(a), right = key(b);
    const int result = memcmp(a, b, EP_MIN(left, right));
    return result ? result : (left > right) - (left < right);
}

static int compare_entries(const void *a, const void *b, void *key)
{
    const char *left = *(char *const *)a, *right = *(char *const *)b;
    const int result = names_compare(left, right, *(name_key **)key);
    return result ? result : strcmp(left, right);
}

void names_sort(names *names, name_key *key)
{
    if (names->count > 1)
        qsort_r(names->at, names->count, sizeof *names->at, compare_entries, &key);
}

size_t names_find(const names *names, const char *name, name_key *key)
{
    size_t low = 0, high = names->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (names_compare(names->at[middle], name, key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void names_free(names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->at[i]);
    free(names->at);
    *names = (struct names){0};
}
