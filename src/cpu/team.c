#include "cpu/team.h"

#include "base/pages.h"
#include "base/threads.h"
#include "cpu/finish.h"

#include <stdlib.h>

/* Neighbouring bands both blur the rows at their boundary, so thin bands waste work. */
enum {
    BAND_PIXELS = 1 << 17,
    MIN_BAND_ROWS = 64,
    TAIL_BAND_DIVISOR = 4,
};

/* How far a lane that has been idle may go ahead of the busy ones: a 720p frame passes whole. */
static const uint64_t HEAD_START_PIXELS = 1 << 20;

/* A thread works only while it holds one of these, so no more run than were asked for. */
typedef struct workspace {
    ep_band_scratch scratch;
    struct workspace *next_free;
} workspace;

struct ep_team {
    int size;
    pthread_t *threads;
    workspace *workspaces;

    pthread_mutex_t mutex; /* guards the rest, and the progress of every job */
    pthread_cond_t has_work, job_done;
    TAILQ_HEAD(, ep_progress) unclaimed; /* jobs with rows that no thread has taken */
    uint64_t served;                     /* what the lanes that are busy have had */
    workspace *free_workspaces;
    bool is_closing;
};

static int height_of(const ep_progress *progress)
{
    return progress->job->input.height;
}

static int full_band_rows(const ep_job *job)
{
    const ep_view first = ep_view_of(&job->input, 0);
    const int rows = BAND_PIXELS / (int)ep_row_bytes(&first);
    return EP_MIN(EP_MAX(MIN_BAND_ROWS, rows), ep_tallest_band(job));
}

static int thinnest_band_rows(const ep_progress *progress)
{
    return EP_MAX(progress->band_rows / TAIL_BAND_DIVISOR, 1);
}

/* Bands grow thinner when the work is about to run out, so that the threads finish together. */
static int next_band_rows(const ep_team *team, const ep_progress *progress)
{
    const int unclaimed = height_of(progress) - progress->next_row;
    const int most = EP_MIN(progress->band_rows, unclaimed);
    if (team->size == 1 || TAILQ_NEXT(TAILQ_FIRST(&team->unclaimed), link))
        return most;
    return EP_MIN(most, EP_MAX(unclaimed / (2 * team->size), thinnest_band_rows(progress)));
}

/* NULL if no job has rows left to take. */
static ep_progress *next_in_turn(const ep_team *team)
{
    ep_progress *next = TAILQ_FIRST(&team->unclaimed), *other;
    TAILQ_FOREACH (other, &team->unclaimed, link)
        if (other->job->lane->served < next->job->lane->served)
            next = other;
    return next;
}

static void charge_lane(ep_team *team, const ep_job *job, int rows)
{
    team->served = EP_MAX(team->served, next_in_turn(team)->job->lane->served);
    job->lane->served += (uint64_t)rows * (uint64_t)job->input.width;
}

/* This and the next are called with the mutex, which they leave for the work itself. */
static void finish_job(ep_team *team, ep_progress *progress)
{
    const ep_job *job = progress->job;
    if (ep_traits_of(&job->filter->plan)->finishes_on_host) {
        pthread_mutex_unlock(&team->mutex);
        ep_finish_on_host(job, progress->kernels, &job->output);
        pthread_mutex_lock(&team->mutex);
    }
    progress->is_done = true;
    pthread_cond_broadcast(&team->job_done);
}

static void run_band(ep_team *team, ep_progress *progress, workspace *workspace)
{
    const int first_row = progress->next_row, rows = next_band_rows(team, progress);
    charge_lane(team, progress->job, rows);
    progress->next_row += rows;
    if (progress->next_row == height_of(progress))
        TAILQ_REMOVE(&team->unclaimed, progress, link);

    pthread_mutex_unlock(&team->mutex);
    ep_filter_band(progress->job, progress->kernels, first_row, first_row + rows,
                   &workspace->scratch);
    pthread_mutex_lock(&team->mutex);

    progress->rows_left -= rows;
    if (progress->rows_left == 0)
        finish_job(team, progress);
}

static workspace *take_workspace(ep_team *team)
{
    workspace *taken = team->free_workspaces;
    team->free_workspaces = taken->next_free;
    return taken;
}

static void return_workspace(ep_team *team, workspace *workspace)
{
    workspace->next_free = team->free_workspaces;
    team->free_workspaces = workspace;
}

