#ifndef EP_CLI_BENCH_STAGES_H
#define EP_CLI_BENCH_STAGES_H

#include "cli/report.h"

/* Takes a folder's images through `run` one step at a time, and adds their times as `folder`. */
ep_status time_folder_stages(ep_context *context, const options *options, json_t *results,
                             ep_error *error);

#endif
