#include "cli/run/jobs.h"

#include "cli/report.h"
#include "cli/run/kin.h"
#include "cli/signals.h"
#include "cli/standard_streams.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void jobs_init(jobs *jobs, const options *options, run_plan *plan)
{
    *jobs = (struct jobs){
        .options = options, .plan = plan, .progress = progress_start(plan->pairs.count)};
    const bool prints_lines =
        options->params.score ||
        (options->events && is_standard_stream(options->events, STDOUT_FILENO));
    /* A live list has no total, and lines on the terminal would run into the bar. */
    if (plan->list.is_live || (prints_lines && isatty(fileno(standard_output()))))
        jobs->progress.is_shown = false;
    pthread_mutex_init(&jobs->planning, NULL);
    ep_monitor_init(&jobs->monitor);
}

static void retire(jobs *jobs, job *job)
{
    EP_LIST_REMOVE(&jobs->in_hand, job, in_hand);
    for (size_t i = 0; i < job->count; i++) {
        if (jobs->options->params.score && job->items[i].ending == DONE)
            score_print(jobs->options, &job->items[i].pair, job->items[i].score);
        file_pair_free(&job->items[i].pair);
        free(job->items[i].reason);
    }
    free(job);
}

ep_status jobs_finish(jobs *jobs, ep_error *error)
{
    for (job *job = jobs->in_hand.first, *next; job; job = next) {
        next = job->in_hand.next;
        retire(jobs, job);
    }
    progress_end(&jobs->progress);
    ep_monitor_destroy(&jobs->monitor);
    pthread_mutex_destroy(&jobs->planning);
    return ep_pass_on(error, &jobs->stop);
}

int jobs_count_unended(jobs *jobs, int most)
{
    ep_monitor_enter(&jobs->monitor);
    const size_t count = jobs->unended;
    ep_monitor_leave(&jobs->monitor);
    return (int)EP_MIN(count, (size_t)most);
}

void jobs_stop(jobs *jobs, const ep_error *why)
{
    ep_monitor_enter(&jobs->monitor);
    if (jobs->stop.status == EP_OK)
        jobs->stop = *why;
    ep_monitor_notify(&jobs->monitor);
    ep_monitor_leave(&jobs->monitor);
}

bool jobs_are_stopping(jobs *jobs)
{
    ep_monitor_enter(&jobs->monitor);
    const bool result = jobs->stop.status != EP_OK || signals_caught();
    ep_monitor_leave(&jobs->monitor);
    return result;
}

void jobs_start_again(jobs *jobs)
{
    jobs->stop.status = EP_OK;
    job *job;
    EP_LIST_EACH (job, &jobs->in_hand, in_hand) {
        job->is_returned = job->holds > 0;
        jobs->returned += job->is_returned;
    }
}

static job *take_returned(jobs *jobs)
{
    ep_monitor_enter(&jobs->monitor);
    job *job = jobs->returned ? jobs->in_hand.first : NULL;
    while (job && !job->is_returned)
        job = job->in_hand.next;
    if (job) {
        job->is_returned = false;
        job->holds++;
        jobs->returned--;
    }
    ep_monitor_leave(&jobs->monitor);
    return job;
}

/* The job takes its pairs over from the plan. */
static ep_status take_planned(jobs *jobs, job **taken, ep_error *error)
{
    file_pair *pairs = jobs->plan->pairs.at + jobs->next;
    size_t count = 1;
    while (jobs->next + count < jobs->plan->pairs.count && pairs[count].page > 1 &&
           !jobs->options->page)
        count++;
    job *job = *taken = calloc(1, sizeof *job + count * sizeof(item));
    if (!job)
        return ep_out_of_memory(error);
    job->count = count;
    job->holds = count + 1;
    for (size_t i = 0; i < count; i++) {
        job->items[i] = (item){.job = job, .pair = pairs[i]};
        pairs[i] = (file_pair){0};
    }
    jobs->next += count;
    ep_monitor_enter(&jobs->monitor);
    EP_LIST_APPEND(&jobs->in_hand, job, in_hand);
    jobs->unended += count;
    ep_monitor_leave(&jobs->monitor);
    return EP_OK;
}

static bool has_kin_in_hand(const jobs *jobs, const kin *kin)
{
    const job *job;
    EP_LIST_EACH (job, &jobs->in_hand, in_hand)
        if (job->holds > 0 && kin_includes(kin, job->items[0].pair.input))
            return true;
    return false;
}

