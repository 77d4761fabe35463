/* Writes a run's outputs, from any thread, so that none is partial and none replaces another. */
#ifndef EP_CLI_RUN_OUTPUTS_H
#define EP_CLI_RUN_OUTPUTS_H

#include "cli/files/place_set.h"
#include "cli/run/file_pairs.h"
#include "cli/run/input.h"
#include "image/note.h"

#include <pthread.h>

typedef struct outputs {
    const image_encoder *encoder;
    const options *options;
    note note;             /* what all of them share */
    pthread_mutex_t mutex; /* guards `written` */
    /* Some collisions show only once a file is there, as when FAT drops a name's final dot. */
    place_set written;
} outputs;

void outputs_init(outputs *outputs, const options *options, const image_encoder *encoder);
void outputs_destroy(outputs *outputs);

/* Removes what killed runs left in the folders that the run writes to. */
void outputs_sweep(const file_pairs *pairs);

typedef enum earlier_output {
    TO_BE_REPLACED, /* if there is one, and it may be */
    TO_BE_COMPARED, /* its note cannot show an edit, so writing will decode it and the new one */
    UP_TO_DATE,
} earlier_output;

/* What --resume, if it is given, makes of the file at an output's path. */
earlier_output outputs_look_back(const outputs *outputs, const file_pair *pair, input *input);

/* `path` must last until outputs_destroy(). */
ep_status outputs_write(outputs *outputs, const char *path, const origin *origin,
                        const raster *raster, ep_error *error);

#endif
