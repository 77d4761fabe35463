#include "cpu/team.h"

#include "base/cores.h"
#include "base/pages.h"
#include "base/threads.h"
#include "base/wait.h"

#include <stdlib.h>
#include <string.h>

/* How far a lane that has been idle may go ahead of the busy ones: a 720p frame passes whole. */
static const uint64_t HEAD_START_PIXELS = 1 << 20;

enum {
    /* A deal is not interrupted, so a job that comes later may wait for so many bands. */
    MOST_DEALT_BANDS_EACH = 3,
    /* How long a thread stays awake for work that is about to come, in microseconds. */
    PATIENCE_BETWEEN_CALLS = 100,
    PATIENCE_BETWEEN_STEPS = 500,
    PATIENCE_WITH_BIG_CORES = 20,
};

/* A thread works only while it holds one of these, so no more run than were asked for. */
typedef struct workspace {
    ep_band_scratch scratch;
    struct workspace *next_free;
} workspace;

/* What threads read without the mutex. It is written with it. */
typedef struct notices {
    _Alignas(EP_CACHE_LINE) atomic_uint posted; /* counts deals and summonses */
    atomic_uint summonses;                      /* to work that needs the mutex */
    atomic_int patience;
    ep_deal deal;
    ep_progress *dealt; /* until its step ends, so a thread that holds a band of it may look */
    _Alignas(EP_CACHE_LINE) atomic_uint steps_ended;
} notices;

struct ep_team {
    notices notices;
    int size;
    int most_lingering; /* they and a caller each have a core */
    pthread_t *threads;
    workspace *workspaces;
    ep_cores cores;

    pthread_mutex_t mutex;             /* guards the rest, and the progress of every job */
    EP_LIST_OF(ep_progress) unclaimed; /* jobs with rows that are neither taken nor dealt */
    uint64_t served;                   /* what the lanes that are busy have had */
    workspace *free_workspaces;
    int lingering, sleeping;
    int steps_to_come;   /* in awaited jobs, those that will be cut into bands */
    double last_return;  /* from an awaited job */
    bool is_called_back; /* the newest job is awaited, and came straight after that */
    bool is_deal_open;   /* no thread has yet found it empty */
    bool is_closing;
    pthread_cond_t has_work, has_advanced;
};

/* NULL if no job has rows left to take. */
static ep_progress *next_in_turn(const ep_team *team)
{
    ep_progress *next = team->unclaimed.first, *other;
    EP_LIST_EACH (other, &team->unclaimed, link)
        if (ep_job_of(other)->lane->served < ep_job_of(next)->lane->served)
            next = other;
    return next;
}

static void charge_lane(ep_team *team, const ep_job *job, int rows)
{
    team->served = EP_MAX(team->served, ep_job_of(next_in_turn(team))->lane->served);
    job->lane->served += (uint64_t)rows * (uint64_t)job->input.width;
}

static ep_stretch claim(ep_team *team, ep_progress *progress, int most_rows)
{
    const ep_stretch rows = ep_progress_claim(progress, most_rows);
    if (progress->step->kind == EP_STEP_OWN_ROWS)
        charge_lane(team, ep_job_of(progress), rows.end - rows.first);
    if (ep_unclaimed_rows(progress) == 0)
        EP_LIST_REMOVE(&team->unclaimed, progress, link);
    return rows;
}

static bool has_work(const ep_team *team)
{
    return team->is_deal_open || team->unclaimed.first;
}

static bool is_only_work(const ep_team *team)
{
    return !team->unclaimed.first->link.next;
}

static int threads_for(const ep_team *team, const ep_progress *progress)
{
    return EP_MIN(ep_progress_bands(progress), team->size);
}

/* Whether several threads will share this step's last rows, and have nothing to go on with. */
static bool is_running_out(const ep_team *team, const ep_progress *progress)
{
    return is_only_work(team) && threads_for(team, progress) > 1 &&
           ep_unclaimed_rows(progress) <= MOST_DEALT_BANDS_EACH * progress->thickest * team->size;
}

static bool try_to_deal(ep_team *team, ep_progress *progress)
{
    if (team->notices.dealt || !is_running_out(team, progress))
        return false;
    const int shares = threads_for(team, progress);
    team->notices.dealt = progress;
    ep_deal_out(&team->notices.deal, claim(team, progress, EP_MAX_SIDE), shares);
    team->notices.posted++;
    team->is_deal_open = true;
    return true;
}

