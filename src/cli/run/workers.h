#ifndef EP_CLI_RUN_WORKERS_H
#define EP_CLI_RUN_WORKERS_H

#include "cli/run/outputs.h"

/* Filters every input. One that fails is reported; an error is what ended the run. */
ep_status workers_run(const options *options, const file_pairs *pairs, outputs *outputs,
                      ep_error *error);

#endif
