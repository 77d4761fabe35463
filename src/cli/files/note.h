/* The line in each output image that says that edgepipe made it, and with which options. */
#ifndef EP_CLI_FILES_NOTE_H
#define EP_CLI_FILES_NOTE_H

#include "cli/options.h"

#define NOTE_MARK "edgepipe-options"

enum {
    NOTE_SIZE = 256
};

/* Everything that bears on an output's bytes, and nothing else. It ends in a full stop. */
void note_compose(const options *options, const image_encoder *encoder, char note[NOTE_SIZE]);

/* Whether a file has this text near its start: a whole note, or NOTE_MARK for any. */
bool note_is_in(FILE *file, const char *note);

#endif
