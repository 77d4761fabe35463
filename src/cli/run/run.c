/* `edgepipe run`: plans the pairs of files, and hands them to the workers. */
#include "cli/commands.h"
#include "cli/files/destination.h"
#include "cli/report.h"
#include "cli/run/input.h"
#include "cli/run/operands.h"
#include "cli/run/workers.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static ep_status filter_files(const options *options, const run_plan *plan, ep_error *error)
{
    if (plan->has_tree)
        EP_TRY(destination_make_folders(options->output, NULL, options, error));
    outputs_sweep(&plan->pairs);
    outputs outputs;
    outputs_init(&outputs, options, plan->encoder);
    return workers_run(options, &plan->pairs, &outputs, error);
}

outcome run_command(const options *options)
{
    const char *input = options->operands[0];
    if (options->null && !options->files_from)
        return wrong_usage("--null goes with --files-from");
    if (options->operand_count == 1 && !is_piped(input) && access(input, F_OK) != 0) {
        report_failure(input, strerror(errno));
        return report_outcome();
    }
    run_plan plan;
    ep_error error;
    ep_status status = run_plan_make(&plan, options, &error);
    if (status == EP_OK)
        status = filter_files(options, &plan, &error);
    file_pairs_free(&plan.pairs);
    if (status == EP_ERROR_ARGUMENT)
        return wrong_usage("%s", error.message);
    if (status != EP_OK)
        report_error(&error);
    report_summary("image");
    return report_outcome();
}