static void summon(ep_team *team)
{
    team->notices.summonses++;
    team->notices.posted++;
}

/* Threads linger only for a caller that waits, and not for one that pauses, as for a camera. */
static void post_patience(ep_team *team)
{
    const int between_calls = team->is_called_back ? PATIENCE_BETWEEN_CALLS : 0;
    const int patience = team->steps_to_come > 0 ? PATIENCE_BETWEEN_STEPS : between_calls;
    if (team->notices.patience != patience)
        team->notices.patience = patience;
}

/*
 * Calls threads to a step that begins, apart from this one if it `joins`. Those that linger come at
 * once, and the result is how many to wake as well. One stays asleep for a caller that works in
 * its place.
 */
static int offer(ep_team *team, ep_progress *progress, bool joins)
{
    const int wanted = threads_for(team, progress) - joins;
    if (!try_to_deal(team, progress) && wanted > 0)
        summon(team);
    post_patience(team);
    return EP_MIN(wanted - team->lingering, team->sleeping - ep_job_of(progress)->is_awaited);
}

static void wake(ep_team *team, int count)
{
    for (; count > 0; count--)
        pthread_cond_signal(&team->has_work);
}

/* Whether the job's step would keep the big cores waiting for this thread's little one. */
static bool needs_another_core(const ep_team *team, const ep_progress *progress)
{
    return ep_is_on_little_core(&team->cores) && ep_progress_wants_big_core(progress) &&
           is_only_work(team);
}

/* From here on, functions that are called with the mutex leave it for whatever takes time. */
static void end_step(ep_team *team, ep_progress *progress)
{
    if (team->notices.dealt == progress) {
        team->notices.dealt = NULL;
        team->is_deal_open = false;
    }
    ep_progress_advance(progress);
    const bool is_for_caller =
        ep_job_of(progress)->is_awaited && progress->step->kind == EP_STEP_BANDS;
    team->steps_to_come -= is_for_caller;
    if (is_for_caller || ep_progress_is_done(progress)) {
        pthread_cond_broadcast(&team->has_advanced);
        team->notices.steps_ended++;
    }
    if (ep_progress_is_done(progress))
        return;
    EP_LIST_PREPEND(&team->unclaimed, progress, link);
    const int sleepers = offer(team, progress, true);
    if (sleepers > 0) {
        pthread_mutex_unlock(&team->mutex);
        wake(team, sleepers);
        ep_lock_eagerly(&team->mutex);
    }
}

/* Takes a band, unless the rest of the step can be dealt out. */
static void take_turn(ep_team *team, ep_progress *progress, workspace *workspace, bool moves)
{
    if (try_to_deal(team, progress))
        return;
    const ep_stretch band = claim(
        team, progress, is_running_out(team, progress) ? progress->thinnest : progress->thickest);

    pthread_mutex_unlock(&team->mutex);
    cpu_set_t usual_cores;
    const bool has_moved = moves && ep_enter_big_cores(&team->cores, &usual_cores);
    ep_progress_run(progress, band, &workspace->scratch);
    if (has_moved)
        ep_leave_big_cores(&usual_cores);
    ep_lock_eagerly(&team->mutex);

    if (ep_progress_count_finished(progress, band.end - band.first))
        end_step(team, progress);
}

/* Needs no mutex. Gives the job if this thread has finished the last rows of its step. */
static ep_progress *run_dealt_bands(ep_team *team, workspace *workspace)
{
    const int taker = (int)(workspace - team->workspaces);
    ep_progress *progress = NULL;
    int rows = 0;
    for (ep_stretch band; ep_deal_take(&team->notices.deal, taker, &band);) {
        progress = team->notices.dealt;
        ep_progress_run(progress, band, &workspace->scratch);
        rows += band.end - band.first;
    }
    return progress && ep_progress_count_finished(progress, rows) ? progress : NULL;
}

/*
 * A thread that `lingers` goes from one deal to the next without the mutex. The result is false if
 * it has waited in vain.
 */
