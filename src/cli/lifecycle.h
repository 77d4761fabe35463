/* What happens before and after every command. */
#ifndef EP_CLI_LIFECYCLE_H
#define EP_CLI_LIFECYCLE_H

#include "cli/options.h"

/* Runs the command, writes the report and exits, or dies by the signal that was caught. */
_Noreturn void run_and_exit(const command *command, const options *options);

#endif
