/* The one context that a command has open: the report describes it, and a signal cleans it up. */
#ifndef EP_CLI_OPEN_CONTEXT_H
#define EP_CLI_OPEN_CONTEXT_H

#include "cli/options.h"
#include "pipeline/internal.h"

/* `params` with the command's log and its response to signals. */
ep_params with_callbacks(const ep_params *params);

/* One at a time. */
ep_status open_context(const ep_params *params, ep_context **context, ep_error *error);
void close_context(void);

/* The user's parameters for native code beside, or after, their device. */
ep_params native_params(const ep_params *params);

/* Does a command's work on a context, and reports its error. */
typedef ep_status context_work(ep_context *context, const options *options, ep_error *error);
outcome run_on_context(const options *options, context_work *work);

/* The same for a command that needs OpenCL, under `auto` too. */
outcome run_on_opencl(const options *given, ep_open_mode mode, context_work *work);

/* For any thread, and neither waits for the driver. Retiring also adds the context to the report.
 */
void restore_context_clocks(void);
void retire_context(void);

#endif
