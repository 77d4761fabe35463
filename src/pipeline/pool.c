#include "pipeline/pool.h"

#include <stdlib.h>

static const uint64_t SMALL_FRAME_BYTES = 1 << 20;

void ep_pool_init(ep_pool *pool, ep_backend *backend, const ep_hooks *hooks, uint64_t budget,
                  int max_frames)
{
    *pool =
        (ep_pool){.backend = backend, .hooks = *hooks, .budget = budget, .max_frames = max_frames};
    pthread_mutex_init(&pool->freeing, NULL);
    ep_monitor_init(&pool->monitor);
    TAILQ_INIT(&pool->idle);
    TAILQ_INIT(&pool->out);
    TAILQ_INIT(&pool->evicted);
}

static void free_slots(const ep_pool *pool, ep_slot_list *slots)
{
    for (ep_slot *slot = TAILQ_FIRST(slots), *next; slot; slot = next) {
        next = TAILQ_NEXT(slot, in_pool);
        pool->backend->calls->destroy(pool->backend, slot->buffer);
        free(slot);
    }
}

void ep_pool_destroy(ep_pool *pool)
{
    free_slots(pool, &pool->idle);
    free_slots(pool, &pool->out);
    ep_monitor_destroy(&pool->monitor);
    pthread_mutex_destroy(&pool->freeing);
}

static void remove_idle(ep_pool *pool, ep_slot *slot)
{
    TAILQ_REMOVE(&pool->idle, slot, in_pool);
    pool->idle_count--;
    pool->idle_bytes -= slot->cost;
}

static void evict_oldest(ep_pool *pool)
{
    ep_slot *oldest = TAILQ_LAST(&pool->idle, ep_slot_list);
    remove_idle(pool, oldest);
    TAILQ_INSERT_TAIL(&pool->evicted, oldest, in_pool);
}

/* Returns once what any thread has evicted is freed, so that its room is never in use twice. */
static void free_evicted(ep_pool *pool)
{
    ep_slot_list evicted = TAILQ_HEAD_INITIALIZER(evicted);
    pthread_mutex_lock(&pool->freeing);
    ep_monitor_enter(&pool->monitor);
    TAILQ_CONCAT(&evicted, &pool->evicted, in_pool);
    ep_monitor_leave(&pool->monitor);
    free_slots(pool, &evicted);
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

static bool has_room(const ep_pool *pool, const ep_frame_request *request, uint64_t cost)
{
    /* ep_process() is always let in once: its caller may be the one who holds the rest. */
    const bool skips_count = request->is_direct && pool->direct_count == 0;
    return (pool->out_count < pool->max_frames || skips_count) &&
           cost + request->extra_bytes <= pool->budget - pool->out_bytes;
}

static ep_status wait_for_room(ep_pool *pool, const ep_frame_request *request, uint64_t cost,
                               ep_error *error)
{
    const double deadline = ep_deadline(request->timeout);
    while (!has_room(pool, request, cost)) {
        if (request->is_direct && pool->direct_count == 0)
            return ep_fail(error, EP_TIMEOUT, "acquired frames take up the pool's whole budget");
        EP_TRY(ep_monitor_wait_until(&pool->monitor, deadline, &pool->hooks, error));
    }
    return EP_OK;
}

/* A buffer is charged, and mapped, whole: one much too large would crowd out other frames. */
static bool is_wasteful(const ep_pool *pool, const ep_slot *slot, uint64_t cost)
{
    const bool is_roomy = slot->cost <= pool->budget / (uint64_t)pool->max_frames;
    return slot->cost > (is_roomy ? EP_MAX(8 * cost, SMALL_FRAME_BYTES) : 2 * cost);
}

static ep_slot *smallest_idle(const ep_pool *pool, const ep_frame_request *request,
                              ep_geometry geometry, uint64_t cost)
{
    ep_slot *best = NULL, *slot;
    TAILQ_FOREACH (slot, &pool->idle, in_pool)
        if (pool->backend->calls->holds(pool->backend, slot->made_for, geometry) &&
            has_room(pool, request, slot->cost) && !is_wasteful(pool, slot, cost) &&
            (!best || slot->cost < best->cost))
            best = slot;
    return best;
}

/* Gives an idle slot, or a new one without a buffer, and evicts those that must go to make room. */
static ep_status reserve(ep_pool *pool, const ep_frame_request *request, ep_geometry geometry,
                         uint64_t cost, ep_slot **reserved, ep_error *error)
{
    EP_TRY(wait_for_room(pool, request, cost, error));
    ep_slot *slot = smallest_idle(pool, request, geometry, cost);
    if (slot) {
        remove_idle(pool, slot);
    } else {
        if (!(slot = calloc(1, sizeof *slot)))
            return ep_out_of_memory(error);
        slot->made_for = geometry;
        slot->cost = cost;
        pool->created++;
    }
    slot->extra_bytes = request->extra_bytes;
    slot->is_direct = request->is_direct;
    TAILQ_INSERT_TAIL(&pool->out, slot, in_pool);
    pool->out_count++;
    pool->direct_count += slot->is_direct;
    pool->out_bytes += slot->cost + slot->extra_bytes;

    while (pool->idle_count > 0 &&
           (pool->idle_bytes > pool->budget - pool->out_bytes ||
            (!slot->buffer && pool->idle_count + pool->out_count > pool->max_frames)))
        evict_oldest(pool);
    pool->peak_bytes = EP_MAX(pool->peak_bytes, pool->idle_bytes + pool->out_bytes);
    *reserved = slot;
    return EP_OK;
}

static ep_status measure(const ep_pool *pool, const ep_frame_request *request,
                         ep_geometry *geometry, uint64_t *cost, ep_error *error)
{
    const int width = request->width, height = request->height;
    if (width < 1 || height < 1 || width > EP_MAX_SIDE || height > EP_MAX_SIDE ||
        width * height > EP_MAX_PIXELS)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "a frame cannot be %dx%d: the limits are 1 to %d a side, and %d pixels",
                       width, height, EP_MAX_SIDE, EP_MAX_PIXELS);
    *geometry = (ep_geometry){width, height, ep_round_up((size_t)width, EP_ROW_ALIGNMENT)};
    *cost = pool->backend->calls->cost(pool->backend, *geometry);
    if (*cost > pool->budget || request->extra_bytes > pool->budget - *cost)
        return ep_fail(error, EP_ERROR_MEMORY,
                       "a %dx%d frame needs %.1f MiB of memory, and the budget is %.1f MiB", width,
                       height, ((double)*cost + (double)request->extra_bytes) / EP_MIB,
                       (double)pool->budget / EP_MIB);
    return EP_OK;
}

