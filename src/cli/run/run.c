/* `edgepipe run`: from its two operands to pairs of files, and then to the workers. */
#include "cli/commands.h"
#include "cli/files/destination.h"
#include "cli/files/place.h"
#include "cli/report.h"
#include "cli/run/file_list.h"
#include "cli/run/folder.h"
#include "cli/run/guards.h"
#include "cli/run/workers.h"
#include "cli/standard_streams.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ep_status plan_tree(const options *options, const image_encoder *encoder, file_pairs *pairs,
                           ep_error *error)
{
    const char *input = options->operands[0], *output = options->operands[1];
    struct stat status;
    if (same_folder(output, input))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "OUTPUT is INPUT, where outputs could replace inputs; name another folder");
    if (stat(output, &status) == 0 && !S_ISDIR(status.st_mode))
        return ep_fail(error, EP_ERROR_ARGUMENT, "INPUT is a folder, and the OUTPUT %s is not",
                       output);
    if (!options->files_from)
        return file_pairs_add_tree(pairs, input, output, encoder, NULL, error);
    names listed = {0};
    ep_status result = file_list_read(options->files_from, options->null, &listed, error);
    if (result == EP_OK)
        result = file_pairs_add_tree(pairs, input, output, encoder, &listed, error);
    names_free(&listed);
    return result;
}

/* The output gets the name that a run on the input's whole folder would give it. */
static ep_status plan_file_into_folder(const char *input, const char *output, const char *extension,
                                       file_pairs *pairs, ep_error *error)
{
    folder siblings;
    ep_path stem;
    ep_status status = folder_open(&siblings, ep_path_parent(input).text, error);
    if (status == EP_OK)
        status = folder_output_stem(&siblings, ep_path_name(input), extension, &stem, error);
    folder_close(&siblings);
    EP_TRY(status);
    return file_pairs_add(pairs, input, ep_path_of("%s/%s.%s", output, stem.text, extension).text,
                          error);
}

static ep_status plan_file(const options *options, const image_encoder **encoder, file_pairs *pairs,
                           ep_error *error)
{
    const char *input = options->operands[0], *output = options->operands[1];
    struct stat status;
    if (options->files_from)
        return ep_fail(error, EP_ERROR_ARGUMENT, "--files-from needs INPUT to be a folder");
    const bool exists = stat(output, &status) == 0;
    if (output[strlen(output) - 1] == '/' || (exists && S_ISDIR(status.st_mode)))
        return plan_file_into_folder(input, output, (*encoder)->extension, pairs, error);
    /* A file is put in place by renaming, which would replace a device or a link to one. */
    if ((exists && !S_ISREG(status.st_mode)) || is_standard_stream(output, STDOUT_FILENO) ||
        ep_same_file(output, "/dev/stderr"))
        return ep_fail(error, EP_ERROR_ARGUMENT, "OUTPUT must be a file or a folder, not %s",
                       output);
    const char *dot = strrchr(ep_path_name(output), '.');
    if (!options->encoder && !(*encoder = dot ? image_encoder_named(dot + 1) : NULL))
        return ep_fail(
            error, EP_ERROR_ARGUMENT,
            "the format of %s is unknown: end it in .png, .jpg, .pgm, .ppm or /, or give --format",
            output);
    ep_path target;
    const bool is_link = ep_read_link(output, &target) && realpath(output, target.text);
    return file_pairs_add(pairs, input, is_link ? target.text : output, error);
}

static ep_status check_pairs(const options *options, file_pairs *pairs, bool is_tree,
                             ep_error *error)
{
    const ep_path behind = file_behind(options->report, STDOUT_FILENO);
    const char *report = options->report ? behind.text : NULL;
    EP_TRY(guard_inputs(pairs, report, error));
    EP_TRY(guard_outputs(pairs, report, error));
    if (is_tree)
        EP_TRY(guard_originals(pairs, options->operands[0], error));
    return drop_collisions(pairs, error);
}

static ep_status filter_files(const options *options, const image_encoder *encoder,
                              file_pairs *pairs, bool is_tree, ep_error *error)
{
    EP_TRY(check_pairs(options, pairs, is_tree, error));
    if (is_tree)
        EP_TRY(destination_make_folders(options->operands[1], options->writing, error));
    outputs_sweep(pairs);
    outputs outputs;
    outputs_init(&outputs, options, encoder, pairs->outputs.count);
    const ep_status status = workers_run(options, pairs, &outputs, error);
    outputs_destroy(&outputs);
    return status;
}

outcome run_command(const options *options)
{
    const char *input = options->operands[0];
    struct stat input_status;
    if (options->null && !options->files_from)
        return wrong_usage("--null goes with --files-from");
    if (stat(input, &input_status) != 0) {
        report_failure(input, strerror(errno));
        return report_outcome();
    }
    const bool is_tree = S_ISDIR(input_status.st_mode);
    const image_encoder *encoder = options->encoder ? options->encoder : &PNG_ENCODER;
    file_pairs pairs = {0};
    ep_error error;
    ep_status status = is_tree ? plan_tree(options, encoder, &pairs, &error)
                               : plan_file(options, &encoder, &pairs, &error);
    if (status == EP_OK)
        status = filter_files(options, encoder, &pairs, is_tree, &error);
    file_pairs_free(&pairs);
    if (status == EP_ERROR_ARGUMENT)
        return wrong_usage("%s", error.message);
    if (status != EP_OK)
        report_error(&error);
    report_summary("image");
    return report_outcome();
}
