#include "cli/run/guards.h"

#include "cli/files/place.h"
#include "cli/files/place_set.h"
#include "cli/report.h"
#include "cli/run/folder.h"
#include "cli/run/input.h"
#include "cli/standard_streams.h"
#include "image/note.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct guards {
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
    const char *earlier = place_set_find(&guards->outputs, output);
    return earlier
               ? ep_fail(error, EP_ERROR_IO, "its output name %s collides with %s", output, earlier)
               : place_set_add(&guards->outputs, output, error);
}

static ep_status admit_all(guards *guards, file_pairs *pairs, ep_error *error)
{
    ep_status status = EP_OK;
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        const file_pair pair = pairs->at[i];
        if (status != EP_OK || (status = admit(guards, &pair, error)) != EP_ERROR_IO) {
            pairs->at[kept++] = pair;
            continue;
        }
        report_failure(pair.input, error->message);
        free(pair.input);
        free(pair.output);
        status = EP_OK;
    }
    pairs->count = kept;
    return status;
}

static ep_status check(guards *guards, file_pairs *pairs, const options *options, ep_error *error)
{
    for (size_t i = 0; i < pairs->count; i++)
        EP_TRY(protect(guards, pairs->at[i].input, error));
    for (size_t i = 0; i < options->operand_count; i++)
        if (is_folder(options->operands[i]))
            EP_TRY(protect(guards, place_resolve(options->operands[i]).text, error));
    EP_TRY(admit_all(guards, pairs, error));
    if (!options->report)
        return EP_OK;
    const ep_path report = place_resolve(file_behind(options->report, STDOUT_FILENO).text);
    return place_set_find(&guards->inputs, report.text) ||
                   place_set_find(&guards->outputs, report.text)
               ? ep_fail(error, EP_ERROR_ARGUMENT, "the report would replace an input or output")
               : EP_OK;
}

ep_status guard_pairs(file_pairs *pairs, const options *options, ep_error *error)
{
    guards guards = {.inputs.joins_links = true};
    const ep_status status = check(&guards, pairs, options, error);
    place_set_free(&guards.inputs);
    place_set_free(&guards.outputs);
    return status;
}
