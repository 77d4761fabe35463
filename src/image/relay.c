#include "image/relay.h"

#include "base/spin.h"
#include "base/threads.h"
#include "base/wait.h"

#include <stdlib.h>

typedef struct ring {
    const relay *relay;
    char *pieces;
    size_t slots, slot_bytes;

    ep_monitor monitor; /* guards the rest */
    size_t started, taken, end;
    bool is_made[RELAY_MOST_THREADS * RELAY_PIECES_PER_THREAD];
} ring;

static void *piece_in(const ring *ring, size_t number)
{
    return ring->pieces + number % ring->slots * ring->slot_bytes;
}

/* Like take_next(), it is called within the monitor and leaves that while it works. */
static void make_next_or_wait(ring *ring)
{
    if (ring->started >= EP_MIN(ring->end, ring->taken + ring->slots)) {
        ep_monitor_wait(&ring->monitor);
        return;
    }
    const size_t number = ring->started++;
    ep_monitor_leave(&ring->monitor);
    ring->relay->make(ring->relay->source, number, piece_in(ring, number));
    ep_monitor_enter(&ring->monitor);
    ring->is_made[number % ring->slots] = true;
    ep_monitor_notify(&ring->monitor);
}

static void take_next(ring *ring)
{
    const size_t number = ring->taken;
    ep_monitor_leave(&ring->monitor);
    const bool goes_on = ring->relay->take(ring->relay->sink, piece_in(ring, number));
    ep_monitor_enter(&ring->monitor);
    ring->is_made[number % ring->slots] = false;
    ring->taken++;
    if (!goes_on)
        ring->end = ring->taken;
    ep_monitor_notify(&ring->monitor);
}

static void *help(void *argument)
{
    ring *ring = argument;
    ep_monitor_enter(&ring->monitor);
    while (ring->started < ring->end)
        make_next_or_wait(ring);
    ep_monitor_leave(&ring->monitor);
    return NULL;
}

static void lead(ring *ring)
{
    ep_monitor_enter(&ring->monitor);
    while (ring->taken < ring->end)
        if (ring->is_made[ring->taken % ring->slots])
            take_next(ring);
        else
            make_next_or_wait(ring);
    ep_monitor_leave(&ring->monitor);
}

bool relay_run(const relay *relay, size_t threads)
{
    threads = EP_MIN(threads, RELAY_MOST_THREADS);
    ring ring = {.relay = relay,
                 .slots = threads * RELAY_PIECES_PER_THREAD,
                 .slot_bytes = ep_round_up(relay->piece_bytes, EP_CACHE_LINE),
                 .end = relay->count};
    if (!(ring.pieces = aligned_alloc(EP_CACHE_LINE, ring.slots * ring.slot_bytes)))
        return false;
    ep_monitor_init(&ring.monitor);
    pthread_t helpers[RELAY_MOST_THREADS];
    size_t started = 0;
    while (started + 1 < threads &&
           ep_small_thread_start(&helpers[started], help, &ring, NULL) == EP_OK)
        started++;
    lead(&ring);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    ep_monitor_destroy(&ring.monitor);
    free(ring.pieces);
    return true;
}