static void *work(void *argument)
{
    ep_team *team = argument;
    pthread_mutex_lock(&team->mutex);
    while (!team->is_closing) {
        if (TAILQ_EMPTY(&team->unclaimed) || !team->free_workspaces) {
            pthread_cond_wait(&team->has_work, &team->mutex);
            continue;
        }
        workspace *workspace = take_workspace(team);
        while (!TAILQ_EMPTY(&team->unclaimed))
            run_band(team, next_in_turn(team), workspace);
        return_workspace(team, workspace);
    }
    pthread_mutex_unlock(&team->mutex);
    return NULL;
}

void ep_team_start(ep_team *team, const ep_job *job, const ep_row_kernels *kernels,
                   ep_progress *progress)
{
    *progress = (ep_progress){.job = job,
                              .kernels = kernels,
                              .band_rows = full_band_rows(job),
                              .rows_left = job->input.height};
    ep_fetching_begin(job);
    const int bands =
        (int)ep_divide_up((size_t)progress->rows_left, (size_t)thinnest_band_rows(progress));

    pthread_mutex_lock(&team->mutex);
    if (job->lane->served + HEAD_START_PIXELS < team->served)
        job->lane->served = team->served - HEAD_START_PIXELS;
    TAILQ_INSERT_TAIL(&team->unclaimed, progress, link);
    pthread_mutex_unlock(&team->mutex);
    for (int wanted = EP_MIN(bands, team->size) - job->is_awaited; wanted > 0; wanted--)
        pthread_cond_signal(&team->has_work);
}

/* Where it is another's turn and no workspace is spare, the caller leaves its own to the team. */
static void help_with(ep_team *team, ep_progress *progress)
{
    workspace *workspace = take_workspace(team);
    while (progress->next_row < height_of(progress) &&
           (team->free_workspaces || next_in_turn(team)->job->lane == progress->job->lane))
        run_band(team, progress, workspace);
    return_workspace(team, workspace);
    /* A thread that was woken for another job may have found no workspace. */
    if (!TAILQ_EMPTY(&team->unclaimed))
        pthread_cond_signal(&team->has_work);
}

void ep_team_wait(ep_team *team, ep_progress *progress)
{
    pthread_mutex_lock(&team->mutex);
    if (progress->job->is_awaited && team->free_workspaces)
        help_with(team, progress);
    while (!progress->is_done)
        pthread_cond_wait(&team->job_done, &team->mutex);
    pthread_mutex_unlock(&team->mutex);
}

void ep_team_close(ep_team *team)
{
    pthread_mutex_lock(&team->mutex);
    team->is_closing = true;
    pthread_cond_broadcast(&team->has_work);
    pthread_mutex_unlock(&team->mutex);
    for (int i = 0; i < team->size; i++)
        pthread_join(team->threads[i], NULL);
    pthread_cond_destroy(&team->has_work);
    pthread_cond_destroy(&team->job_done);
    pthread_mutex_destroy(&team->mutex);
    free(team->workspaces);
    free(team->threads);
    free(team);
}

static ep_status start_threads(ep_team *team, int count, ep_error *error)
{
    team->threads = calloc((size_t)count, sizeof *team->threads);
    /* A workspace has room for the widest frame, and most frames use little of it. */
    team->workspaces =
        ep_pages_alloc_sparse(_Alignof(workspace), (size_t)count * sizeof(workspace));
    if (!team->threads || !team->workspaces)
        return ep_out_of_memory(error);
    for (int i = 0; i < count; i++)
        return_workspace(team, &team->workspaces[i]);
    for (; team->size < count; team->size++)
        EP_TRY(ep_small_thread_start(&team->threads[team->size], work, team, error));
    return EP_OK;
}

static ep_status open_exactly(int threads, int *started, ep_team **opened, ep_error *error)
{
    ep_team *team = calloc(1, sizeof *team);
    if (!team)
        return ep_out_of_memory(error);
    pthread_mutex_init(&team->mutex, NULL);
    pthread_cond_init(&team->has_work, NULL);
    pthread_cond_init(&team->job_done, NULL);
    TAILQ_INIT(&team->unclaimed);

    const ep_status status = start_threads(team, threads, error);
    *started = team->size;
    if (status == EP_OK)
        *opened = team;
    else
        ep_team_close(team);
    return status;
}

ep_status ep_team_open(int *threads, ep_team **opened, ep_error *error)
{
    for (;;) {
        int started = 0;
        const ep_status status = open_exactly(*threads, &started, opened, error);
        if (status == EP_OK || started == 0)
            return status;
        /* Taking every thread that there is would leave none for the rest of the process. */
        *threads = EP_MAX(started / 3, 1);
    }
}
