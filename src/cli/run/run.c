/* `edgepipe run` and `score`: plans the pairs of files, and hands them to the workers. */
#include "cli/commands.h"
#include "cli/report.h"
#include "cli/run/event_log.h"
#include "cli/run/input.h"
#include "cli/run/operands.h"
#include "cli/run/workers.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static ep_status filter_files(const options *options, run_plan *plan, ep_error *error)
{
    const char *input = options->operands[0];
    EP_TRY(events_hold(options, error));
    if (options->operand_count == 1 && !is_piped(input) && access(input, F_OK) != 0) {
        input_failed(input, strerror(errno));
        return events_release(options, error);
    }
    EP_TRY(run_plan_make(plan, options, error));
    EP_TRY(run_plan_prepare(plan, options, error));
    EP_TRY(events_release(options, error));
    return workers_run(options, plan, error);
}

outcome run_command(const options *options)
{
    if (options->null && !options->files_from)
        return wrong_usage("--null goes with --files-from");
    run_plan plan = {0};
    ep_error error;
    const ep_status status = filter_files(options, &plan, &error);
    run_plan_free(&plan);
    /* A live list can go wrong after outputs were written, which exit 2 would deny. */
    if (status == EP_ERROR_ARGUMENT && report_tally().done == 0)
        return wrong_usage("%s", error.message);
    if (status == EP_ERROR_ARGUMENT)
        error.status = EP_ERROR_IO;
    if (status != EP_OK)
        report_error(&error);
    report_summary("image");
    return report_outcome();
}
