#ifndef EP_CLI_COMMANDS_H
#define EP_CLI_COMMANDS_H

#include "cli/options.h"

outcome run_command(const options *options); /* and score */
outcome stream_command(const options *options);
outcome bench_command(const options *options);
outcome precompile_command(const options *given);
outcome tune_command(const options *options);
outcome doctor_command(const options *options);

#endif
