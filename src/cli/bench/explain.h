/* The words after the table of `bench`. They are drawn from its results. */
#ifndef EP_CLI_BENCH_EXPLAIN_H
#define EP_CLI_BENCH_EXPLAIN_H

#include "cli/bench/verdict.h"
#include "cli/options.h"

#include <jansson.h>

/* Says what each row in `results` measures. */
void explain_rows(const json_t *results);

/* Completes `findings`, which has the native times of an OpenCL run. Shows and adds the verdict. */
void explain_verdict(findings *findings, const options *options, json_t *results);

#endif
