/* Standard input, output and error, and the names by which a user can mean them. */
#ifndef EP_CLI_STANDARD_STREAMS_H
#define EP_CLI_STANDARD_STREAMS_H

#include "base/files.h"

/* Call it first. Descriptor 1 then leads to standard error, since drivers print on it. */
ep_status standard_output_set_aside(ep_error *error);

/* The real standard output. */
FILE *standard_output(void);

/* Prints a line on standard output, or on standard error after standard_output_take(). */
EP_PRINTF(1) void show(const char *format, ...);
void standard_output_take(void);

/* The same after a label, and wrapped to 80 columns under its own first word. */
EP_PRINTF(2) void show_wrapped(const char *label, const char *format, ...);

/* Whether an operand is absent, or is any name of standard input or output. */
bool is_standard_stream(const char *path, int descriptor);

/* A path to the file that an operand stands for: itself, or the standard stream that it names. */
ep_path file_behind(const char *operand, int descriptor);

/* The descriptor of standard output or standard error if it is open on this file, or else -1. */
int standard_stream_at(const char *path);

/* For one input and one output, which may be standard streams: refuses what would mix or lose data.
 */
ep_status check_standard_streams(const char *input, const char *output, const char *report,
                                 ep_error *error);

#endif
