#include "cli/run/file_pairs.h"

#include "base/array.h"
#include "cli/files/place.h"
#include "cli/messages.h"
#include "cli/run/event_log.h"
#include "cli/run/folder.h"
#include "cli/run/input.h"
#include "cli/signals.h"

#include <argz.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct walk {
    file_pairs *pairs;
    const options *options;
    const char *input, *output; /* `input` is empty for files that are operands */
    names subfolders;           /* relative, in the order of their visits; unused with a list */
    /* With names, the folder of the latest one, and why its files fail or are skipped: */
    kin kin; /* of all of them, which is as much of a folder as they need */
    ep_path parent;
    folder siblings;
    ep_error fault;
    const char *skip;
} walk;

static bool is_free(const char *path)
{
    return lstat(path, &(struct stat){0}) != 0;
}

static ep_path output_of_page(const char *output, int page)
{
    const int stem = (int)(ep_path_name(output) - output) + (int)stem_length(ep_path_name(output));
    return page > 1 ? ep_path_of("%.*s.p%d%s", stem, output, page, output + stem)
                    : ep_path_of("%s", output);
}

static ep_status add_pair(file_pairs *pairs, const char *input, const char *output, int page,
                          ep_error *error)
{
    file_pair *at = ep_array_grow(pairs->at, pairs->count, sizeof *at);
    if (!at)
        return ep_out_of_memory(error);
    pairs->at = at;
    const file_pair pair = pairs->at[pairs->count++] = (file_pair){.input = strdup(input),
                                                                   .output = strdup(output),
                                                                   .page = page,
                                                                   .was_free = is_free(output)};
    return pair.input && pair.output ? EP_OK : ep_out_of_memory(error);
}

ep_status file_pairs_add(file_pairs *pairs, const options *options, const char *input,
                         const char *output, ep_error *error)
{
    const int pages = options->page || is_piped(output) ? 1 : input_count_pages(input);
    for (int page = 1; page <= pages; page++)
        EP_TRY(add_pair(pairs, input, output_of_page(output, page).text,
                        pages > 1 ? page : options->page, error));
    return EP_OK;
}

static ep_status add_renaming(file_pairs *pairs, const char *input, const char *from,
                              const char *to, ep_error *error)
{
    renaming *at = ep_array_grow(pairs->renamings, pairs->renaming_count, sizeof *at);
    if (!at)
        return ep_out_of_memory(error);
    pairs->renamings = at;
    const renaming added = at[pairs->renaming_count++] =
        (renaming){.input = strdup(input), .from = strdup(from), .to = strdup(to)};
    return added.input && added.from && added.to ? EP_OK : ep_out_of_memory(error);
}

const image_encoder *folder_encoder(const options *options)
{
    return options->encoder ? options->encoder : &PNG_ENCODER;
}

static const char *without_dot(const char *path)
{
    return strncmp(path, "./", 2) == 0 ? path + 2 : path;
}

bool is_excluded(const options *options, const char *path)
{
    const globs *globs = &options->excluded;
    for (const char *given = NULL; (given = argz_next(globs->argz, globs->size, given));) {
        /* A shell completes a folder's name with a slash. */
        const int length = (int)strlen(given);
        const ep_path glob = ep_path_of("%.*s", length - (given[length - 1] == '/'), given);
        const char *subject = strchr(glob.text, '/') ? without_dot(path) : ep_path_name(path);
        if (fnmatch(without_dot(glob.text), subject, 0) == 0)
            return true;
    }
    return false;
}

/* A glob may give the path within INPUT, or the one that a shell completes, with INPUT in it. */
static bool walk_excludes(const walk *walk, const char *relative)
{
    return is_excluded(walk->options, relative) ||
           is_excluded(walk->options, ep_path_join(walk->input, relative).text);
}

/* `relative` names the folder within INPUT. */
static ep_path output_in(const walk *walk, const char *relative, const char *stem, size_t length)
{
    const ep_path name =
        ep_path_of("%.*s.%s", (int)length, stem, folder_encoder(walk->options)->extension);
    return ep_path_join(ep_path_join(walk->output, relative).text, name.text);
}

