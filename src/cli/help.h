/* What one command's --help says of the options that it shares with others. */
#ifndef EP_CLI_HELP_H
#define EP_CLI_HELP_H

#include "cli/options.h"

/* The option in this command's words. Its `help` is NULL if it does nothing for the command. */
ep_option help_for(command_id command, const ep_option *option);

#endif
