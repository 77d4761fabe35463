/* `bench --compare`: this run beside a saved report, of this release or an earlier one. */
#ifndef EP_CLI_BENCH_COMPARISON_H
#define EP_CLI_BENCH_COMPARISON_H

#include "cli/options.h"

#include <jansson.h>

/* Fails for any file but a report of `bench` that has rows. The caller frees *saved. */
ep_status comparison_load(const char *path, json_t **saved, ep_error *error);

/* Shows the rows that both runs have, and adds them to `results` as `comparison`. */
void comparison_show(const json_t *saved, const options *options, json_t *results);

#endif
