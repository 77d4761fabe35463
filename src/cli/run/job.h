#ifndef EP_CLI_RUN_JOB_H
#define EP_CLI_RUN_JOB_H

#include "cli/run/outputs.h"

/* Filters every file of the batch. One that fails is reported; an error is what ended the job. */
ep_status job_run(const options *options, const batch *batch, outputs *outputs, ep_error *error);

#endif
