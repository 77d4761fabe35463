#include "pipeline/pool.h"

#include <math.h>
#include <stdlib.h>

static const uint64_t SMALL_FRAME_BYTES = 1 << 20;
static const double OTHER_CONTEXT_SECONDS = 1;

/* A request while it is being served. */
typedef struct claim {
    ep_waiter waiter; /* first, so that a waiter is its claim */
    const ep_frame_request *request;
    uint64_t cost; /* of storage that is just large enough */
} claim;

/* One ep_process() at a time may exceed max_frames, as its caller may hold all the other frames. */
static bool is_counted(const ep_frame_request *request)
{
    return !request->is_direct || request->quota->direct_count > 0;
}

static bool is_within_quota(const ep_frame_request *request)
{
    return !is_counted(request) || request->quota->out_count < request->quota->max_frames;
}

static bool competes(const ep_waiter *later_waiter, const ep_waiter *earlier_waiter)
{
    const claim *later = (const claim *)later_waiter, *earlier = (const claim *)earlier_waiter;
    const bool takes_its_place = later->request->quota == earlier->request->quota &&
                                 is_counted(later->request) && is_counted(earlier->request);
    const bool takes_bytes = later->cost + later->request->extra_bytes > 0;
    return takes_its_place || (takes_bytes && is_within_quota(earlier->request));
}

void ep_pool_init(ep_pool *pool)
{
    *pool = (ep_pool){0};
    pthread_mutex_init(&pool->freeing, NULL);
    ep_monitor_init(&pool->monitor);
    ep_waiters_init(&pool->waiters, competes);
}

void ep_pool_destroy(ep_pool *pool)
{
    ep_monitor_destroy(&pool->monitor);
    pthread_mutex_destroy(&pool->freeing);
}

static void remove_idle(ep_pool *pool, ep_frame_record *record)
{
    EP_LIST_REMOVE(&pool->idle, record, in_pool);
    pool->idle_count--;
    pool->idle_bytes -= record->cost;
}

static void evict_oldest(ep_pool *pool)
{
    ep_frame_record *oldest = pool->idle.last;
    remove_idle(pool, oldest);
    EP_LIST_APPEND(&pool->evicted, oldest, in_pool);
}

static void evict_beyond_count(ep_pool *pool)
{
    while (pool->idle_count > 0 && pool->idle_count + pool->out_count > pool->max_frames)
        evict_oldest(pool);
}

static void destroy_storage(const ep_frame_record *record)
{
    record->job.storage->backend->calls->destroy(record->job.storage);
}

/* Returns once what any thread has evicted is freed, so that its room is never in use twice. */
static void free_evicted(ep_pool *pool)
{
    pthread_mutex_lock(&pool->freeing);
    ep_monitor_enter(&pool->monitor);
    const ep_frame_list evicted = pool->evicted;
    EP_LIST_CLEAR(&pool->evicted);
    ep_monitor_leave(&pool->monitor);
    for (ep_frame_record *record = evicted.first, *next; record; record = next) {
        next = record->in_pool.next;
        destroy_storage(record);
        free(record);
    }
    pthread_mutex_unlock(&pool->freeing);
}

void ep_pool_free_idle(ep_pool *pool)
{
    ep_monitor_enter(&pool->monitor);
    while (pool->idle_count > 0)
        evict_oldest(pool);
    ep_monitor_leave(&pool->monitor);
    free_evicted(pool);
}

void ep_pool_open_quota(ep_pool *pool, ep_quota *quota, int max_frames)
{
    *quota = (ep_quota){.pool = pool, .max_frames = max_frames};
    ep_monitor_enter(&pool->monitor);
    pool->max_frames += max_frames;
    ep_monitor_leave(&pool->monitor);
}

void ep_pool_close_quota(ep_pool *pool, ep_quota *quota)
{
    ep_monitor_enter(&pool->monitor);
    pool->max_frames -= quota->max_frames;
    evict_beyond_count(pool);
    ep_monitor_leave(&pool->monitor);
    free_evicted(pool);
}

static bool has_room(const ep_pool *pool, const ep_frame_request *request, uint64_t cost)
{
    return is_within_quota(request) &&
           cost + request->extra_bytes <= pool->budget - pool->out_bytes;
}

/*
 * ep_process() has no timeout, and its own thread may hold the frames that it would wait for. Those
 * of other plain calls are sure to come back, and those of other contexts are likely to.
 */
static double last_chance(const ep_pool *pool, const ep_frame_request *request, double start)
{
    if (!request->is_direct || pool->direct_count > 0)
        return INFINITY;
    if (pool->out_count == request->quota->out_count)
        return start;
    return fmax(start, pool->waiters.last_release) + OTHER_CONTEXT_SECONDS;
}

static ep_status wait_for_turn(ep_pool *pool, const claim *claim, ep_error *error)
{
    const ep_frame_request *request = claim->request;
    const double start = ep_now(), deadline = ep_deadline(request->timeout);
    for (;;) {
        double ask_again = last_chance(pool, request, start);
        if (has_room(pool, request, claim->cost)) {
            if (ep_waiters_admit(&pool->waiters, &claim->waiter, &ask_again))
                return EP_OK;
        } else if (ep_now() >= ask_again) {
            return ep_fail(error, EP_TIMEOUT, "acquired frames take up the pool's whole budget");
        }
        const ep_status status =
            ep_monitor_wait_until(&pool->monitor, fmin(deadline, ask_again), request->hooks, error);
        if (status != EP_OK && (status != EP_TIMEOUT || deadline <= ask_again))
            return status;
    }
}

