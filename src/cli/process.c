#include "cli/process.h"

#include "base/files.h"
#include "cli/signals.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

static const char *report_path;
static FILE *output;
static pthread_mutex_t context_mutex = PTHREAD_MUTEX_INITIALIZER;
static ep_context *open_context;

FILE *process_output(void)
{
    return output;
}

bool is_standard_stream(const char *path, int descriptor)
{
    return !path || strcmp(path, "-") == 0 ||
           strcmp(path, descriptor == STDIN_FILENO ? "/dev/stdin" : "/dev/stdout") == 0 ||
           strcmp(path, ep_path_of("/dev/fd/%d", descriptor).text) == 0 ||
           strcmp(path, ep_path_of("/proc/self/fd/%d", descriptor).text) == 0;
}

void show(const char *format, ...)
{
    char line[4096], escaped[sizeof line];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    escape_text(line, true, escaped, sizeof escaped);
    FILE *to = report_path && strcmp(report_path, "-") == 0 ? stderr : output;
    if ((fprintf(to, "%s\n", escaped) < 0 || fflush(to) != 0) && errno == EPIPE)
        signals_raise(SIGPIPE);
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

static void log_message(void *user, ep_log_level level, const char *message)
{
    (void)user;
    if (level == EP_LOG_WARNING)
        say_lines(QUIET, "warning: ", message);
    else
        say(level == EP_LOG_NOTICE ? NORMAL : VERBOSE, "%s", message);
}

static bool is_cancelled(void *user)
{
    (void)user;
    return signals_caught();
}

ep_params process_params(const ep_params *params)
{
    ep_params hooked = *params;
    hooked.log = log_message;
    hooked.cancelled = is_cancelled;
    return hooked;
}

ep_params native_params(const ep_params *params)
{
    ep_params native = process_params(params);
    native.device = EP_DEVICE_CPU;
    native.lock_file = native.governor = NULL;
    native.min_mhz = native.max_mhz = 0;
    return native;
}

ep_status process_open(const ep_params *params, ep_context **context, ep_error *error)
{
    const ep_params hooked = process_params(params);
    EP_TRY(ep_open(&hooked, context, error));
    pthread_mutex_lock(&context_mutex);
    open_context = *context;
    pthread_mutex_unlock(&context_mutex);

    ep_info info;
    ep_get_info(*context, &info);
    say(VERBOSE, "%s: %s%s%s, up to %d frames in %.0f MiB", info.device_name, info.variant,
        info.kernel_origin ? " from " : "", info.kernel_origin ? info.kernel_origin : "",
        info.max_frames, (double)info.memory_bytes / EP_MIB);
    return EP_OK;
}

static void restore_clocks(void)
{
    pthread_mutex_lock(&context_mutex);
    if (open_context)
        ep_restore_clocks(open_context);
    pthread_mutex_unlock(&context_mutex);
}

/* Everything about closing that needs no help from the driver. */
static ep_context *retire_context(void)
{
    pthread_mutex_lock(&context_mutex);
    ep_context *context = open_context;
    open_context = NULL;
    if (context) {
        ep_info info;
        ep_restore_clocks(context);
        ep_get_info(context, &info);
        report_context(&info);
    }
    pthread_mutex_unlock(&context_mutex);
    return context;
}

void process_close(void)
{
    ep_context *context = retire_context();
    ep_close(&context);
}

outcome process_with_context(const options *options, context_work *work)
{
    ep_context *context;
    ep_error error;
    if (process_open(&options->params, &context, &error) != EP_OK ||
        work(context, options, &error) != EP_OK)
        report_error(&error);
    process_close();
    return report_outcome();
}

outcome process_with_opencl(const options *given, context_work *work)
{
    options options = *given;
    if (options.params.device == EP_DEVICE_CPU)
        return wrong_usage("this command is for OpenCL devices; --device cpu has no kernels");
    if (options.params.device == EP_DEVICE_AUTO)
        options.params.device = EP_DEVICE_OPENCL;
    return process_with_context(&options, work);
}

static void write_report(void)
{
    retire_context();
    if (report_path)
        report_write(report_path, output);
}

static ep_status set_output_aside(ep_error *error)
{
    /* A closed standard descriptor would be reused for the next file, which then got messages. */
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/full", descriptor == STDIN_FILENO ? O_WRONLY : O_RDWR);
    output = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    if (!output || dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
        return ep_fail(error, EP_ERROR_IO, "cannot use standard output: %s", strerror(errno));
    return EP_OK;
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

static bool report_is_in_the_way(const options *options)
{
    const char *const paths[] = {options->operands[0], options->operands[1], options->files_from,
                                 "/dev/stdin"};
    struct stat status;
    if (stat(report_path, &status) == 0 && !S_ISREG(status.st_mode))
        return false;
    for (size_t i = 0; i < EP_COUNT(paths); i++)
        if (paths[i] && ep_same_place(report_path, paths[i]))
            return true;
    return false;
}

void process_run(const command *command, const options *options)
{
    ep_error error;
    report_path = options->report;
    if (report_path && is_standard_stream(report_path, STDOUT_FILENO))
        report_path = "-";
    else if (report_path && report_is_in_the_way(options))
        leave(wrong_usage("the report would replace an input or output"));
    report_start();
    if (set_output_aside(&error) != EP_OK) {
        report_error(&error);
        leave(report_outcome());
    }
    if (signals_start(restore_clocks, write_report, &error) != EP_OK)
        report_error(&error);
    else if (command->run(options) == WRONG_USAGE)
        leave(WRONG_USAGE);
    if (ferror(output) && !signals_caught())
        report_failure("standard output", "it could not be written");
    write_report();
    leave(report_outcome());
}
