/*
 * Every image, video and report is written through a destination, which holds it to the rule in
 * occupant.h. Under --sync, the file's content reaches the disk before its name does.
 */
#ifndef EP_CLI_FILES_DESTINATION_H
#define EP_CLI_FILES_DESTINATION_H

#include "base/atomic_file.h"
#include "cli/files/audience.h"
#include "cli/files/occupant.h"

/* A report or a video follows links, and goes straight into a device, a pipe or an open stream. */
typedef enum destination_kind {
    FOR_IMAGE,  /* it appears whole, by a rename, which replaces a link */
    FOR_REPORT, /* it appears whole */
    FOR_VIDEO,  /* it grows under its name if that is free, and otherwise beside it */
} destination_kind;

typedef struct destination {
    /* The caller sets these: */
    destination_kind kind;
    write_rules rules;
    audience audience;
    const note *note; /* of an image */
    bool was_free;    /* when the run began, so another input's image there now is a collision */

    FILE *stream;
    ep_path path;
    occupant occupant;
    bool is_renamed; /* whether it is written to `temporary` and renamed, or in place */
    ep_atomic_file temporary;
    bool has_part; /* the temporary is a video, under a name that the user can see */
    FILE *locked;  /* the video that is to be replaced */
} destination;

/* Before any work: gives EP_ERROR_ARGUMENT if a file that the user has named must stay. */
ep_status destination_check(const char *path, write_rules rules, ep_error *error);

/* A path of - is standard output. Call destination_close() afterwards, even if this fails. */
ep_status destination_open(destination *to, const char *path, ep_error *error);

/* Finishing only ends the writing. Committing does so if need be, and gives the file its name. */
ep_status destination_finish(destination *to, ep_error *error);
ep_status destination_commit(destination *to, ep_error *error);

/* What did not get its name is removed, unless it is a video: then the user is told where it is. */
void destination_close(destination *to);

/* As mkdir -p. Folders within OUTPUT mirror `source` and those above it, if it is not NULL. */
ep_status destination_make_folders(const char *path, const char *source, const options *options,
                                   ep_error *error);

#endif