static bool holds(const ep_storage *storage, const ep_job *job)
{
    for (ep_block block = 0; block < EP_BLOCK_COUNT; block++)
        if (job->needs[block] > storage->capacity[block])
            return false;
    return storage->backend == job->filter->backend;
}

/* Storage is charged, and mapped, whole: one much too large would crowd out other frames. */
static bool is_wasteful(const ep_pool *pool, const ep_frame_record *record, uint64_t cost)
{
    const bool is_roomy = cost > 0 && record->cost <= pool->budget / (uint64_t)pool->max_frames;
    return record->cost > (is_roomy ? EP_MAX(8 * cost, SMALL_FRAME_BYTES) : 2 * cost);
}

static ep_frame_record *smallest_idle(const ep_pool *pool, const claim *claim)
{
    ep_frame_record *best = NULL, *record;
    EP_LIST_EACH (record, &pool->idle, in_pool)
        if (holds(record->job.storage, claim->request->job) &&
            has_room(pool, claim->request, record->cost) &&
            !is_wasteful(pool, record, claim->cost) && (!best || record->cost < best->cost))
            best = record;
    return best;
}

static void count_frame(ep_pool *pool, const ep_frame_record *record, int change)
{
    ep_quota *quota = record->quota;
    pool->out_count += change;
    quota->out_count += change;
    pool->direct_count += record->is_direct ? change : 0;
    quota->direct_count += record->is_direct ? change : 0;
}

/* Gives an idle frame, or a new one without storage, and evicts those that must go to make room. */
static ep_status reserve(ep_pool *pool, const claim *claim, ep_frame_record **reserved,
                         ep_error *error)
{
    const ep_frame_request *request = claim->request;
    ep_frame_record *record = smallest_idle(pool, claim);
    if (record) {
        remove_idle(pool, record);
    } else {
        if (!(record = calloc(1, sizeof *record)))
            return ep_out_of_memory(error);
        record->cost = claim->cost;
    }
    record->quota = request->quota;
    record->extra_bytes = request->extra_bytes;
    record->is_direct = request->is_direct;
    EP_LIST_APPEND(&request->quota->out, record, in_pool);
    count_frame(pool, record, 1);
    pool->out_bytes += record->cost + record->extra_bytes;

    if (!record->job.storage && record->cost > 0) {
        pool->created++;
        evict_beyond_count(pool);
    }
    while (pool->idle_bytes > pool->budget - pool->out_bytes)
        evict_oldest(pool);
    pool->peak_bytes = EP_MAX(pool->peak_bytes, pool->idle_bytes + pool->out_bytes);
    *reserved = record;
    return EP_OK;
}

static ep_status reserve_in_turn(ep_pool *pool, claim *claim, ep_frame_record **reserved,
                                 ep_error *error)
{
    ep_monitor_enter(&pool->monitor);
    ep_waiters_join(&pool->waiters, &claim->waiter);
    ep_status status = wait_for_turn(pool, claim, error);
    if (status == EP_OK)
        status = reserve(pool, claim, reserved, error);
    if (ep_waiters_leave(&pool->waiters, &claim->waiter))
        ep_monitor_notify(&pool->monitor);
    ep_monitor_leave(&pool->monitor);
    return status;
}

ep_status ep_pool_take(ep_pool *pool, const ep_frame_request *request, ep_frame_record **taken,
                       ep_error *error)
{
    ep_backend *backend = request->job->filter->backend;
    claim claim = {.request = request, .cost = backend->calls->cost(backend, request->job->needs)};
    if (claim.cost > pool->budget || request->extra_bytes > pool->budget - claim.cost)
        return ep_fail(error, EP_ERROR_MEMORY,
                       "a %dx%d frame needs %.1f MiB of memory, and the budget is %.1f MiB",
                       request->job->input.width, request->job->input.height,
                       ((double)claim.cost + (double)request->extra_bytes) / EP_MIB,
                       (double)pool->budget / EP_MIB);
    ep_frame_record *record = NULL;
    EP_TRY(reserve_in_turn(pool, &claim, &record, error));
    if (claim.cost + request->extra_bytes > 0)
        free_evicted(pool);

    ep_status status = EP_OK;
    if (!record->job.storage)
        status = backend->calls->create(backend, request->job->needs, &record->job.storage, error);
    if (status == EP_OK)
        *taken = record;
    else
        ep_pool_return(record);
    return status;
}

void ep_pool_return(ep_frame_record *record)
{
    ep_pool *pool = record->quota->pool;
    /* A lost frame's mappings are invalid, and one wholly in the caller's memory has none. */
    const bool is_kept =
        record->job.storage && !record->is_lost && !record->is_rescued && record->cost > 0;
    if (!is_kept && record->job.storage)
        destroy_storage(record);

    ep_monitor_enter(&pool->monitor);
    EP_LIST_REMOVE(&record->quota->out, record, in_pool);
    count_frame(pool, record, -1);
    pool->out_bytes -= record->cost + record->extra_bytes;
    if (record->cost + record->extra_bytes > 0)
        ep_waiters_note_release(&pool->waiters);
    if (is_kept) {
        EP_LIST_PREPEND(&pool->idle, record, in_pool);
        pool->idle_count++;
        pool->idle_bytes += record->cost;
    } else {
        free(record);
    }
    ep_monitor_notify(&pool->monitor);
    ep_monitor_leave(&pool->monitor);
}

void ep_pool_report(ep_pool *pool, ep_info *info)
{
    ep_monitor_enter(&pool->monitor);
    info->memory_bytes = pool->budget;
    info->buffers_created = pool->created;
    info->peak_bytes = pool->peak_bytes;
    ep_monitor_leave(&pool->monitor);
}
