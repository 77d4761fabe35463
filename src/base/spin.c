#include "base/spin.h"

#include "base/wait.h"

#include <sched.h>

enum {
    LOCK_TRIES = 100,
    RESTS_BETWEEN_TRIES = 4,
    LOOKS_BETWEEN_CLOCKS = 128,
    SELFISH_MICROSECONDS = 20,
};

/* Some tens of cycles, in which the core draws less power and leaves the memory alone. */
static void rest(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

void ep_lock_eagerly(pthread_mutex_t *mutex)
{
    for (int tries = 0; tries < LOCK_TRIES; tries++) {
        if (pthread_mutex_trylock(mutex) == 0)
            return;
        for (int i = 0; i < RESTS_BETWEEN_TRIES; i++)
            rest();
    }
    pthread_mutex_lock(mutex);
}

static bool changes_soon(const atomic_uint *counter, unsigned seen)
{
    for (int i = 0; i < LOOKS_BETWEEN_CLOCKS; i++) {
        if (atomic_load_explicit(counter, memory_order_relaxed) != seen)
            return true;
        rest();
    }
    return false;
}

bool ep_spin_on(const atomic_uint *counter, unsigned seen, const atomic_int *limit_microseconds)
{
    const double start = ep_now();
    while (!changes_soon(counter, seen)) {
        const double waited = (ep_now() - start) * 1e6;
        if (waited >= *limit_microseconds)
            return *counter != seen;
        if (waited > SELFISH_MICROSECONDS)
            sched_yield();
    }
    return true;
}
