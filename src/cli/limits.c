#include "cli/limits.h"

#include "base/threads.h"

#include <fcntl.h>
#include <malloc.h>
#include <sys/resource.h>

enum {
    THREADS_BESIDE_BUDGET = (25 << 20) / EP_THREAD_BYTES, /* the rest of the 32 MiB is code */
    LARGE_BLOCK_BYTES = 128 << 10,
    KEPT_HEAP_BYTES = 2 << 20,
};

/* No image needs more memory than this, even with its decoder's. */
static const uint64_t LARGEST_NEED = 3ULL << 30;

/*
 * Left alone, glibc keeps freed blocks of up to 32 MiB in a heap for each thread, and each of those
 * heaps takes 64 MiB of address space.
 */
static void return_freed_blocks(void)
{
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
    mallopt(M_TRIM_THRESHOLD, KEPT_HEAP_BYTES);
}

/*
 * Threads beyond THREADS_BESIDE_BUDGET take their memory out of the frames' budget, but only out of
 * the part of it that no single image could need.
 */
static void fit_threads_to_budget(ep_params *params)
{
    const int wanted = params->threads ? params->threads : ep_default_threads(params->sysfs_root);
    if (wanted <= THREADS_BESIDE_BUDGET)
        return;
    const uint64_t surplus = params->memory_bytes - EP_MIN(params->memory_bytes, LARGEST_NEED);
    const uint64_t further =
        EP_MIN((uint64_t)(wanted - THREADS_BESIDE_BUDGET), surplus / EP_THREAD_BYTES);
    params->threads = THREADS_BESIDE_BUDGET + (int)further;
    params->memory_bytes -= further * EP_THREAD_BYTES;
}

void limits_bound_memory(ep_params *params)
{
    return_freed_blocks();
    if (params->memory_bytes)
        fit_threads_to_budget(params);
}

int limits_free_descriptors(int enough)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    int count = 0;
    for (int descriptor = 0; count < enough && (rlim_t)descriptor < limit.rlim_cur; descriptor++)
        count += fcntl(descriptor, F_GETFD) < 0;
    return count;
}
