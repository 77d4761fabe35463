/* Writes a run's outputs, from any thread, so that none is partial and none replaces another. */
#ifndef EP_CLI_RUN_OUTPUTS_H
#define EP_CLI_RUN_OUTPUTS_H

#include "cli/run/file_pairs.h"
#include "cli/run/input.h"
#include "image/note.h"

typedef struct outputs {
    const image_encoder *encoder;
    const options *options;
    note note; /* what all of them share */
} outputs;

void outputs_init(outputs *outputs, const options *options, const image_encoder *encoder);

/*
 * Removes what killed runs left in the folders that the pairs are written to, but for `swept`,
 * which becomes the last of them. Then it renames the outputs whose inputs have gained a namesake.
 */
void outputs_tidy(const file_pairs *pairs, ep_path *swept);

typedef enum earlier_output {
    TO_BE_REPLACED, /* if there is one, and it may be */
    TO_BE_COMPARED, /* its note cannot show an edit, so writing will decode it and the new one */
    UP_TO_DATE,
} earlier_output;

/* What --resume, if it is given, makes of the file at an output's path. */
earlier_output outputs_look_back(const outputs *outputs, const file_pair *pair, input *input);

/* The encoder may use `threads`, with the caller's among them. */
ep_status outputs_write(const outputs *outputs, const file_pair *pair, const origin *origin,
                        const raster *raster, int threads, bool *replaces_other_input,
                        ep_error *error);

#endif
