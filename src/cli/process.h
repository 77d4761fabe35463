/* What every command uses. */
#ifndef EP_CLI_PROCESS_H
#define EP_CLI_PROCESS_H

#include "cli/messages.h"
#include "cli/open_context.h"
#include "cli/report.h"
#include "cli/standard_streams.h"

#endif