static bool work_on_deals(ep_team *team, workspace *workspace, bool lingers)
{
    const notices *notices = &team->notices;
    const unsigned summonses = notices->summonses;
    unsigned seen;
    ep_progress *ended;
    team->lingering += lingers;
    pthread_mutex_unlock(&team->mutex);
    do {
        seen = notices->posted;
        ended = run_dealt_bands(team, workspace);
    } while (lingers && !ended && notices->summonses == summonses &&
             ep_spin_on(&notices->posted, seen, &notices->patience));
    ep_lock_eagerly(&team->mutex);
    team->lingering -= lingers;
    const bool has_news = notices->posted != seen;
    if (!has_news)
        team->is_deal_open = false;
    if (ended)
        end_step(team, ended);
    return !lingers || ended || has_news || notices->summonses != summonses;
}

/* False if none has ended. */
static bool spin_until_a_step_ends(ep_team *team, int microseconds)
{
    const unsigned seen = team->notices.steps_ended;
    const atomic_int limit = microseconds;
    pthread_mutex_unlock(&team->mutex);
    ep_spin_on(&team->notices.steps_ended, seen, &limit);
    ep_lock_eagerly(&team->mutex);
    return team->notices.steps_ended != seen;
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

static bool may_linger(const ep_team *team)
{
    return team->notices.patience > 0 && team->lingering < team->most_lingering &&
           !team->unclaimed.first && !team->is_closing;
}

/* A thread that lingers on a big core can take a step sooner than this one could move there. */
static void let_others_choose_first(ep_team *team)
{
    summon(team);
    spin_until_a_step_ends(team, PATIENCE_WITH_BIG_CORES);
}

static void take_next_turn(ep_team *team, workspace *workspace)
{
    if (team->lingering > 0 && needs_another_core(team, next_in_turn(team)))
        let_others_choose_first(team);
    ep_progress *next = next_in_turn(team);
    if (next)
        take_turn(team, next, workspace, needs_another_core(team, next));
}

static void work_until_idle(ep_team *team)
{
    workspace *workspace = take_workspace(team);
    for (bool expects_more = true; has_work(team) || (expects_more && may_linger(team));) {
        const bool takes_turn = !team->is_deal_open && team->unclaimed.first;
        if (takes_turn)
            take_next_turn(team, workspace);
        expects_more = takes_turn || work_on_deals(team, workspace, may_linger(team));
    }
    return_workspace(team, workspace);
}

static void *work(void *argument)
{
    ep_team *team = argument;
    pthread_mutex_lock(&team->mutex);
    while (!team->is_closing) {
        if (team->free_workspaces)
            work_until_idle(team);
        if (team->is_closing)
            break;
        team->sleeping++;
        pthread_cond_wait(&team->has_work, &team->mutex);
        team->sleeping--;
    }
    pthread_mutex_unlock(&team->mutex);
    return NULL;
}

void ep_team_start(ep_team *team, const ep_job *job, const ep_row_kernels *kernels,
                   ep_progress *progress)
{
    ep_progress_begin(progress, job, kernels);
    ep_lock_eagerly(&team->mutex);
    team->is_called_back = job->is_awaited && team->most_lingering > 0 &&
                           ep_now() < team->last_return + PATIENCE_BETWEEN_CALLS * 1e-6;
    for (const ep_step *step = progress->step; step->kind != EP_STEP_END; step++)
        team->steps_to_come += job->is_awaited && step->kind == EP_STEP_BANDS;
    if (job->lane->served + HEAD_START_PIXELS < team->served)
        job->lane->served = team->served - HEAD_START_PIXELS;
    EP_LIST_APPEND(&team->unclaimed, progress, link);
    const int sleepers = offer(team, progress, job->is_awaited);
    pthread_mutex_unlock(&team->mutex);
    wake(team, sleepers);
}

/*
 * Where it is another's turn and no workspace is spare, the caller leaves its own to the team. It
 * also leaves what needs a big core, as its thread is not the library's to move.
 */
static bool is_callers_turn(const ep_team *team, const ep_progress *progress)
{
    return ep_unclaimed_rows(progress) > 0 && !needs_another_core(team, progress) &&
           (team->free_workspaces ||
            ep_job_of(next_in_turn(team))->lane == ep_job_of(progress)->lane);
}

static void help_with(ep_team *team, ep_progress *progress)
{
    workspace *workspace = take_workspace(team);
    while (!ep_progress_is_done(progress)) {
        if (team->is_deal_open && team->notices.dealt == progress)
            work_on_deals(team, workspace, false);
        else if (is_callers_turn(team, progress))
            take_turn(team, progress, workspace, false);
        else
            break;
    }
    return_workspace(team, workspace);
    /* Work may be left, or a thread that was woken for another job may have found no workspace. */
    if (has_work(team)) {
        summon(team);
        wake(team, 1);
    }
}

/* A caller lingers until the step ends, unless other work could use its core. */
static void await_step(ep_team *team)
{
    const bool lingers = team->most_lingering > 0 && !has_work(team);
    if (!lingers || !spin_until_a_step_ends(team, PATIENCE_BETWEEN_STEPS))
        pthread_cond_wait(&team->has_advanced, &team->mutex);
}

static void see_through(ep_team *team, ep_progress *progress)
{
    while (!ep_progress_is_done(progress)) {
        if (team->free_workspaces)
            help_with(team, progress);
        if (!ep_progress_is_done(progress))
            await_step(team);
    }
    if (team->most_lingering > 0)
        team->last_return = ep_now();
}

void ep_team_wait(ep_team *team, ep_progress *progress)
{
    ep_lock_eagerly(&team->mutex);
    if (ep_job_of(progress)->is_awaited)
        see_through(team, progress);
    while (!ep_progress_is_done(progress))
        pthread_cond_wait(&team->has_advanced, &team->mutex);
    pthread_mutex_unlock(&team->mutex);
}

void ep_team_close(ep_team *team)
{
    pthread_mutex_lock(&team->mutex);
    team->is_closing = true;
    summon(team);
    pthread_cond_broadcast(&team->has_work);
    pthread_mutex_unlock(&team->mutex);
    for (int i = 0; i < team->size; i++)
        pthread_join(team->threads[i], NULL);
    pthread_cond_destroy(&team->has_work);
    pthread_cond_destroy(&team->has_advanced);
    pthread_mutex_destroy(&team->mutex);
    free(team->notices.deal.shares);
    free(team->workspaces);
    free(team->threads);
    free(team);
}

static void *zeroed_lines(size_t bytes)
{
    void *lines = aligned_alloc(EP_CACHE_LINE, bytes);
    return lines ? memset(lines, 0, bytes) : NULL;
}

static ep_status start_threads(ep_team *team, int count, ep_error *error)
{
    team->threads = calloc((size_t)count, sizeof *team->threads);
    /* A workspace has room for the widest frame, and most frames use little of it. */
    team->workspaces =
        ep_pages_alloc_sparse(_Alignof(workspace), (size_t)count * sizeof(workspace));
    team->notices.deal.shares = zeroed_lines((size_t)count * sizeof(ep_share));
    if (!team->threads || !team->workspaces || !team->notices.deal.shares)
        return ep_out_of_memory(error);
    for (int i = 0; i < count; i++)
        return_workspace(team, &team->workspaces[i]);
    for (; team->size < count; team->size++)
        EP_TRY(ep_small_thread_start(&team->threads[team->size], work, team, error));
    return EP_OK;
}

static ep_status open_exactly(int threads, const char *sysfs_root, int *started, ep_team **opened,
                              ep_error *error)
{
    ep_team *team = zeroed_lines(sizeof *team);
    if (!team)
        return ep_out_of_memory(error);
    /* One thread has no others to keep waiting, or to wait for. */
    if (threads > 1) {
        team->cores = ep_cores_find(sysfs_root);
        /* Beyond the cores or a CPU quota, a thread would linger at the cost of one that works. */
        team->most_lingering = threads <= ep_default_threads(sysfs_root) ? threads - 1 : 0;
    }
    pthread_mutex_init(&team->mutex, NULL);
    pthread_cond_init(&team->has_work, NULL);
    pthread_cond_init(&team->has_advanced, NULL);

    const ep_status status = start_threads(team, threads, error);
    *started = team->size;
    if (status == EP_OK)
        *opened = team;
    else
        ep_team_close(team);
    return status;
}

ep_status ep_team_open(int *threads, const char *sysfs_root, ep_team **opened, ep_error *error)
{
    for (;;) {
        int started = 0;
        const ep_status status = open_exactly(*threads, sysfs_root, &started, opened, error);
        if (status == EP_OK || started == 0)
            return status;
        /* Taking every thread that there is would leave none for the rest of the process. */
        *threads = EP_MAX(started / 3, 1);
    }
}
