#include "cli/run/names.h"

#include <stdlib.h>
#include <string.h>

typedef struct order {
    int (*compare)(const char *, const char *);
} order;

ep_status names_add(names *names, const char *name, ep_error *error)
{
    if (names->count == names->capacity) {
        const size_t capacity = 2 * names->capacity + 16;
        char **larger = realloc(names->at, capacity * sizeof *larger);
        if (!larger)
            return ep_out_of_memory(error);
        names->at = larger;
        names->capacity = capacity;
    }
    if (!(names->at[names->count] = strdup(name)))
        return ep_out_of_memory(error);
    names->count++;
    return EP_OK;
}

static int compare_entries(const void *a, const void *b, void *by)
{
    const char *left = *(char *const *)a, *right = *(char *const *)b;
    const int result = ((const order *)by)->compare(left, right);
    return result ? result : strcmp(left, right);
}

void names_sort(names *names, int (*compare)(const char *, const char *))
{
    if (names->count > 1)
        qsort_r(names->at, names->count, sizeof *names->at, compare_entries, &(order){compare});
}

size_t names_find(const names *names, const char *key, int (*compare)(const char *, const char *))
{
    size_t low = 0, high = names->count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (compare(names->at[middle], key) < 0)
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
