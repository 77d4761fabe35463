#include "cli/run/outputs.h"

#include "base/atomic_file.h"
#include "cli/run/folder.h"
#include "filter/plan.h"

#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define NOTE_MARK "edgepipe-options"

enum {
    NOTE_FORMAT = 1,
    WRITE_BUFFER_BYTES = 1 << 16,
};

/* Everything that bears on an output's bytes, and nothing else. It ends in a full stop. */
static void write_note(const options *options, const image_encoder *encoder, char note[NOTE_SIZE])
{
    const ep_params *params = &options->params;
    snprintf(note, NOTE_SIZE, NOTE_MARK " %d: blur=%d sigma=%.15g edges=%s gain=%.15g", NOTE_FORMAT,
             ep_blur_size(params), params->sigma, EDGES_NAMES[params->edges],
             rint(256 * params->gain) / 256);
    if (params->threshold != EP_NO_THRESHOLD)
        ep_append(note, NOTE_SIZE, " threshold=%d", params->threshold);
    ep_append(note, NOTE_SIZE, " border=%s", BORDER_NAMES[params->border]);
    if (options->background == NO_BACKGROUND)
        ep_append(note, NOTE_SIZE, " background=none");
    else
        ep_append(note, NOTE_SIZE, " background=%d", options->background);
    ep_append(note, NOTE_SIZE, " format=%s", encoder->name);
    if (encoder == &JPEG_ENCODER)
        ep_append(note, NOTE_SIZE, " quality=%d", options->settings.quality);
    ep_append(note, NOTE_SIZE,
              encoder == &PNG_ENCODER && options->settings.is_small ? " small." : ".");
}

void outputs_init(outputs *outputs, const options *options, const image_encoder *encoder)
{
    *outputs = (struct outputs){.encoder = encoder, .settings = options->settings};
    write_note(options, encoder, outputs->note);
    outputs->settings.note = outputs->note;
    pthread_mutex_init(&outputs->mutex, NULL);
}

void outputs_destroy(outputs *outputs)
{
    tdestroy(outputs->claimed, free);
    pthread_mutex_destroy(&outputs->mutex);
}

typedef struct file_id {
    uint64_t device, inode;
} file_id;

static int compare_ids(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(file_id));
}

static bool is_claimed(const outputs *outputs, const struct stat *file)
{
    return tfind(&(file_id){file->st_dev, file->st_ino}, &outputs->claimed, compare_ids) != NULL;
}

static ep_status claim(outputs *outputs, const struct stat *file, ep_error *error)
{
    if (is_claimed(outputs, file))
        return EP_OK;
    file_id *id = malloc(sizeof *id);
    if (id) {
        *id = (file_id){file->st_dev, file->st_ino};
        if (tsearch(id, &outputs->claimed, compare_ids))
            return EP_OK;
    }
    free(id);
    return ep_out_of_memory(error);
}

ep_status outputs_protect_inputs(outputs *outputs, const batch *batch, ep_error *error)
{
    struct stat status;
    for (size_t i = 0; i < batch->inputs.count; i++) {
        if (lstat(batch->inputs.at[i], &status) != 0)
            continue;
        EP_TRY(claim(outputs, &status, error));
        if (S_ISLNK(status.st_mode) && stat(batch->inputs.at[i], &status) == 0)
            EP_TRY(claim(outputs, &status, error));
    }
    for (size_t i = 0; i < batch->outputs.count; i++)
        if (lstat(batch->outputs.at[i], &status) == 0 && is_claimed(outputs, &status))
            return ep_fail(error, EP_ERROR_ARGUMENT,
                           "the output %s would replace an input; choose another OUTPUT",
                           batch->outputs.at[i]);
    return EP_OK;
}

void outputs_sweep(const batch *batch)
{
    ep_path swept = {""};
    for (size_t i = 0; i < batch->outputs.count; i++) {
        const ep_path folder = ep_path_parent(batch->outputs.at[i]);
        if (strcmp(folder.text, swept.text) != 0)
            ep_atomic_sweep(folder.text);
        swept = folder;
    }
}

static bool is_older(const struct timespec *a, const struct timespec *b)
{
    return a->tv_sec != b->tv_sec ? a->tv_sec < b->tv_sec : a->tv_nsec < b->tv_nsec;
}

static bool has_note(FILE *file, const char *note)
{
    char head[2 * NOTE_SIZE];
    const size_t size = fread(head, 1, sizeof head, file);
    return memmem(head, size, note, strlen(note)) != NULL;
}

