/*
 * Every image, video and report is written through a destination. If an original (see originals.h)
 * has the name, it is backed up as late as possible. Under --sync, the file's content reaches the
 * disk before its name does.
 */
#ifndef EP_CLI_FILES_DESTINATION_H
#define EP_CLI_FILES_DESTINATION_H

#include "base/atomic_file.h"
#include "cli/options.h"

/* A report or a video follows links, and goes straight into a device, a pipe or an open stream. */
typedef enum destination_kind {
    FOR_IMAGE,  /* it appears whole, by a rename, which replaces a link */
    FOR_REPORT, /* it appears whole, unless it is written through a link */
    FOR_VIDEO,  /* it grows under its own name, unless it is to be synced */
} destination_kind;

typedef struct destination {
    FILE *stream;
    write_rules rules;
    ep_path path;
    bool is_renamed; /* whether it is written to `temporary` and renamed, or in place */
    ep_atomic_file temporary;
} destination;

/* Call destination_close() afterwards, even if this fails. */
ep_status destination_open(destination *to, const char *path, destination_kind kind,
                           write_rules rules, ep_error *error);

/* The same for standard output, whatever it is. */
ep_status destination_open_standard(destination *to, write_rules rules, ep_error *error);

/* Takes the three steps below, for a caller that has nothing to do between them. */
ep_status destination_commit(destination *to, ep_error *error);

/* Finishing ends the writing and backs up any original. Naming renames any temporary. */
ep_status destination_finish(destination *to, ep_error *error);
ep_status destination_name(destination *to, ep_error *error);
ep_status destination_sync_name(const destination *to, ep_error *error);

/* Removes a temporary that did not get its name. */
void destination_close(destination *to);

/* As mkdir -p. Under --sync, the new folders' names are durable too. */
ep_status destination_make_folders(const char *path, write_rules rules, ep_error *error);

#endif
