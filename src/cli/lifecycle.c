#include "cli/lifecycle.h"

#include "cli/files/destination.h"
#include "cli/files/place.h"
#include "cli/open_context.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/standard_streams.h"

#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

static const char *report_path;
static const options *report_options;

static void write_report(void)
{
    retire_context();
    if (report_path)
        report_write(report_path, report_options);
}

/* exit() would run the driver's handlers, which can hang or crash while a thread is stuck in it. */
static _Noreturn void leave(outcome outcome)
{
    fflush(stdout);
    signals_die_if_caught();
#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check();
#endif
    _exit((int)outcome);
}

static bool report_is_at(const options *options, const char *path)
{
    return !is_standard_stream(path, STDOUT_FILENO) && same_place(options->report, path);
}

static bool report_is_in_the_way(const options *options)
{
    struct stat status;
    if (stat(options->report, &status) == 0 && !S_ISREG(status.st_mode))
        return false;
    for (size_t i = 0; i < options->operand_count; i++)
        if (report_is_at(options, options->operands[i]))
            return true;
    return report_is_at(options, options->output) || report_is_at(options, options->files_from) ||
           report_is_at(options, "/dev/stdin");
}

static void place_report(const options *options)
{
    const bool is_named = !is_standard_stream(options->report, STDOUT_FILENO);
    if (is_named && report_is_in_the_way(options))
        leave(wrong_usage("the report would replace an input or output"));
    ep_error error;
    if (is_named && destination_check(options->report, options->writing, &error) != EP_OK)
        leave(wrong_usage("the report %s", error.message));
    report_path = is_named ? options->report : "-";
    report_options = options;
    if (!is_named || standard_stream_at(report_path) == fileno(standard_output()))
        standard_output_take();
}

void run_and_exit(const command *command, const options *options)
{
    ep_error error;
    report_start();
    report_filter(options);
    if (standard_output_set_aside(&error) != EP_OK) {
        report_error(&error);
        leave(report_outcome());
    }
    if (options->report)
        place_report(options);
    if (signals_start(restore_context_clocks, write_report, &error) != EP_OK)
        report_error(&error);
    else if (command->run(options) == WRONG_USAGE)
        leave(WRONG_USAGE);
    if (ferror(standard_output()) && !signals_caught())
        report_failure("standard output", "it could not be written");
    write_report();
    leave(report_outcome());
}
