/* One folder of the input: what each entry is, and what its output is called. */
#ifndef EP_CLI_RUN_FOLDER_H
#define EP_CLI_RUN_FOLDER_H

#include "base/files.h"
#include "cli/run/kin.h"

typedef struct folder {
    ep_path path;
    names entries; /* sorted by stem */
} folder;

typedef enum entry_kind {
    ENTRY_IMAGE, /* by its extension or its content, whether or not it can be decoded */
    ENTRY_FOLDER,
    ENTRY_OTHER,
} entry_kind;

/*
 * Lists only `wanted`, unless that is NULL. It still reads every name, which a live list pays for
 * at each arrival: 1 ms for 1000 files on an x86 host's tmpfs. Call folder_close() afterwards, even
 * if this fails.
 */
ep_status folder_open(folder *folder, const char *path, const kin *wanted, ep_error *error);
void folder_close(folder *folder);

/* For ENTRY_OTHER, *why says what it is. Only the second passes over names such as hidden ones. */
entry_kind entry_kind_at(const char *path, const char **why);
entry_kind folder_entry_kind(const folder *folder, const char *name, const char **why);

/*
 * An image's output name without the new extension. It depends on the folder alone, so runs that
 * each take part of the folder agree on it. Fails if the name belongs to another entry.
 */
ep_status folder_output_stem(const folder *folder, const char *name, const char *extension,
                             ep_path *stem, ep_error *error);

/*
 * Adds the images that keep their extensions because of this one, and it too if it keeps its own.
 * Before it came, they may have been written under their stems alone.
 */
ep_status folder_namesakes(const folder *folder, const char *name, names *namesakes,
                           ep_error *error);

/* Whether it is a regular file that can be read, and passes the test. */
bool content_is(const char *path, bool (*test)(FILE *));

/* Why a name is passed over whatever it holds, or NULL. */
const char *why_name_is_skipped(const char *name);

#endif
