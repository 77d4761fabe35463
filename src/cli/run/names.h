/* A growing list of strings, which it owns. */
#ifndef EP_CLI_RUN_NAMES_H
#define EP_CLI_RUN_NAMES_H

#include "base/error.h"

typedef struct names {
    char **at;
    size_t count;
} names;

ep_status names_add(names *names, const char *name, ep_error *error);
void names_free(names *names);

/* The length of a name without its extension. */
size_t stem_length(const char *name);

/* The length of that start of a name which counts for its order. */
typedef size_t name_key(const char *name);

int names_compare(const char *a, const char *b, name_key *key);
void names_sort(names *names, name_key *key);

/* In a sorted list: the index of the first name that is not less than `name`. */
size_t names_find(const names *names, const char *name, name_key *key);

#endif
