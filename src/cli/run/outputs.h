/* Writes a run's outputs, from any thread, so that none is partial and none replaces another. */
#ifndef EP_CLI_RUN_OUTPUTS_H
#define EP_CLI_RUN_OUTPUTS_H

#include "cli/files/note.h"
#include "cli/files/place_set.h"
#include "cli/run/file_pairs.h"

#include <pthread.h>

typedef struct outputs {
    const image_encoder *encoder;
    image_settings settings;
    write_rules rules;
    char note[NOTE_SIZE];
    pthread_mutex_t mutex; /* guards `written` */
    /* Some collisions show only once a file is there, as when FAT drops a name's final dot. */
    place_set written;
} outputs;

void outputs_init(outputs *outputs, const options *options, const image_encoder *encoder,
                  size_t count);
void outputs_destroy(outputs *outputs);

/* Removes what killed runs left in the folders that the run writes to. */
void outputs_sweep(const file_pairs *pairs);

/* For --resume: whether the file is up to date, and is not another input's output. */
bool outputs_keep(outputs *outputs, const char *path, const struct stat *input);

/* `path` must last until outputs_destroy(). */
ep_status outputs_write(outputs *outputs, const char *path, const plane *plane, ep_error *error);

#endif
