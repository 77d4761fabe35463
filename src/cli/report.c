#include "cli/report.h"

#include "base/text.h"
#include "base/wait.h"
#include "cli/files/destination.h"
#include "cli/messages.h"
#include "cli/signals.h"
#include "cli/standard_streams.h"
#include "options/values.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>

static const size_t JSON_STYLE = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9);

enum {
    LATEST_ENTRIES = 1000
};

static struct {
    pthread_mutex_t mutex;
    double start;
    tally tally;
    outcome outcome;
    ep_info totals; /* only its numbers are used */
    char device[256];
    json_t *failures, *warnings, *keys;
    bool keeps_latest;
    bool is_incomplete; /* for lack of memory */
} report = {.mutex = PTHREAD_MUTEX_INITIALIZER, .totals.peak_celsius = NAN};

json_t *json_text(const char *bytes)
{
    char escaped[4 * PATH_MAX + 16];
    escape_text(bytes, false, escaped, sizeof escaped);
    return json_string(escaped);
}

json_t *json_measure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static void lock(void)
{
    pthread_mutex_lock(&report.mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&report.mutex);
}

void report_start(void)
{
    report.start = ep_now();
    report.failures = json_array();
    report.warnings = json_array();
    report.keys = json_object();
    report_set("version", json_string(ep_version()));
    report_set("device", json_pack("{s:n, s:n, s:n}", "name", "backend", "type"));
}

static json_t *json_option(const ep_option *option, const ep_params *params)
{
    const double number = ep_option_number(option, params, 0);
    if (option->kind == EP_OPTION_FLAG)
        return json_boolean(number != 0);
    if (option->kind != EP_OPTION_CHOICE && ep_option_is_off(option, params))
        return json_null();
    if (option->kind == EP_OPTION_PAIR)
        return json_pack("{s:f, s:f}", "low", number, "high", ep_option_number(option, params, 1));
    if (option->kind == EP_OPTION_INTEGER)
        return json_integer((json_int_t)number);
    return option->kind == EP_OPTION_REAL ? json_real(number)
                                          : json_string(ep_option_text(option, params).text);
}

void report_filter(const options *options)
{
    json_t *filter = json_object();
    for (const ep_option *option = ep_options(); option->name; option++)
        if (option->scope == EP_SCOPE_FILTER)
            report.is_incomplete |= json_object_set_new(filter, option->name,
                                                        json_option(option, &options->params)) != 0;
    report_set("filter", filter);
}

void report_set(const char *key, json_t *value)
{
    lock();
    report.is_incomplete |= json_object_set_new(report.keys, key, value) != 0;
    unlock();
}

void report_keep_latest(void)
{
    report.keeps_latest = true;
}

void report_done(uint64_t frames)
{
    lock();
    report.tally.done += frames;
    unlock();
}

void report_replaced_other_input(void)
{
    lock();
    report.tally.of_other_input++;
    unlock();
}

void report_skipped(const char *input, const char *why)
{
    say(VERBOSE, "%s: skipped: %s", input, why);
    lock();
    report.tally.skipped++;
    unlock();
}

static void add_entry(json_t *list, const char *input, const char *reason)
{
    json_t *entry = json_pack("{s:o, s:o}", "input", json_text(input), "reason", json_text(reason));
    lock();
    report.is_incomplete |= json_array_append_new(list, entry) != 0;
    if (report.keeps_latest && json_array_size(list) > LATEST_ENTRIES)
        json_array_remove(list, 0);
    unlock();
}

void report_warning(const char *input, const char *reason)
{
    say(QUIET, "warning: %s: %s", input, reason);
    add_entry(report.warnings, input, reason);
}

void report_failure(const char *input, const char *reason)
{
    say(QUIET, "%s: %s", input, reason);
    add_entry(report.failures, input, reason);
    lock();
    report.tally.failed++;
    report.outcome = EP_MAX(report.outcome, SOME_FAILED);
    unlock();
}

void report_error(const ep_error *error)
{
    if (error->status == EP_CANCELLED)
        return;
    const bool is_of_files = error->status == EP_ERROR_IO || error->status == EP_ERROR_MEMORY;
    if (error->status == EP_ERROR_DEVICE)
        say_lines(QUIET, "", error->message);
    else
        say(QUIET, "%s", error->message);
    report_set("error", json_text(error->message));
    lock();
    report.outcome = EP_MAX(report.outcome, is_of_files ? SOME_FAILED : NOT_SERVED);
    unlock();
}

outcome wrong_usage(const char *format, ...)
{
    char line[8192];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    say(QUIET, "%s", line);
    return WRONG_USAGE;
}

static void add_counts(ep_info *totals, const ep_info *info)
{
    totals->buffers_created += info->buffers_created;
    totals->copied_frames += info->copied_frames;
    totals->peak_bytes = EP_MAX(totals->peak_bytes, info->peak_bytes);
    totals->memory_bytes = info->memory_bytes;
    totals->device_seconds += info->device_seconds;
    totals->peak_celsius = fmax(totals->peak_celsius, info->peak_celsius);
    totals->paced_seconds += info->paced_seconds;
    totals->pauses += info->pauses;
    totals->paused_seconds += info->paused_seconds;
    totals->throttled_batches += info->throttled_batches;
}

static json_t *json_mhz(int mhz)
{
    return mhz ? json_integer(mhz) : json_null();
}

