/* Waits that are expected to be over sooner than a thread could sleep and be woken. */
#ifndef EP_BASE_SPIN_H
#define EP_BASE_SPIN_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

/* What threads watch lies this far from what others write. Some cores fetch lines in pairs. */
enum {
    EP_CACHE_LINE = 128
};

/* For a mutex that is only ever held for a moment. It sleeps if a few microseconds do not do. */
void ep_lock_eagerly(pthread_mutex_t *mutex);

/*
 * Whether the counter moves on from `seen` within the limit, which may change meanwhile. After the
 * first moments, any other thread that wants this core gets it.
 */
bool ep_spin_on(const atomic_uint *counter, unsigned seen, const atomic_int *limit_microseconds);

#endif
