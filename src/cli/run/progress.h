/* A bar with the rate and the time left, on a terminal. One thread at a time. */
#ifndef EP_CLI_RUN_PROGRESS_H
#define EP_CLI_RUN_PROGRESS_H

#include <stdbool.h>
#include <stddef.h>

typedef struct progress {
    bool is_shown;
    size_t total, finished, worked; /* worked: finished, and not just skipped */
    double start, last_drawn;
} progress;

progress progress_start(size_t total);
void progress_step(progress *progress, bool was_work);
void progress_end(const progress *progress);

#endif
