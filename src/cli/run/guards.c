#include "cli/run/guards.h"

#include "cli/files/place.h"
#include "cli/files/place_set.h"
#include "cli/run/folder.h"
#include "cli/run/input.h"
#include "cli/standard_streams.h"
#include "image/note.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct guards {
    const options *options;
    bool is_live;
    place_set inputs; /* the files, and the folders among the operands */
    place_set outputs;
} guards;

/* If an input is a link, its target is protected too. */
static ep_status protect(guards *guards, const char *input, ep_error *error)
{
    struct stat status;
    if (lstat(input, &status) != 0)
        return EP_OK;
    EP_TRY(place_set_add(&guards->inputs, input, error));
    return S_ISLNK(status.st_mode) && access(input, F_OK) == 0
               ? place_set_add(&guards->inputs, place_resolve(input).text, error)
               : EP_OK;
}

static bool is_original(FILE *file)
{
    return image_has_signature(file) && !note_read(file).version;
}

static bool lies_in_input(guards *guards, const char *output)
{
    ep_path above = place_resolve(ep_path_parent(output).text);
    for (; !place_set_find(&guards->inputs, above.text); above = ep_path_parent(above.text))
        if (strlen(above.text) == 1)
            return false;
    return true;
}

static bool lies_in(const char *folder, const char *path)
{
    for (ep_path above = place_resolve(path); !same_place(above.text, folder);
         above = ep_path_parent(above.text))
        if (strlen(above.text) == 1)
            return false;
    return true;
}

/* Whether a link within OUTPUT leads this output to where those of another folder go. */
static bool is_diverted(const char *root, const char *output)
{
    const ep_path folder = ep_path_parent(output);
    for (ep_path at = folder; strlen(at.text) > strlen(root); at = ep_path_parent(at.text))
        if (ep_read_link(at.text, &(ep_path){""}))
            return lies_in(root, folder.text);
    return false;
}

/* With no memory of other names, these rules keep inputs and outputs apart by where they lie. */
static ep_status check_for_any_list(const options *options, const file_pair *pair, ep_error *error)
{
    const char *in = options->operands[0], *out = options->output;
    const ep_path folder = ep_path_parent(pair->output);
    if (lies_in(in, folder.text) && !(lies_in(in, out) && lies_in(out, folder.text)))
        return ep_fail(error, EP_ERROR_IO,
                       "its output %s would lie among the inputs; choose another OUTPUT",
                       pair->output);
    if (ep_read_link(pair->input, &(ep_path){""}) && lies_in(out, pair->input) &&
        !(lies_in(out, in) && lies_in(in, pair->input)))
        return ep_fail(error, EP_ERROR_IO, "it is a link into OUTPUT, where it could be replaced");
    return is_diverted(out, pair->output)
               ? ep_fail(error, EP_ERROR_IO,
                         "through a link, its output name %s collides with another folder's",
                         pair->output)
               : EP_OK;
}

/* Gives EP_ERROR_IO if an earlier pair has the output. */
static ep_status admit(guards *guards, const file_pair *pair, ep_error *error)
{
    const char *output = pair->output;
    if (place_set_find(&guards->inputs, output))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "the output %s would replace an input; choose another OUTPUT", output);
    if (!pair->was_free && content_is(output, is_original) && lies_in_input(guards, output))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "the output %s would replace an image in INPUT that edgepipe did not make; "
                       "choose another OUTPUT",
                       output);
    if (guards->is_live)
        EP_TRY(check_for_any_list(guards->options, pair, error));
    const char *earlier = place_set_find(&guards->outputs, output);
    return earlier
               ? ep_fail(error, EP_ERROR_IO, "its output name %s collides with %s", output, earlier)
               : place_set_add(&guards->outputs, output, error);
}

static ep_status admit_all(guards *guards, file_pairs *pairs, ep_error *error)
{
    for (size_t i = 0; i < pairs->count; i++) {
        const ep_status status = admit(guards, &pairs->at[i], error);
        if (status != EP_ERROR_IO && !(status == EP_ERROR_ARGUMENT && guards->is_live))
            EP_TRY(status);
        else if (!(pairs->at[i].refusal = strdup(error->message)))
            return ep_out_of_memory(error);
    }
    return EP_OK;
}

/* A picture that lies among the inputs keeps its name, whoever made it. */
static bool must_stay(guards *guards, const renaming *renaming)
{
    const char *from = renaming->from, *root = guards->options->output;
    return place_set_find(&guards->inputs, from) ||
           same_place(ep_path_parent(from).text, ep_path_parent(renaming->input).text) ||
           (lies_in_input(guards, from) &&
            !(lies_in_input(guards, root) && lies_in(root, ep_path_parent(from).text)));
}

static bool is_in_the_way(guards *guards, const char *log)
{
    const ep_path path = place_resolve(file_behind(log, STDOUT_FILENO).text);
    return place_set_find(&guards->inputs, path.text) ||
           place_set_find(&guards->outputs, path.text);
}

static ep_status check(guards *guards, file_pairs *pairs, ep_error *error)
{
    const options *options = guards->options;
    for (size_t i = 0; i < pairs->count; i++)
        EP_TRY(protect(guards, pairs->at[i].input, error));
    for (size_t i = 0; i < options->operand_count; i++)
        if (is_folder(options->operands[i]))
            EP_TRY(protect(guards, place_resolve(options->operands[i]).text, error));
    if (options->output)
        EP_TRY(admit_all(guards, pairs, error));
    else if (is_in_the_way(guards, "-"))
        return ep_fail(error, EP_ERROR_ARGUMENT, "the scores would go into an input");
    for (size_t i = 0; i < pairs->renaming_count; i++)
        pairs->renamings[i].is_refused = must_stay(guards, &pairs->renamings[i]);
    if (options->report && is_in_the_way(guards, options->report))
        return ep_fail(error, EP_ERROR_ARGUMENT, "the report would replace an input or output");
    if (options->events && is_in_the_way(guards, options->events))
        return ep_fail(error, EP_ERROR_ARGUMENT, "the events would go into an input or output");
    return EP_OK;
}

ep_status guard_pairs(file_pairs *pairs, const options *options, bool is_live, ep_error *error)
{
    guards guards = {.options = options, .is_live = is_live, .inputs.joins_links = true};
    const ep_status status = check(&guards, pairs, error);
    place_set_free(&guards.inputs);
    place_set_free(&guards.outputs);
    return status;
}
