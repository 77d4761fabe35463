/* Collects what the command has done, for its exit status and JSON report. It is thread-safe. */
#ifndef EP_CLI_REPORT_H
#define EP_CLI_REPORT_H

#include "cli/options.h"

#include <jansson.h>

typedef struct tally {
    uint64_t done, failed, skipped;
    uint64_t of_other_input; /* outputs that were replaced, and had been made from that */
} tally;

void report_start(void);
void report_filter(const options *options);

/* For a run that may never end: the lists of failures and warnings drop their oldest entries. */
void report_keep_latest(void);

void report_done(uint64_t frames);
void report_replaced_other_input(void);
void report_skipped(const char *input, const char *why);

/* These three also print the message for the user. */
void report_warning(const char *input, const char *reason);
void report_failure(const char *input, const char *reason);
void report_error(const ep_error *error);

/* Tells the user, and gives WRONG_USAGE. No report follows. */
EP_PRINTF(1) outcome wrong_usage(const char *format, ...);

/* Sets a key of the report, and takes the reference. NULL, as from a failed call, is an error. */
void report_set(const char *key, json_t *value);

/* Records a context's device, and adds its counts to those of any before it. */
void report_context(const ep_info *info);

tally report_tally(void);
double report_seconds(void);
outcome report_outcome(void);

/* "<n> <noun>s in <time>", what failed or was skipped, and the device. */
void report_summary(const char *noun);

/* Only the first call writes. `path` is "-" for standard output. */
void report_write(const char *path, const options *options);

/* Any bytes as a JSON string. */
json_t *json_text(const char *bytes);

/* null for NaN and infinity. */
json_t *json_measure(double value);

#endif
