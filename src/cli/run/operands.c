#include "cli/run/operands.h"

#include "cli/files/destination.h"
#include "cli/files/place.h"
#include "cli/report.h"
#include "cli/run/event_log.h"
#include "cli/run/folder.h"
#include "cli/run/guards.h"
#include "cli/run/input.h"
#include "cli/run/outputs.h"
#include "cli/standard_streams.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define refuse(error, ...) ep_fail((error), EP_ERROR_ARGUMENT, __VA_ARGS__)

static bool can_be_folder(const char *path)
{
    return is_folder(path) || (!is_piped(path) && access(path, F_OK) != 0);
}

static ep_status pair_arrivals(run_plan *plan, const options *options, ep_error *error)
{
    const ep_status status = file_pairs_add_tree(&plan->pairs, options, options->operands[0],
                                                 options->output, &plan->arrivals, error);
    names_free(&plan->arrivals);
    return status;
}

static ep_status plan_tree(run_plan *plan, const options *options, const char *input,
                           const char *output, ep_error *error)
{
    if (output && same_folder(output, input))
        return refuse(error,
                      "OUTPUT is INPUT, where outputs could replace inputs; name another folder");
    if (output && !can_be_folder(output))
        return refuse(error, "INPUT is a folder, and the OUTPUT %s is not", output);
    plan->has_tree = output != NULL;
    if (!options->files_from)
        return file_pairs_add_tree(&plan->pairs, options, input, output, NULL, error);
    EP_TRY(file_list_open(&plan->list, options, error));
    if (plan->list.is_live)
        report_keep_latest();
    EP_TRY(file_list_read(&plan->list, &plan->arrivals, error));
    return plan->list.is_live ? EP_OK : pair_arrivals(plan, options, error);
}

/* Without slashes at its end. "." and ".." give the path that they stand for. */
static ep_path with_own_name(const char *operand)
{
    ep_path path = ep_path_of("%s", operand);
    for (size_t end = strlen(path.text); end > 1 && path.text[end - 1] == '/'; end--)
        path.text[end - 1] = '\0';
    const char *name = ep_path_name(path.text);
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0 ? place_resolve(operand) : path;
}

/* Several inputs mostly come from a shell's *, which takes all but the hidden names. */
static const char *why_input_is_skipped(const options *options, const char *path)
{
    const char *name = ep_path_name(path), *why = NULL;
    if (is_excluded(options, path))
        return "excluded";
    if (options->operand_count == 1 || !name[0])
        return NULL;
    if (name[0] != '.' && (why = why_name_is_skipped(name)))
        return why;
    if (is_folder(path))
        return options->output && same_place(options->output, path) ? "it is OUTPUT" : NULL;
    return entry_kind_at(path, &why) == ENTRY_OTHER ? why : NULL;
}

static ep_status plan_input(run_plan *plan, const options *options, const char *input, names *files,
                            ep_error *error)
{
    if (is_piped(input))
        return refuse(error, "- has no name for a folder; give it alone, with a file as OUTPUT");
    const ep_path path = with_own_name(input);
    const char *why = why_input_is_skipped(options, path.text);
    if (why) {
        input_skipped(input, why);
        return EP_OK;
    }
    if (!is_folder(input))
        return names_add(files, input, error);
    return plan_tree(plan, options, input,
                     ep_path_join(options->output, ep_path_name(path.text)).text, error);
}

static ep_status plan_into_folder(run_plan *plan, const options *options, ep_error *error)
{
    const char *output = options->output;
    if (options->operand_count > 1 &&
        (!can_be_folder(output) || (!is_folder(output) && image_has_extension(output))))
        return refuse(
            error, "several inputs need a folder as OUTPUT, not %s; add one, such as out/", output);
    names files = {0};
    ep_status status = EP_OK;
    for (size_t i = 0; status == EP_OK && i < options->operand_count; i++)
        status = plan_input(plan, options, options->operands[i], &files, error);
    if (status == EP_OK)
        status = file_pairs_add_tree(&plan->pairs, options, "", output, &files, error);
    names_free(&files);
    return status;
}

static ep_status check_pipes(const options *options, ep_error *error)
{
    const char *input = options->operands[0];
    if (options->resume)
        return refuse(error, "--resume compares files, so it cannot go with -");
    if (is_piped(input) && isatty(STDIN_FILENO))
        return refuse(error, "an image is not read from a terminal; name an INPUT or use a pipe");
    return check_standard_streams(input, options->output, options->report, error);
}

/* Standard input is saved before the device is opened, so that a slow pipe holds no lock. */
static ep_status add_file(run_plan *plan, const options *options, const char *output,
                          ep_error *error)
{
    const char *input = options->operands[0];
    if (is_piped(input) || is_piped(output))
        EP_TRY(check_pipes(options, error));
    if (is_piped(input))
        EP_TRY(input_save_piped(error));
    return file_pairs_add(&plan->pairs, options, input, output, error);
}

