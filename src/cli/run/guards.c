#include "cli/run/guards.h"

#include "cli/files/place.h"
#include "cli/files/place_set.h"
#include "cli/report.h"
#include "cli/run/folder.h"
#include "image/note.h"

#include <stdlib.h>
#include <string.h>

static ep_status add_path(place_set *set, const char *path, ep_error *error)
{
    const place_keys keys = place_set_keys(set, path);
    const bool exists = keys.inode != 0;
    return exists ? place_set_add(set, path, keys, error) : EP_OK;
}

/* If an input is a link, its target is protected too. `targets` owns the target's path. */
static ep_status add_input(place_set *inputs, names *targets, const char *path, ep_error *error)
{
    ep_path target;
    EP_TRY(add_path(inputs, path, error));
    if (!ep_read_link(path, &target))
        return EP_OK;
    EP_TRY(names_add(targets, place_resolve(path).text, error));
    return add_path(inputs, targets->at[targets->count - 1], error);
}

static bool has_path(place_set *set, const char *written)
{
    return place_set_find(set, written, place_set_keys(set, written)) != NULL;
}

static ep_status refuse_report(ep_error *error)
{
    return ep_fail(error, EP_ERROR_ARGUMENT, "the report would replace an input or output");
}

static ep_status check_inputs(place_set *inputs, const file_pairs *pairs, const char *report,
                              ep_error *error)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (has_path(inputs, pairs->at[i].output))
            return ep_fail(error, EP_ERROR_ARGUMENT,
                           "the output %s would replace an input; choose another OUTPUT",
                           pairs->at[i].output);
    return report && has_path(inputs, place_resolve(report).text) ? refuse_report(error) : EP_OK;
}

ep_status guard_inputs(const file_pairs *pairs, const char *report, ep_error *error)
{
    place_set inputs = {.rule = BY_FILE};
    names targets = {0};
    ep_status status = EP_OK;
    for (size_t i = 0; status == EP_OK && i < pairs->count; i++)
        status = add_input(&inputs, &targets, pairs->at[i].input, error);
    if (status == EP_OK)
        status = check_inputs(&inputs, pairs, report, error);
    place_set_free(&inputs);
    names_free(&targets);
    return status;
}

ep_status guard_outputs(const file_pairs *pairs, const char *report, ep_error *error)
{
    /* Only a report that is named like an image can collide with an output. */
    if (!report ||
        !(image_has_extension(report) || image_has_extension(place_resolve(report).text)))
        return EP_OK;
    for (size_t i = 0; i < pairs->count; i++)
        if (same_place(report, pairs->at[i].output))
            return refuse_report(error);
    return EP_OK;
}

static bool is_original(FILE *file)
{
    return image_has_signature(file) && !note_read(file).version;
}

ep_status guard_originals(const file_pairs *pairs, const char *input, ep_error *error)
{
    ep_path checked = {""};
    bool is_in_input = false;
    for (size_t i = 0; i < pairs->count; i++) {
        const char *path = pairs->at[i].output;
        const ep_path folder = ep_path_parent(path);
        if (strcmp(folder.text, checked.text) != 0) {
            is_in_input = place_is_within(folder.text, input);
            checked = folder;
        }
        if (is_in_input && content_is(path, is_original))
            return ep_fail(error, EP_ERROR_ARGUMENT,
                           "the output %s would replace an image in INPUT that edgepipe did not "
                           "make; choose another OUTPUT",
                           path);
    }
    return EP_OK;
}

static void drop(file_pair pair, const char *earlier)
{
    ep_error collision;
    ep_describe(&collision, EP_ERROR_IO, "its output name %s collides with %s", pair.output,
                earlier);
    report_failure(pair.input, collision.message);
    free(pair.input);
    free(pair.output);
}

ep_status drop_collisions(file_pairs *pairs, ep_error *error)
{
    place_set claimed = {.rule = BY_ENTRY};
    ep_status status = EP_OK;
    size_t kept = 0;
    for (size_t i = 0; i < pairs->count; i++) {
        const file_pair pair = pairs->at[i];
        const place_keys keys = place_set_keys(&claimed, pair.output);
        const char *earlier = place_set_find(&claimed, pair.output, keys);
        if (earlier) {
            drop(pair, earlier);
            continue;
        }
        pairs->at[kept++] = pair;
        if (status == EP_OK)
            status = place_set_add(&claimed, pair.output, keys, error);
    }
    pairs->count = kept;
    place_set_free(&claimed);
    return status;
}
