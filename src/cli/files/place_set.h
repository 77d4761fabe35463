/*
 * A set of paths that finds the one leading to a given file without comparing every pair. Each path
 * is hashed by its inode number and by its case-folded spelling. A match on either only makes it a
 * candidate, which cli/files/place.h then checks.
 */
#ifndef EP_CLI_FILES_PLACE_SET_H
#define EP_CLI_FILES_PLACE_SET_H

#include "base/files.h"

typedef enum place_rule {
    BY_ENTRY, /* renaming a file to one name would replace the other */
    BY_FILE,  /* or the two are hard links of one file */
} place_rule;

/* Start from the rule and zeros. */
typedef struct place_set {
    place_rule rule;
    void *tree;     /* for tsearch() */
    ep_path folder; /* of the latest path, so that its siblings need not resolve it again */
    uint32_t folder_hash;
} place_set;

/* The hashes by which a path is looked up. */
typedef struct place_keys {
    uint32_t inode, spelling; /* 0 for none */
} place_keys;

void place_set_free(place_set *set);

place_keys place_set_keys(place_set *set, const char *path);
uint32_t place_set_inode_key(const place_set *set, const char *path);

/* The set keeps the pointer, and not a copy. */
ep_status place_set_add(place_set *set, const char *path, place_keys keys, ep_error *error);

/* The member that is the same place as `written`, or NULL. */
const char *place_set_find(const place_set *set, const char *written, place_keys keys);

#endif