void report_context(const ep_info *info)
{
    report_set("device",
               json_pack("{s:o, s:s, s:s, s:s, s:o, s:I}", "name", json_text(info->device_name),
                         "backend", info->backend, "type", info->device_type, "variant",
                         info->variant, "reason", json_text(info->reason), "opencl_frames",
                         (json_int_t)info->opencl_frames));
    if (*info->gpu_failure)
        report_set("fallback", json_pack("{s:o, s:I}", "reason", json_text(info->gpu_failure),
                                         "frames_before", (json_int_t)info->opencl_frames));
    if (info->kernel_origin)
        report_set("kernels", json_pack("{s:s, s:o, s:b}", "origin", info->kernel_origin, "reason",
                                        json_text(info->kernel_reason), "tuned", info->is_tuned));
    report_set("clocks",
               json_pack("{s:o, s:o, s:o}", "governor",
                         *info->governor ? json_text(info->governor) : json_null(), "lowest_mhz",
                         json_mhz(info->lowest_mhz), "highest_mhz", json_mhz(info->highest_mhz)));
    lock();
    if (!info->kernel_origin)
        json_object_del(report.keys, "kernels");
    snprintf(report.device, sizeof report.device, "%s", info->device_name);
    add_counts(&report.totals, info);
    unlock();
}

tally report_tally(void)
{
    lock();
    const tally tally = report.tally;
    unlock();
    return tally;
}

double report_seconds(void)
{
    return ep_now() - report.start;
}

outcome report_outcome(void)
{
    lock();
    const outcome outcome = report.outcome;
    unlock();
    return outcome;
}

void report_summary(const char *noun)
{
    const tally tally = report_tally();
    const double seconds = report_seconds();
    char line[512] = "";
    if (!report.device[0])
        return;
    ep_append(line, sizeof line, "%" PRIu64 " %s%s in %.2f s (%.1f/s)", tally.done, noun,
              tally.done == 1 ? "" : "s", seconds, (double)tally.done / seconds);
    if (tally.failed)
        ep_append(line, sizeof line, ", %" PRIu64 " failed", tally.failed);
    if (tally.skipped)
        ep_append(line, sizeof line, ", %" PRIu64 " skipped", tally.skipped);
    if (tally.of_other_input)
        ep_append(line, sizeof line, ", %" PRIu64 " had been made from other input",
                  tally.of_other_input);
    const size_t device_start = strlen(line);
    ep_append(line, sizeof line, ", on %s", report.device);
    /* The device's details in brackets give way, so that the summary is one line. */
    char *details = strstr(line + device_start, " (");
    if (details && !notice_fits(line))
        *details = '\0';
    say(NORMAL, "%s", line);
}

static json_t *build_report(void)
{
    const ep_info *totals = &report.totals;
    const double seconds = report_seconds();
    lock();
    /* occupant.c knows a report by its first two keys. */
    /* clang-format off */
    json_t *root = json_pack(
        "{s:{s:I, s:I, s:I}, s:I, s:o, s:o, s:{s:I, s:I, s:I, s:I}, s:{s:o, s:f, s:I, s:f, s:I},"
        " s:f, s:f, s:f}",
        "frames", "done", (json_int_t)report.tally.done,
                  "failed", (json_int_t)report.tally.failed,
                  "skipped", (json_int_t)report.tally.skipped,
        "replaced_from_other_input", (json_int_t)report.tally.of_other_input,
        "failures", json_copy(report.failures),
        "warnings", json_copy(report.warnings),
        "pool", "buffers_created", (json_int_t)totals->buffers_created,
                "peak_bytes", (json_int_t)totals->peak_bytes,
                "budget_bytes", (json_int_t)totals->memory_bytes,
                "copied_frames", (json_int_t)totals->copied_frames,
        "thermal", "peak_celsius", json_measure(totals->peak_celsius),
                   "paced_seconds", totals->paced_seconds,
                   "pauses", (json_int_t)totals->pauses,
                   "paused_seconds", totals->paused_seconds,
                   "throttled_batches", (json_int_t)totals->throttled_batches,
        "seconds", seconds,
        "frames_per_second", (double)report.tally.done / seconds,
        "device_seconds", totals->device_seconds);
    /* clang-format on */
    if (report.is_incomplete || json_object_update(root, report.keys) != 0) {
        json_decref(root);
        root = NULL;
    }
    unlock();
    return root;
}

static ep_status dump(const json_t *root, FILE *file, const char *path, ep_error *error)
{
    if (json_dumpf(root, file, JSON_STYLE) == 0 && fputc('\n', file) != EOF && fflush(file) == 0)
        return EP_OK;
    if (errno == EPIPE)
        signals_raise(SIGPIPE);
    return errno == EPIPE ? ep_fail(error, EP_CANCELLED, "closed")
                          : ep_fail_io(error, "write", path);
}

static ep_status save(const json_t *root, const char *path, const options *options, ep_error *error)
{
    destination to = {
        .kind = FOR_REPORT, .rules = options->writing, .audience = audience_of_operands(options)};
    ep_status status = destination_open(&to, path, error);
    if (status == EP_OK)
        status = dump(root, to.stream, to.path.text, error);
    if (status == EP_OK)
        status = destination_commit(&to, error);
    destination_close(&to);
    return status;
}

void report_write(const char *path, const options *options)
{
    static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;
    static bool is_written;
    pthread_mutex_lock(&writing);
    if (!is_written) {
        is_written = true;
        if (signals_caught())
            report_set("signal", json_integer(signals_caught()));
        ep_error error;
        json_t *root = build_report();
        if ((root ? save(root, path, options, &error) : ep_out_of_memory(&error)) != EP_OK)
            report_error(&error);
        json_decref(root);
    }
    pthread_mutex_unlock(&writing);
}
