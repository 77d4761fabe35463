/* What `bench` prints. It is drawn from the results, as the report has them. */
#ifndef EP_CLI_BENCH_EXPLAIN_H
#define EP_CLI_BENCH_EXPLAIN_H

#include "cli/bench/verdict.h"
#include "cli/measuring/contest.h"

typedef struct row_name {
    const char *key, *meaning;
} row_name;

/* In the order of the table, and then one whose key is NULL. */
extern const row_name ROW_NAMES[];

/* 0 if there is none. */
double row_figure(const json_t *results, const char *row, const char *figure);

/* What an `auto` context did with the frames of one way. */
typedef struct auto_choice {
    bool is_gpu;
    char reason[sizeof((ep_info *)0)->reason];
} auto_choice;

/* Each shows its verdict and adds it to `results`. `choices` has the queue and the plain call. */
void explain_auto(const auto_choice *choices, const contest *contest, json_t *results);
void explain_devices(const findings *findings, const ep_params *params, json_t *results);

/* The table, what each row measures, and whatever else `results` has. */
void explain_results(const json_t *results);

#endif