static ep_status add_renamings_of(walk *walk, const folder *folder, const char *relative,
                                  const char *name, ep_error *error)
{
    const ep_path input = ep_path_join(folder->path.text, name);
    const ep_path from = output_in(walk, relative, name, stem_length(name));
    const ep_path to = output_in(walk, relative, name, strlen(name));
    const int pages = is_free(from.text) || !is_free(to.text) ? 0 : input_count_pages(input.text);
    for (int page = 1; page <= pages; page++)
        EP_TRY(add_renaming(walk->pairs, input.text, output_of_page(from.text, page).text,
                            output_of_page(to.text, page).text, error));
    return EP_OK;
}

static ep_status add_renamings(walk *walk, const folder *folder, const char *relative,
                               const char *name, ep_error *error)
{
    names namesakes = {0};
    ep_status status = folder_namesakes(folder, name, &namesakes, error);
    for (size_t i = 0; status == EP_OK && i < namesakes.count; i++)
        status = add_renamings_of(walk, folder, relative, namesakes.at[i], error);
    names_free(&namesakes);
    return status;
}

static ep_status add_image(walk *walk, const folder *folder, const char *relative,
                           const char *input, ep_error *error)
{
    if (!walk->options->output)
        return file_pairs_add(walk->pairs, walk->options, input, "", error);
    const char *extension = folder_encoder(walk->options)->extension;
    ep_path stem;
    ep_error collision;
    if (folder_output_stem(folder, ep_path_name(input), extension, &stem, &collision) != EP_OK) {
        input_failed(input, collision.message);
        return EP_OK;
    }
    EP_TRY(add_renamings(walk, folder, relative, ep_path_name(input), error));
    return file_pairs_add(walk->pairs, walk->options, input,
                          output_in(walk, relative, stem.text, strlen(stem.text)).text, error);
}

static bool is_output(const walk *walk, const char *folder)
{
    return walk->options->output && same_place(walk->options->output, folder);
}

static ep_status add_entry(walk *walk, const folder *folder, const char *relative, const char *name,
                           bool descends, ep_error *error)
{
    const ep_path path = ep_path_join(folder->path.text, name);
    const char *why = "excluded";
    if (signals_caught())
        return ep_fail(error, EP_CANCELLED, "cancelled");
    const entry_kind kind = walk_excludes(walk, ep_path_join(relative, name).text)
                                ? ENTRY_OTHER
                                : folder_entry_kind(folder, name, &why);
    if (kind == ENTRY_IMAGE)
        return add_image(walk, folder, relative, path.text, error);
    if (kind == ENTRY_FOLDER && !descends)
        say(NORMAL, "%s: a listed folder is not searched; list its files", path.text);
    if (kind == ENTRY_OTHER || !descends)
        input_skipped(path.text, kind == ENTRY_OTHER ? why : "a folder");
    else if (!is_output(walk, path.text))
        return names_add(&walk->subfolders, ep_path_join(relative, name).text, error);
    return EP_OK;
}

static ep_status add_folder(walk *walk, const char *relative, ep_error *error)
{
    folder folder;
    ep_status status = folder_open(&folder, ep_path_join(walk->input, relative).text, NULL, error);
    for (size_t i = 0; status == EP_OK && i < folder.entries.count; i++)
        status = add_entry(walk, &folder, relative, folder.entries.at[i], true, error);
    if (status == EP_ERROR_IO) {
        input_failed(folder.path.text, error->message);
        status = EP_OK;
    }
    folder_close(&folder);
    return status;
}

static ep_status add_everything(walk *walk, ep_error *error)
{
    EP_TRY(names_add(&walk->subfolders, "", error));
    for (size_t i = 0; i < walk->subfolders.count; i++)
        EP_TRY(add_folder(walk, walk->subfolders.at[i], error));
    return EP_OK;
}