static ep_status plan_to_file(run_plan *plan, const options *options, ep_error *error)
{
    const char *output = options->output;
    struct stat status;
    if (is_piped(output))
        return add_file(plan, options, output, error);
    /* A file is put in place by renaming, which would replace a device or a link to one. */
    if ((stat(output, &status) == 0 && !S_ISREG(status.st_mode)) ||
        is_standard_stream(output, STDOUT_FILENO) || ep_same_file(output, "/dev/stderr"))
        return refuse(error, "OUTPUT must be a file or a folder, or - for a pipe, not %s", output);
    const char *dot = strrchr(ep_path_name(output), '.');
    if (!options->encoder && !(plan->encoder = dot ? image_encoder_named(dot + 1) : NULL))
        return refuse(
            error,
            "the format of %s is unknown: end it in .png, .jpg, .pgm, .ppm or /, or give --format",
            output);
    plan->names_its_output = true;
    ep_path target;
    const bool is_link = ep_read_link(output, &target) && realpath(output, target.text);
    return add_file(plan, options, is_link ? target.text : output, error);
}

static ep_status add_to_score(run_plan *plan, const options *options, const char *input,
                              ep_error *error)
{
    if (is_piped(input) && (options->operand_count > 1 || isatty(STDIN_FILENO)))
        return refuse(error, "- is one image from a pipe or a file; give it alone");
    if (is_piped(input))
        EP_TRY(input_save_piped(error));
    const char *why = why_input_is_skipped(options, with_own_name(input).text);
    if (why) {
        input_skipped(input, why);
        return EP_OK;
    }
    return is_folder(input) ? plan_tree(plan, options, input, NULL, error)
                            : file_pairs_add(&plan->pairs, options, input, "", error);
}

static ep_status plan_scores(run_plan *plan, const options *options, ep_error *error)
{
    for (size_t i = 0; i < options->operand_count; i++)
        EP_TRY(add_to_score(plan, options, options->operands[i], error));
    return EP_OK;
}

static ep_status pair_files(run_plan *plan, const options *options, ep_error *error)
{
    const char *input = options->operands[0], *output = options->output;
    if (options->operand_count == 1 && is_folder(input))
        return plan_tree(plan, options, input, output, error);
    if (options->files_from)
        return refuse(error, "--files-from needs INPUT to be a folder, and only one");
    if (!output)
        return plan_scores(plan, options, error);
    if (options->operand_count > 1 || output[strlen(output) - 1] == '/' || is_folder(output))
        return plan_into_folder(plan, options, error);
    return plan_to_file(plan, options, error);
}

/* Such a path leads nowhere until the folder is made, which hides its files from the checks. */
static ep_status check_no_detour(const char *output, ep_error *error)
{
    for (ep_path at = ep_path_of("%s", output); strchr(at.text + 1, '/');) {
        const bool goes_up = strcmp(ep_path_name(at.text), "..") == 0;
        *strrchr(at.text, '/') = '\0';
        if (goes_up && !is_folder(at.text))
            return refuse(error, "OUTPUT goes through %s, which is not a folder", at.text);
    }
    return EP_OK;
}

ep_status run_plan_make(run_plan *plan, const options *options, ep_error *error)
{
    *plan = (run_plan){.encoder = folder_encoder(options)};
    if (!options->output && options->report &&
        (is_standard_stream(options->report, STDOUT_FILENO) ||
         standard_stream_at(options->report) == fileno(standard_output())))
        return refuse(error, "scores go to standard output, so the report needs a file");
    if (options->output)
        EP_TRY(check_no_detour(options->output, error));
    EP_TRY(pair_files(plan, options, error));
    if (!options->output || !is_piped(options->output))
        EP_TRY(guard_pairs(&plan->pairs, options, false, error));
    for (size_t i = 0; plan->names_its_output && i < plan->pairs.count; i++)
        EP_TRY(destination_check(plan->pairs.at[i].output, options->writing, error));
    return EP_OK;
}

void run_plan_free(run_plan *plan)
{
    file_pairs_free(&plan->pairs);
    file_list_close(&plan->list);
    names_free(&plan->arrivals);
}

ep_status run_plan_prepare(run_plan *plan, const options *options, ep_error *error)
{
    if (plan->has_tree)
        EP_TRY(destination_make_folders(options->output, NULL, options, error));
    if (options->output)
        outputs_tidy(&plan->pairs, &plan->swept);
    return EP_OK;
}

ep_status run_plan_take_arrivals(run_plan *plan, const options *options, ep_error *error)
{
    file_pairs_free(&plan->pairs);
    EP_TRY(pair_arrivals(plan, options, error));
    EP_TRY(guard_pairs(&plan->pairs, options, true, error));
    return run_plan_prepare(plan, options, error);
}
