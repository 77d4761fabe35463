/*
 * The decoders' optional memory. A block counts against the budget with the frame that it fills,
 * and is then kept for the next image, since clearing new pages would slow a decoder down.
 * Idle blocks lie in one half of the budget, so they must go once the pool has entered that half.
 * It is thread-safe.
 */
#ifndef EP_CLI_RUN_SPARES_H
#define EP_CLI_RUN_SPARES_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct spares {
    size_t largest; /* one worker's share of the half */

    pthread_mutex_t mutex; /* guards the rest */
    bool are_kept;
    size_t size; /* of each idle block */
    struct idle_block *idle;
} spares;

/* For workers that hold one block each at most. End with spares_stop_keeping(). */
spares spares_within(uint64_t budget, size_t workers);

/* The size of block to take for that need, or 0 for none. */
size_t spares_size_for(spares *spares, size_t need);

/* Whether that has ever been more than 0. */
bool spares_were_offered(spares *spares);

/* NULL if the size is 0 or memory is short. */
void *spares_take(spares *spares, size_t size);
void spares_give_back(spares *spares, void *block, size_t size);

/* Frees the idle blocks, and those that come back from now on. */
void spares_stop_keeping(spares *spares);

#endif
