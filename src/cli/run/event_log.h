/* Tells how each input ends, as a line of JSON for --events. It is thread-safe. */
#ifndef EP_CLI_RUN_EVENT_LOG_H
#define EP_CLI_RUN_EVENT_LOG_H

#include "cli/options.h"

#include <jansson.h>

/* Of an input with several pages, the highest counts. */
typedef enum ending {
    NOT_YET,
    SKIPPED,
    DONE,
    FAILED,
} ending;

/*
 * Gives EP_ERROR_ARGUMENT if the file is no place for events. They are then held back until
 * events_release(), since wrong usage must touch nothing. Both do nothing without --events.
 */
ep_status events_hold(const options *options, ep_error *error);
ep_status events_release(const options *options, ep_error *error);

/* Takes the reference to `outputs`. `reason` may be NULL. */
void events_tell(const char *input, json_t *outputs, ending ending, const char *reason);

/* For an input that ends before any work on it. These tell the report too. */
void input_skipped(const char *input, const char *why);
void input_failed(const char *input, const char *reason);

#endif
