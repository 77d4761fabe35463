#include "cli/open_context.h"

#include "cli/messages.h"
#include "cli/report.h"
#include "cli/signals.h"

#include <pthread.h>

static pthread_mutex_t context_mutex = PTHREAD_MUTEX_INITIALIZER;
static ep_context *current_context;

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

ep_params with_callbacks(const ep_params *params)
{
    ep_params hooked = *params;
    hooked.log = log_message;
    hooked.cancelled = is_cancelled;
    return hooked;
}

ep_params native_params(const ep_params *params)
{
    ep_params native = with_callbacks(params);
    native.device = EP_DEVICE_CPU;
    native.lock_file = native.governor = NULL;
    native.min_mhz = native.max_mhz = 0;
    return native;
}

static ep_status open_with(const ep_params *params, context_opener *opener, ep_context **context,
                           ep_error *error)
{
    const ep_params hooked = with_callbacks(params);
    EP_TRY(opener(&hooked, context, error));
    pthread_mutex_lock(&context_mutex);
    current_context = *context;
    pthread_mutex_unlock(&context_mutex);

    ep_info info;
    ep_get_info(*context, &info);
    say(VERBOSE, "%s: %s%s%s, up to %d frames in %.0f MiB", info.device_name, info.variant,
        info.kernel_origin ? " from " : "", info.kernel_origin ? info.kernel_origin : "",
        info.max_frames, (double)info.memory_bytes / EP_MIB);
    if (params->device == EP_DEVICE_AUTO)
        say(VERBOSE, "why this device: %s", info.reason);
    return EP_OK;
}

ep_status open_context(const ep_params *params, ep_context **context, ep_error *error)
{
    return open_with(params, ep_open, context, error);
}

void restore_context_clocks(void)
{
    pthread_mutex_lock(&context_mutex);
    if (current_context)
        ep_restore_clocks(current_context);
    pthread_mutex_unlock(&context_mutex);
}

/* Does the part of closing that cannot hang in the driver, and gives the context or NULL. */
static ep_context *detach_context(void)
{
    pthread_mutex_lock(&context_mutex);
    ep_context *context = current_context;
    current_context = NULL;
    if (context) {
        ep_info info;
        ep_restore_clocks(context);
        ep_get_info(context, &info);
        report_context(&info);
    }
    pthread_mutex_unlock(&context_mutex);
    return context;
}

void retire_context(void)
{
    detach_context();
}

void close_context(void)
{
    ep_context *context = detach_context();
    ep_close(&context);
}

static outcome with_context(const options *options, context_opener *opener, context_work *work)
{
    ep_context *context;
    ep_error error;
    if (open_with(&options->params, opener, &context, &error) != EP_OK ||
        work(context, options, &error) != EP_OK)
        report_error(&error);
    close_context();
    return report_outcome();
}

outcome run_on_context(const options *options, context_work *work)
{
    return with_context(options, ep_open, work);
}

outcome run_on_opencl(const options *given, context_opener *opener, context_work *work)
{
    options options = *given;
    if (options.params.device == EP_DEVICE_CPU)
        return wrong_usage("this command is for OpenCL devices; --device cpu has no kernels");
    if (options.params.device == EP_DEVICE_AUTO)
        options.params.device = EP_DEVICE_OPENCL;
    return with_context(&options, opener, work);
}
