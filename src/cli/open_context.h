/* The one context that a command has open: the report describes it, and a signal cleans it up. */
#ifndef EP_CLI_OPEN_CONTEXT_H
#define EP_CLI_OPEN_CONTEXT_H

#include "cli/options.h"

/* A copy of `params` whose callbacks print the library's log, and cancel waits after a signal. */
ep_params with_callbacks(const ep_params *params);

/* Only one context may be open at a time. Closing it adds it to the report. */
ep_status open_context(const ep_params *params, ep_context **context, ep_error *error);
void close_context(void);

/* The user's parameters changed to native code, with no lock file and no change to the clocks. */
ep_params native_params(const ep_params *params);

/* Opens a context, calls `work` on it, reports any error, and closes the context. */
typedef ep_status context_work(ep_context *context, const options *options, ep_error *error);
outcome run_on_context(const options *options, context_work *work);

/* The same for a command that needs OpenCL: `--device auto` does not fall back to native code. */
typedef ep_status context_opener(const ep_params *params, ep_context **context, ep_error *error);
outcome run_on_opencl(const options *given, context_opener *opener, context_work *work);

/*
 * Any thread may call these two, and neither waits for the driver. Both restore the clocks.
 * Retiring also adds the context to the report and forgets it, without closing it.
 */
void restore_context_clocks(void);
void retire_context(void);

#endif
