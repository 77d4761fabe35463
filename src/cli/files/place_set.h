/*
 * A set of paths that finds the one leading to a given file without comparing every pair. Each path
 * is filed by its inode number and by its case-folded spelling. A match on either only makes it a
 * candidate, which cli/files/place.h then checks.
 */
#ifndef EP_CLI_FILES_PLACE_SET_H
#define EP_CLI_FILES_PLACE_SET_H

#include "base/files.h"

/* Start from zeros. */
typedef struct place_set {
    bool joins_links; /* two hard links of a file are one place, though a rename would part them */
    void *tree;       /* for tsearch() */
    ep_path folder;   /* of the latest path, so that its siblings need not resolve it again */
    uint64_t folder_hash;
} place_set;

ep_status place_set_add(place_set *set, const char *path, ep_error *error);

/* The member that is the same place as `written`, or NULL. A symbolic link is not its target. */
const char *place_set_find(place_set *set, const char *written);

void place_set_free(place_set *set);

#endif
