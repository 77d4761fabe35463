/*
 * The one rule for whether the file that has a name may be replaced. Without --overwrite, only
 * these may: a blank file; edgepipe's own image, intact or damaged but not edited; an image of
 * release 0.1 or 0.2, whose note cannot show an edit; and its own Y4M video or report. An image
 * that has lost only its first block has lost its note, and so counts as someone else's.
 */
#ifndef EP_CLI_FILES_OCCUPANT_H
#define EP_CLI_FILES_OCCUPANT_H

#include "base/files.h"
#include "image/note.h"

typedef struct occupant {
    struct stat status; /* zeros if the name is free */
    note note;
    bool is_of_other_input;
} occupant;

/* Gives EP_ERROR_ARGUMENT with the reason if it must stay. `coming` is a new image's note, or NULL.
 */
ep_status occupant_check(occupant *found, const char *path, bool overwrites, const note *coming,
                         ep_error *error);

/* Whether the name is still as it was found. */
bool occupant_is_unchanged(const occupant *found, const char *path);

#endif
