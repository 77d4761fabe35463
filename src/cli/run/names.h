/* A growing list of strings, which it owns. */
#ifndef EP_CLI_RUN_NAMES_H
#define EP_CLI_RUN_NAMES_H

#include "base/error.h"

typedef struct names {
    char **at;
    size_t count, capacity;
} names;

ep_status names_add(names *names, const char *name, ep_error *error);
void names_sort(names *names, int (*compare)(const char *, const char *));
void names_free(names *names);

/* In a sorted list: the index of the first name that is not less than `key`. */
size_t names_find(const names *names, const char *key, int (*compare)(const char *, const char *));

#endif
