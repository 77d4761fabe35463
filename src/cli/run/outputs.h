/* Writing a run's outputs so that none is partial, and none replaces an input or another. */
#ifndef EP_CLI_RUN_OUTPUTS_H
#define EP_CLI_RUN_OUTPUTS_H

#include "cli/run/batch.h"

#include <pthread.h>
#include <sys/stat.h>

enum {
    NOTE_SIZE = 256
};

typedef struct outputs {
    const image_encoder *encoder;
    image_settings settings;
    char note[NOTE_SIZE];
    pthread_mutex_t mutex;
    /* Files are known by inode, which sees through links and file systems that ignore case. */
    void *claimed;
} outputs;

void outputs_init(outputs *outputs, const options *options, const image_encoder *encoder);
void outputs_destroy(outputs *outputs);

/* Gives EP_ERROR_ARGUMENT if any of the batch's outputs would replace one of its inputs. */
ep_status outputs_protect_inputs(outputs *outputs, const batch *batch, ep_error *error);

/* The same if one would replace an image under `input` that is not read, and is no output. */
ep_status outputs_protect_originals(const outputs *outputs, const batch *batch, const char *input,
                                    ep_error *error);

/* The same if the report would replace a protected input, or an output. */
ep_status outputs_check_report(const outputs *outputs, const batch *batch, const char *report,
                               ep_error *error);

/* Removes what killed runs left in the folders that the batch writes to. */
void outputs_sweep(const batch *batch);

/* For --resume: whether the file is whole, no older than its input and made with these options. */
bool outputs_keep(outputs *outputs, const char *path, const struct stat *input);

ep_status outputs_write(outputs *outputs, const char *path, const plane *plane, ep_error *error);

#endif
