#include "cli/run/spares.h"

#include "base/common.h"
#include "base/pages.h"

enum {
    ALIGNMENT = 64
};

typedef struct idle_block {
    struct idle_block *next;
} idle_block;

/* With more than half, workers would lose in waiting for frames what they gain in decoding. */
spares spares_within(uint64_t budget, size_t workers)
{
    const size_t share = (size_t)EP_MIN(budget / 2 / workers, SIZE_MAX / 2);
    return (spares){.largest = share / ALIGNMENT * ALIGNMENT,
                    .mutex = PTHREAD_MUTEX_INITIALIZER,
                    .are_kept = true};
}

static void push(spares *spares, idle_block *block)
{
    block->next = spares->idle;
    spares->idle = block;
}

static idle_block *pop(spares *spares)
{
    idle_block *block = spares->idle;
    if (block)
        spares->idle = block->next;
    return block;
}

static void free_idle(spares *spares)
{
    for (idle_block *block; (block = pop(spares));)
        ep_pages_free(block, spares->size);
}

size_t spares_size_for(spares *spares, size_t need)
{
    if (need == 0 || need > spares->largest)
        return 0;
    pthread_mutex_lock(&spares->mutex);
    if (need > spares->size) {
        free_idle(spares);
        /* The next image may need more, and pages that none touches cost no time. */
        spares->size = EP_MIN(ep_round_up(need + need / 2, ALIGNMENT), spares->largest);
    }
    const size_t size = spares->are_kept ? spares->size : ep_round_up(need, ALIGNMENT);
    pthread_mutex_unlock(&spares->mutex);
    return size;
}

bool spares_were_offered(spares *spares)
{
    pthread_mutex_lock(&spares->mutex);
    const bool result = spares->size > 0;
    pthread_mutex_unlock(&spares->mutex);
    return result;
}

void *spares_take(spares *spares, size_t size)
{
    if (size == 0)
        return NULL;
    pthread_mutex_lock(&spares->mutex);
    void *block = size == spares->size ? pop(spares) : NULL;
    pthread_mutex_unlock(&spares->mutex);
    return block ? block : ep_pages_alloc(ALIGNMENT, size);
}

void spares_give_back(spares *spares, void *block, size_t size)
{
    if (!block)
        return;
    pthread_mutex_lock(&spares->mutex);
    const bool is_kept = spares->are_kept && size == spares->size;
    if (is_kept)
        push(spares, block);
    pthread_mutex_unlock(&spares->mutex);
    if (!is_kept)
        ep_pages_free(block, size);
}

void spares_stop_keeping(spares *spares)
{
    pthread_mutex_lock(&spares->mutex);
    spares->are_kept = false;
    free_idle(spares);
    pthread_mutex_unlock(&spares->mutex);
}
