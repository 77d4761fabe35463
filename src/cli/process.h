/* What every command shares: its standard output, its context, and one way to end. */
#ifndef EP_CLI_PROCESS_H
#define EP_CLI_PROCESS_H

#include "cli/messages.h"
#include "cli/report.h"

/* Runs the command, writes the report and exits, or dies by the signal that was caught. */
_Noreturn void process_run(const command *command, const options *options);

/* The real standard output. Descriptor 1 leads to standard error, since drivers print on it. */
FILE *process_output(void);

/* Whether an operand is absent, or is any name of standard input or output. */
bool is_standard_stream(const char *path, int descriptor);

/* A line for people on standard output, or on standard error if the report goes there. */
EP_PRINTF(1) void show(const char *format, ...);

/* Tells the user, and gives WRONG_USAGE. */
EP_PRINTF(1) outcome wrong_usage(const char *format, ...);

/* `params` with the command's log and its response to signals. */
ep_params process_params(const ep_params *params);

/* Opens the context that the report describes and a signal cleans up. One at a time. */
ep_status process_open(const ep_params *params, ep_context **context, ep_error *error);
void process_close(void);

/* The user's parameters for native code beside, or after, their device. */
ep_params native_params(const ep_params *params);

/* Does a command's work on a context, and reports its error. */
typedef ep_status context_work(ep_context *context, const options *options, ep_error *error);
outcome process_with_context(const options *options, context_work *work);

/* The same for a command that needs OpenCL, under `auto` too. */
outcome process_with_opencl(const options *given, context_work *work);

#endif
