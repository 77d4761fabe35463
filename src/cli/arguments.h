/* From the command line to options. */
#ifndef EP_CLI_ARGUMENTS_H
#define EP_CLI_ARGUMENTS_H

#include "cli/options.h"

/* Exits on wrong usage, --help and --version. argv[0] is the command's name. */
void arguments_parse(const command *command, int argc, char **argv, options *options);

#endif