static size_t folder_length(const char *relative)
{
    const char *slash = strrchr(relative, '/');
    return slash ? (size_t)(slash - relative) : 0;
}

/*
 * Holds a listed name to the rules of a search through INPUT: it fails if a folder on the way is a
 * link, and sets *skip to the reason if the search would skip such a folder.
 */
static ep_status check_way_to(const walk *walk, const char *relative, const char **skip,
                              ep_error *error)
{
    ep_path parts = ep_path_of("%s", relative), path = ep_path_of("%s", walk->input);
    for (char *rest = parts.text, *part; (part = strsep(&rest, "/")) && *part;) {
        struct stat status;
        path = ep_path_join(path.text, part);
        if (lstat(path.text, &status) != 0)
            return ep_fail_io(error, "open", path.text);
        if (S_ISLNK(status.st_mode))
            return ep_fail(error, EP_ERROR_IO, "%s is a link, and could lead outside INPUT",
                           path.text);
        const int reached = (int)(part - parts.text) + (int)strlen(part);
        if (!*skip && walk_excludes(walk, ep_path_of("%.*s", reached, relative).text))
            *skip = "excluded";
        if (!*skip)
            *skip = is_output(walk, path.text) ? "inside OUTPUT" : why_name_is_skipped(part);
    }
    return EP_OK;
}

static ep_status add_name(walk *walk, const char *name, ep_error *error)
{
    const ep_path path = ep_path_join(walk->input, name), parent = ep_path_parent(path.text);
    const ep_path relative = ep_path_of("%.*s", *walk->input ? (int)folder_length(name) : 0, name);
    if (strcmp(parent.text, walk->parent.text) != 0) {
        folder_close(&walk->siblings);
        walk->parent = parent;
        walk->skip = NULL;
        walk->fault.status = check_way_to(walk, relative.text, &walk->skip, &walk->fault);
        walk->siblings.path = parent;
        if (walk->fault.status == EP_OK && !walk->skip && walk->options->output)
            folder_open(&walk->siblings, parent.text, &walk->kin, &walk->fault);
    }
    if (walk->fault.status != EP_OK)
        input_failed(path.text, walk->fault.message);
    else if (walk->skip)
        input_skipped(path.text, walk->skip);
    else if (*walk->input)
        return add_entry(walk, &walk->siblings, relative.text, ep_path_name(name), false, error);
    else
        return add_image(walk, &walk->siblings, "", name, error);
    return EP_OK;
}

/* Outputs are made once and a folder at a time, but scores keep the order of the names. */
static ep_status add_names(walk *walk, names *names, ep_error *error)
{
    const bool has_outputs = walk->options->output != NULL;
    EP_TRY(kin_of(names, &walk->kin, error));
    if (has_outputs)
        names_sort(names, folder_length);
    for (size_t i = 0; i < names->count; i++)
        if (i == 0 || !has_outputs || strcmp(names->at[i], names->at[i - 1]) != 0)
            EP_TRY(add_name(walk, names->at[i], error));
    return EP_OK;
}

ep_status file_pairs_add_tree(file_pairs *pairs, const options *options, const char *input,
                              const char *output, names *listed, ep_error *error)
{
    walk walk = {.pairs = pairs, .options = options, .input = input, .output = output};
    const ep_status status =
        listed ? add_names(&walk, listed, error) : add_everything(&walk, error);
    names_free(&walk.subfolders);
    kin_free(&walk.kin);
    folder_close(&walk.siblings);
    return status;
}

void file_pair_free(file_pair *pair)
{
    free(pair->input);
    free(pair->output);
    free(pair->refusal);
}

void file_pairs_free(file_pairs *pairs)
{
    for (size_t i = 0; i < pairs->count; i++)
        file_pair_free(&pairs->at[i]);
    for (size_t i = 0; i < pairs->renaming_count; i++) {
        free(pairs->renamings[i].input);
        free(pairs->renamings[i].from);
        free(pairs->renamings[i].to);
    }
    free(pairs->at);
    free(pairs->renamings);
    *pairs = (file_pairs){0};
}
