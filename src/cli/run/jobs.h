/* The inputs that are in hand, from when a worker takes one until it ends. It is thread-safe. */
#ifndef EP_CLI_RUN_JOBS_H
#define EP_CLI_RUN_JOBS_H

#include "base/list.h"
#include "base/wait.h"
#include "cli/run/event_log.h"
#include "cli/run/input.h"
#include "cli/run/operands.h"
#include "cli/run/progress.h"
#include "cli/run/scores.h"
#include "image/alpha.h"

/* One page. A frame's tag points to its own. */
typedef struct item {
    struct job *job;
    file_pair pair;
    ending ending;
    char *reason; /* for that, or a warning, or NULL */
    alpha_step alpha;
    origin origin;
    score score;
} item;

/* One worker takes all of a file's pages, so that the file is listed and summed once. */
typedef struct job {
    EP_LINK_OF(job) in_hand;
    size_t holds; /* one for each item that has not ended, and one while a worker has it */
    bool is_returned;
    size_t count;
    item items[];
} job;

typedef struct jobs {
    const options *options;
    run_plan *plan;
    pthread_mutex_t planning; /* guards the plan and `next`, and is taken first */
    size_t next;              /* of the plan's pairs */

    ep_monitor monitor;      /* guards the rest */
    EP_LIST_OF(job) in_hand; /* in the order of the inputs */
    size_t returned;
    size_t unended; /* items */
    ep_error stop;  /* why no more files are started */
    progress progress;
} jobs;

void jobs_init(jobs *jobs, const options *options, run_plan *plan);

/* Gives what stopped the run. */
ep_status jobs_finish(jobs *jobs, ep_error *error);

/* NULL if there is none left, or none at the moment and `waits` is false. */
job *jobs_take(jobs *jobs, bool waits);

/* When the worker has started all that it will. The job may then be gone. */
void jobs_let_go(jobs *jobs, job *job);

/* For whoever has the item. Without memory for it, the events lack it. */
void item_set_reason(item *item, const char *reason);

/* The item may then be gone. */
void jobs_end_item(jobs *jobs, item *item, ending ending);

/* The items in hand that have not ended, or `most` if there are more. */
int jobs_count_unended(jobs *jobs, int most);

void jobs_stop(jobs *jobs, const ep_error *why);
bool jobs_are_stopping(jobs *jobs);

/* While no worker runs: forgets the stop, and offers again the jobs that have not ended. */
void jobs_start_again(jobs *jobs);

#endif
