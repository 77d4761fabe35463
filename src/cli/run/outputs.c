#include "cli/run/outputs.h"

#include "cli/files/destination.h"
#include "cli/run/piped_image.h"
#include "cli/run/resume.h"
#include "cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

enum {
    WRITE_BUFFER_BYTES = 1 << 16
};

void outputs_init(outputs *outputs, const options *options, const image_encoder *encoder,
                  size_t count)
{
    *outputs = (struct outputs){
        .encoder = encoder, .settings = options->settings, .rules = options->writing};
    note_compose(options, encoder, outputs->note);
    outputs->settings.note = outputs->note;
    pthread_mutex_init(&outputs->mutex, NULL);
    place_set_init(&outputs->written, BY_ENTRY, count);
}

void outputs_destroy(outputs *outputs)
{
    place_set_free(&outputs->written);
    pthread_mutex_destroy(&outputs->mutex);
}

void outputs_sweep(const file_pairs *pairs)
{
    ep_path swept = {""};
    for (size_t i = 0; i < pairs->outputs.count; i++) {
        const ep_path folder = ep_path_parent(pairs->outputs.at[i]);
        if (strcmp(folder.text, swept.text) != 0)
            ep_atomic_sweep(folder.text);
        swept = folder;
    }
}

/* Names were compared before the run began, so only the inode can reveal a new collision. */
static place_keys keys_of(const outputs *outputs, const char *path)
{
    return (place_keys){.inode = place_set_inode_key(&outputs->written, path)};
}

bool outputs_keep(outputs *outputs, const char *path, const struct stat *input)
{
    if (!is_up_to_date(path, input, outputs->encoder, outputs->note))
        return false;
    pthread_mutex_lock(&outputs->mutex);
    const bool collides = place_set_find(&outputs->written, path, keys_of(outputs, path)) != NULL;
    pthread_mutex_unlock(&outputs->mutex);
    return !collides;
}

static ep_status name_unless_taken(outputs *outputs, destination *to, const char *path,
                                   ep_error *error)
{
    const char *earlier = place_set_find(&outputs->written, path, keys_of(outputs, path));
    if (earlier)
        return ep_fail(error, EP_ERROR_IO, "its output name %s collides with %s", path, earlier);
    EP_TRY(destination_name(to, error));
    return place_set_add(&outputs->written, path, keys_of(outputs, path), error);
}

static ep_status commit(outputs *outputs, destination *to, const char *path, ep_error *error)
{
    EP_TRY(destination_finish(to, error));
    pthread_mutex_lock(&outputs->mutex);
    const ep_status status = name_unless_taken(outputs, to, path, error);
    pthread_mutex_unlock(&outputs->mutex);
    return status == EP_OK ? destination_sync_name(to, error) : status;
}

static ep_status write_piped(const outputs *outputs, const plane *plane, ep_error *error)
{
    destination to;
    ep_status status = destination_open_standard(&to, outputs->rules, error);
    if (status == EP_OK)
        status = outputs->encoder->write(to.stream, plane, &outputs->settings, error);
    if (status == EP_OK)
        status = destination_commit(&to, error);
    if (status != EP_OK && errno == EPIPE) {
        signals_raise(SIGPIPE);
        status = ep_fail(error, EP_CANCELLED, "the output was closed");
    }
    destination_close(&to);
    return status;
}

ep_status outputs_write(outputs *outputs, const char *path, const plane *plane, ep_error *error)
{
    if (is_piped(path))
        return write_piped(outputs, plane, error);
    char buffer[WRITE_BUFFER_BYTES];
    destination to;
    EP_TRY(destination_make_folders(ep_path_parent(path).text, outputs->rules, error));
    ep_status status = destination_open(&to, path, FOR_IMAGE, outputs->rules, error);
    if (status == EP_OK) {
        setvbuf(to.stream, buffer, _IOFBF, sizeof buffer);
        status = outputs->encoder->write(to.stream, plane, &outputs->settings, error);
    }
    if (status == EP_OK)
        status = commit(outputs, &to, path, error);
    destination_close(&to);
    return status;
}
