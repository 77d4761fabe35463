#include "cli/run/outputs.h"

#include "base/text.h"
#include "cli/files/destination.h"
#include "cli/files/place.h"
#include "cli/messages.h"
#include "cli/report.h"
#include "cli/run/option_words.h"
#include "cli/signals.h"
#include "image/own_image.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

enum {
    WRITE_BUFFER_BYTES = 1 << 16
};

void outputs_init(outputs *outputs, const options *options, const image_encoder *encoder)
{
    *outputs = (struct outputs){.encoder = encoder, .options = options};
    option_words(options, encoder, outputs->note.options, sizeof outputs->note.options);
}

static bool is_made_from(const char *output, const char *input)
{
    FILE *made = ep_open_regular_stream(output, &(struct stat){0});
    FILE *source = made ? ep_open_regular_stream(input, &(struct stat){0}) : NULL;
    const note found = source ? note_read(made) : (note){0};
    uint64_t checksum;
    const bool result = found.version == NOTE_VERSION &&
                        note_checksum(source, &checksum, NULL) == EP_OK &&
                        checksum == found.input && note_verify(made) == FILE_INTACT;
    if (source)
        fclose(source);
    if (made)
        fclose(made);
    return result;
}

void outputs_tidy(const file_pairs *pairs, ep_path *swept)
{
    for (size_t i = 0; i < pairs->count; i++) {
        const ep_path folder = ep_path_parent(pairs->at[i].output);
        if (strcmp(folder.text, swept->text) != 0)
            ep_atomic_sweep(folder.text);
        *swept = folder;
    }
    for (size_t i = 0; i < pairs->renaming_count; i++) {
        const renaming *it = &pairs->renamings[i];
        if (!it->is_refused && is_made_from(it->from, it->input) &&
            place_check_spelling(it->from, true, NULL) == EP_OK &&
            ep_rename_unless_taken(it->from, it->to))
            say(NORMAL, "%s is now %s, since its input has a namesake", it->from, it->to);
    }
}

static note note_for(const outputs *outputs, const origin *origin)
{
    note note = outputs->note;
    note.input = origin->checksum;
    if (origin->page > 1 || outputs->options->page)
        ep_append(note.options, sizeof note.options, " page=%d", origin->page);
    if (origin->is_damaged)
        ep_append(note.options, sizeof note.options, " lenient");
    return note;
}

/* --lenient changes nothing for a whole input, so it is in the note only where it was needed. */
static bool has_these_options(const outputs *outputs, int page, const note *found)
{
    for (int is_damaged = 0; is_damaged <= outputs->options->lenient; is_damaged++)
        if (!strcmp(found->options,
                    note_for(outputs, &(origin){.page = page, .is_damaged = is_damaged}).options))
            return true;
    return false;
}

earlier_output outputs_look_back(const outputs *outputs, const file_pair *pair, input *input)
{
    FILE *file =
        outputs->options->resume ? ep_open_regular_stream(pair->output, &(struct stat){0}) : NULL;
    if (!file)
        return TO_BE_REPLACED;
    const note found = note_read(file);
    const bool is_up_to_date = found.version == NOTE_VERSION &&
                               has_these_options(outputs, pair->page, &found) &&
                               input_sum(input, NULL) == EP_OK && input->checksum == found.input &&
                               note_verify(file) == FILE_INTACT;
    fclose(file);
    return is_up_to_date ? UP_TO_DATE : found.version == 1 ? TO_BE_COMPARED : TO_BE_REPLACED;
}

static ep_status compare_with_old(const destination *to, ep_error *error)
{
    FILE *old = fopen(to->path.text, "re"), *fresh = fopen(to->temporary.temporary.text, "re");
    bool differs = false;
    const ep_status status = old && fresh ? own_image_differs(old, fresh, &differs, error)
                                          : ep_fail_io(error, "compare", to->path.text);
    if (old)
        fclose(old);
    if (fresh)
        fclose(fresh);
    return differs ? ep_fail(error, EP_ERROR_IO,
                             "%s is from an earlier release and has other pixels, so it may have "
                             "been edited; --overwrite replaces it",
                             to->path.text)
                   : status;
}

static ep_status commit(const outputs *outputs, destination *to, ep_error *error)
{
    EP_TRY(destination_finish(to, error));
    if (outputs->options->resume && !to->rules.overwrites && to->occupant.note.version == 1)
        EP_TRY(compare_with_old(to, error));
    return destination_commit(to, error);
}

ep_status outputs_write(const outputs *outputs, const file_pair *pair, const origin *origin,
                        const raster *raster, int threads, bool *replaces_other_input,
                        ep_error *error)
{
    const options *options = outputs->options;
    const char *path = pair->output;
    const note note = note_for(outputs, origin);
    image_settings settings = options->settings;
    settings.metadata = origin->metadata;
    settings.threads = threads;
    char buffer[WRITE_BUFFER_BYTES];
    destination to = {.kind = FOR_IMAGE,
                      .rules = options->writing,
                      .audience = origin->audience,
                      .note = &note,
                      .was_free = pair->was_free};
    EP_TRY(destination_make_folders(ep_path_parent(path).text, ep_path_parent(origin->path).text,
                                    options, error));
    ep_status status = destination_open(&to, path, error);
    if (status == EP_OK) {
        setvbuf(to.stream, buffer, _IOFBF, sizeof buffer);
        status = note_write_image(to.stream, to.is_renamed, outputs->encoder, raster, settings,
                                  &note, error);
    }
    if (status == EP_OK)
        status = commit(outputs, &to, error);
    if (status != EP_OK && is_piped(path) && errno == EPIPE) {
        signals_raise(SIGPIPE);
        status = ep_fail(error, EP_CANCELLED, "the output was closed");
    }
    *replaces_other_input = status == EP_OK && to.occupant.is_of_other_input;
    destination_close(&to);
    return status;
}