static bool lies_under(const char *path, const char *folder)
{
    ep_path real;
    const size_t length = strlen(folder);
    return realpath(ep_path_parent(path).text, real.text) &&
           strncmp(real.text, folder, length) == 0 &&
           (real.text[length] == '/' || real.text[length] == '\0');
}

static bool is_original(const outputs *outputs, const char *path)
{
    struct stat status;
    FILE *file = open_regular_stream(path, &status);
    if (!file)
        return false;
    const bool is_foreign = image_has_signature(file) && !has_note(file, NOTE_MARK) &&
                            (status.st_size > NOTE_SIZE || outputs->encoder->is_whole(file));
    fclose(file);
    return is_foreign;
}

ep_status outputs_protect_originals(const outputs *outputs, const batch *batch, const char *input,
                                    ep_error *error)
{
    ep_path root;
    if (!realpath(input, root.text))
        return ep_fail_io(error, "open", input);
    for (size_t i = 0; i < batch->outputs.count; i++) {
        const char *path = batch->outputs.at[i];
        if (lies_under(path, root.text) && is_original(outputs, path))
            return ep_fail(error, EP_ERROR_ARGUMENT,
                           "the output %s would replace an image in INPUT that edgepipe did not "
                           "make; choose another OUTPUT",
                           path);
    }
    return EP_OK;
}

ep_status outputs_check_report(const outputs *outputs, const batch *batch, const char *report,
                               ep_error *error)
{
    struct stat status;
    bool collides = stat(report, &status) == 0 && is_claimed(outputs, &status);
    for (size_t i = 0; i < batch->outputs.count && image_has_extension(report); i++)
        collides |= ep_same_place(report, batch->outputs.at[i]);
    return collides
               ? ep_fail(error, EP_ERROR_ARGUMENT, "the report would replace an input or output")
               : EP_OK;
}

bool outputs_keep(outputs *outputs, const char *path, const struct stat *input)
{
    struct stat status;
    FILE *file = open_regular_stream(path, &status);
    if (!file)
        return false;
    bool keeps = !is_older(&status.st_mtim, &input->st_mtim) && has_note(file, outputs->note) &&
                 outputs->encoder->is_whole(file);
    fclose(file);
    /* Equal outputs may have been hard-linked since; one name for two inputs is a collision. */
    if (keeps && status.st_nlink == 1) {
        pthread_mutex_lock(&outputs->mutex);
        keeps = !is_claimed(outputs, &status) && claim(outputs, &status, NULL) == EP_OK;
        pthread_mutex_unlock(&outputs->mutex);
    }
    return keeps;
}

static ep_status put_in_place(outputs *outputs, ep_atomic_file *file, ep_error *error)
{
    struct stat status;
    if (lstat(file->path, &status) == 0) {
        if (is_claimed(outputs, &status))
            return ep_fail(error, EP_ERROR_IO,
                           "its output name %s collides with another file of this run", file->path);
        if (!S_ISREG(status.st_mode) && !S_ISLNK(status.st_mode))
            return ep_fail(error, EP_ERROR_IO, "%s is there, and is not a regular file",
                           file->path);
    }
    EP_TRY(ep_atomic_commit(file, error));
    /* Only after the commit: a discarded file's inode is soon another's. */
    return fstat(file->lock, &status) == 0 ? claim(outputs, &status, error) : EP_OK;
}

ep_status outputs_write(outputs *outputs, const char *path, const plane *plane, ep_error *error)
{
    char buffer[WRITE_BUFFER_BYTES];
    ep_atomic_file file;
    EP_TRY(ep_make_folders(ep_path_parent(path).text, 0777, error));
    ep_status status = ep_atomic_open(&file, path, 0666, error);
    if (status == EP_OK) {
        setvbuf(file.stream, buffer, _IOFBF, sizeof buffer);
        status = outputs->encoder->write(file.stream, plane, &outputs->settings, error);
    }
    if (status == EP_OK && (ferror(file.stream) || fflush(file.stream) != 0))
        status = ep_fail_io(error, "write", path);
    if (status == EP_OK) {
        pthread_mutex_lock(&outputs->mutex);
        status = put_in_place(outputs, &file, error);
        pthread_mutex_unlock(&outputs->mutex);
    }
    ep_atomic_close(&file);
    return status;
}
