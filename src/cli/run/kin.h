/*
 * The names that bear on the output names of some files, or depend on them: for a.jpg, those are
 * a.png, a.p2.png and a.jpg.gif. Letter case and folders are ignored, so it may take in a few more.
 */
#ifndef EP_CLI_RUN_KIN_H
#define EP_CLI_RUN_KIN_H

#include "cli/run/names.h"

typedef struct kin {
    uint64_t *keys; /* sorted */
    size_t count;
} kin;

ep_status kin_of(const names *paths, kin *kin, ep_error *error);
bool kin_includes(const kin *kin, const char *path);
void kin_free(kin *kin);

#endif
