/* `edgepipe run`: from its two operands to a batch, and then to the job. */
#include "cli/commands.h"
#include "cli/files/destination.h"
#include "cli/files/place.h"
#include "cli/run/file_list.h"
#include "cli/run/folder.h"
#include "cli/run/guards.h"
#include "cli/run/job.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ep_status plan_tree(const options *options, const image_encoder *encoder, batch *batch,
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
        return batch_add_tree(batch, input, output, encoder, NULL, error);
    names listed = {0};
    ep_status result = file_list_read(options->files_from, options->null, &listed, error);
    if (result == EP_OK)
        result = batch_add_tree(batch, input, output, encoder, &listed, error);
    names_free(&listed);
    return result;
}

/* It gets the name that a run on its whole folder would give it. */
static ep_status plan_file_into_folder(const char *input, const char *output, const char *extension,
                                       batch *batch, ep_error *error)
{
    folder siblings;
    ep_path stem;
    ep_status status = folder_open(&siblings, ep_path_parent(input).text, error);
    if (status == EP_OK)
        status = folder_output_stem(&siblings, ep_path_name(input), extension, &stem, error);
    folder_close(&siblings);
    EP_TRY(status);
    return batch_add(batch, input, ep_path_of("%s/%s.%s", output, stem.text, extension).text,
                     error);
}

static ep_status plan_file(const options *options, const image_encoder **encoder, batch *batch,
                           ep_error *error)
{
    const char *input = options->operands[0], *output = options->operands[1];
    struct stat status;
    if (options->files_from)
        return ep_fail(error, EP_ERROR_ARGUMENT, "--files-from needs INPUT to be a folder");
    const bool exists = stat(output, &status) == 0;
    if (output[strlen(output) - 1] == '/' || (exists && S_ISDIR(status.st_mode)))
        return plan_file_into_folder(input, output, (*encoder)->extension, batch, error);
    /* A file is put in place by renaming, which would replace a device or a link to one. */
    if ((exists && !S_ISREG(status.st_mode)) || is_standard_stream(output, STDOUT_FILENO) ||
        ep_same_file(output, "/dev/stderr"))
        return ep_fail(error, EP_ERROR_ARGUMENT, "OUTPUT must be a file or a folder, not %s",
                       output);
    const char *dot = strrchr(ep_path_name(output), '.');
    if (!options->encoder && !(*encoder = dot ? image_encoder_named(dot + 1) : NULL))
        return ep_fail(
            error, EP_ERROR_ARGUMENT,
            "the format of %s is unknown: end it in .png, .jpg, .pgm or /, or give --format",
            output);
    ep_path target;
    const bool is_link = ep_read_link(output, &target) && realpath(output, target.text);
    return batch_add(batch, input, is_link ? target.text : output, error);
}

static ep_status check_batch(const options *options, batch *batch, bool is_tree, ep_error *error)
{
    const ep_path behind = file_behind(options->report, STDOUT_FILENO);
    const char *report = options->report ? behind.text : NULL;
    EP_TRY(guard_inputs(batch, report, error));
    EP_TRY(guard_outputs(batch, report, error));
    if (is_tree)
        EP_TRY(guard_originals(batch, options->operands[0], error));
    return drop_collisions(batch, error);
}

static ep_status run_batch(const options *options, const image_encoder *encoder, batch *batch,
                           bool is_tree, ep_error *error)
{
    EP_TRY(check_batch(options, batch, is_tree, error));
    if (is_tree)
        EP_TRY(destination_make_folders(options->operands[1], options->writing, error));
    outputs_sweep(batch);
    outputs outputs;
    outputs_init(&outputs, options, encoder, batch->outputs.count);
    const ep_status status = job_run(options, batch, &outputs, error);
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
    batch batch = {0};
    ep_error error;
    ep_status status = is_tree ? plan_tree(options, encoder, &batch, &error)
                               : plan_file(options, &encoder, &batch, &error);
    if (status == EP_OK)
        status = run_batch(options, encoder, &batch, is_tree, &error);
    batch_free(&batch);
    if (status == EP_ERROR_ARGUMENT)
        return wrong_usage("%s", error.message);
    if (status != EP_OK)
        report_error(&error);
    report_summary("image");
    return report_outcome();
}
