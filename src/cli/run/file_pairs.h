/* The files that a run reads, each paired with its output. Listing them creates no output. */
#ifndef EP_CLI_RUN_FILE_PAIRS_H
#define EP_CLI_RUN_FILE_PAIRS_H

#include "base/files.h"
#include "cli/options.h"
#include "cli/run/names.h"

typedef struct file_pair {
    char *input, *output; /* without an OUTPUT, as for scores, the second means nothing */
    char *refusal;        /* why the guards do not let it be done, or NULL */
    int page;             /* for image_turn_to() */
    bool was_free;        /* the output's name, before any work */
} file_pair;

/* An output that may be from before its input had a namesake, and the name that it has now. */
typedef struct renaming {
    char *input, *from, *to;
    bool is_refused; /* by the guards */
} renaming;

typedef struct file_pairs {
    file_pair *at; /* those of one folder are together, and a file's pages are in order */
    size_t count;
    renaming *renamings;
    size_t renaming_count;
} file_pairs;

/* Adds a pair for each of the input's pages that is wanted. `output` is the first one's. */
ep_status file_pairs_add(file_pairs *pairs, const options *options, const char *input,
                         const char *output, ep_error *error);

/*
 * Adds the images under `input`, or those of them that `listed` names if it is not NULL. What is
 * passed over, or cannot be done, goes to the report. If `input` is empty, the listed files lie
 * anywhere, and each goes into `output` under the name that a run on its own folder would give.
 */
ep_status file_pairs_add_tree(file_pairs *pairs, const options *options, const char *input,
                              const char *output, names *listed, ep_error *error);

/* Whether --exclude matches a path's name or, if a glob has a slash inside, the whole path. */
bool is_excluded(const options *options, const char *path);

/* The format of the outputs in a folder. */
const image_encoder *folder_encoder(const options *options);

void file_pair_free(file_pair *pair);
void file_pairs_free(file_pairs *pairs);

#endif