ep_status ep_pool_take(ep_pool *pool, const ep_frame_request *request, ep_slot **taken,
                       ep_error *error)
{
    ep_geometry geometry;
    uint64_t cost;
    EP_TRY(measure(pool, request, &geometry, &cost, error));

    ep_slot *slot = NULL;
    ep_monitor_enter(&pool->monitor);
    ep_status status = reserve(pool, request, geometry, cost, &slot, error);
    ep_monitor_leave(&pool->monitor);
    EP_TRY(status);
    free_evicted(pool);

    if (!slot->buffer)
        status = pool->backend->calls->create(pool->backend, geometry, &slot->buffer, error);
    if (status != EP_OK) {
        ep_pool_return(pool, slot);
        return status;
    }
    slot->buffer->geometry = geometry;
    slot->state = EP_SLOT_FILLING;
    slot->frame = (ep_frame){.width = geometry.width,
                             .height = geometry.height,
                             .stride = geometry.stride,
                             .input = slot->buffer->input};
    *taken = slot;
    return EP_OK;
}

void ep_pool_return(ep_pool *pool, ep_slot *slot)
{
    /* A lost frame's addresses are void, so it is never handed out again. */
    if (slot->is_lost) {
        pool->backend->calls->destroy(pool->backend, slot->buffer);
        slot->buffer = NULL;
    }
    slot->state = EP_SLOT_IDLE;
    slot->frame = (ep_frame){0};

    ep_monitor_enter(&pool->monitor);
    TAILQ_REMOVE(&pool->out, slot, in_pool);
    pool->out_count--;
    pool->direct_count -= slot->is_direct;
    pool->out_bytes -= slot->cost + slot->extra_bytes;
    if (slot->buffer) {
        TAILQ_INSERT_HEAD(&pool->idle, slot, in_pool);
        pool->idle_count++;
        pool->idle_bytes += slot->cost;
    } else {
        free(slot);
    }
    ep_monitor_notify(&pool->monitor);
    ep_monitor_leave(&pool->monitor);
}
