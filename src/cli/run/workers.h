#ifndef EP_CLI_RUN_WORKERS_H
#define EP_CLI_RUN_WORKERS_H

#include "cli/run/operands.h"

/* Filters every input. One that fails is reported; an error is what ended the run. */
ep_status workers_run(const options *options, run_plan *plan, ep_error *error);

#endif