/*
 * New names wait for the jobs with which they could share an output, and for no others. So a file
 * that was written twice is done in that order, and the disk shows the guards all that went before.
 */
static ep_status wait_for_kin(jobs *jobs, bool *are_done, ep_error *error)
{
    kin kin;
    EP_TRY(kin_of(&jobs->plan->arrivals, &kin, error));
    ep_monitor_enter(&jobs->monitor);
    if (has_kin_in_hand(jobs, &kin))
        ep_monitor_wait_until(&jobs->monitor, ep_deadline(0.1), &(ep_hooks){0}, NULL);
    *are_done = !has_kin_in_hand(jobs, &kin);
    ep_monitor_leave(&jobs->monitor);
    kin_free(&kin);
    return EP_OK;
}

/* It returns within a moment, whether or not there is more. */
static ep_status plan_more(jobs *jobs, ep_error *error)
{
    run_plan *plan = jobs->plan;
    if (!plan->arrivals.count)
        return file_list_read(&plan->list, &plan->arrivals, error);
    bool may_start;
    EP_TRY(wait_for_kin(jobs, &may_start, error));
    if (!may_start)
        return EP_OK;
    jobs->next = 0;
    return run_plan_take_arrivals(plan, jobs->options, error);
}

/* This outranks a failure of the GPU, after which a plan that is half made would be worked on. */
static void stop_for_good(jobs *jobs, const ep_error *why)
{
    ep_monitor_enter(&jobs->monitor);
    jobs->stop = *why;
    ep_monitor_leave(&jobs->monitor);
}

/* Whoever waits has the plan to itself. It holds no job then, so the others have none to miss. */
job *jobs_take(jobs *jobs, bool waits)
{
    const run_plan *plan = jobs->plan;
    if ((waits || !plan->list.is_live ? pthread_mutex_lock(&jobs->planning)
                                      : pthread_mutex_trylock(&jobs->planning)) != 0)
        return NULL;
    job *job = NULL;
    while (!job && !jobs_are_stopping(jobs) && !(job = take_returned(jobs))) {
        ep_error error;
        const bool is_planned = jobs->next < plan->pairs.count;
        if (!is_planned && !(waits && (plan->list.is_open || plan->arrivals.count)))
            break;
        if ((is_planned ? take_planned(jobs, &job, &error) : plan_more(jobs, &error)) != EP_OK)
            stop_for_good(jobs, &error);
    }
    pthread_mutex_unlock(&jobs->planning);
    return job;
}

/* The first page with the highest ending, or the first of those with a reason, speaks for all. */
static void tell_of(const job *job)
{
    const item *chief = job->items;
    json_t *outputs = json_array();
    for (const item *item = job->items; item < job->items + job->count; item++) {
        if (item->ending > chief->ending || (item->ending == chief->ending && !chief->reason))
            chief = item;
        if (item->ending != FAILED &&
            json_array_append_new(outputs, json_text(item->pair.output)) != 0) {
            json_decref(outputs);
            outputs = NULL;
        }
    }
    events_tell(chief->pair.input, outputs, chief->ending, chief->reason);
}

static void drop_hold(jobs *jobs, job *job)
{
    if (--job->holds > 0)
        return;
    if (jobs->options->events)
        tell_of(job);
    /* Jobs end in any order, but leave in that of the inputs. */
    for (struct job *first = jobs->in_hand.first, *next; first && !first->holds; first = next) {
        next = first->in_hand.next;
        retire(jobs, first);
    }
    ep_monitor_notify(&jobs->monitor);
}

void jobs_let_go(jobs *jobs, job *job)
{
    ep_monitor_enter(&jobs->monitor);
    drop_hold(jobs, job);
    ep_monitor_leave(&jobs->monitor);
}

void item_set_reason(item *item, const char *reason)
{
    free(item->reason);
    item->reason = strdup(reason);
}

void jobs_end_item(jobs *jobs, item *item, ending ending)
{
    ep_monitor_enter(&jobs->monitor);
    item->ending = ending;
    jobs->unended--;
    progress_step(&jobs->progress, ending != SKIPPED);
    drop_hold(jobs, item->job);
    ep_monitor_leave(&jobs->monitor);
}
