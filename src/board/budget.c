#include "board/budget.h"

#include "base/cgroups.h"
#include "base/files.h"
#include "base/threads.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    USUAL_RESERVE = 50 << 20,
    LEAST_BUDGET = 1 << 20,
    /* Columns of /proc/self/statm: */
    MAPPED_PAGES = 0,
    DATA_PAGES = 5,
};

static const struct memory_files {
    const char *limit, *usage;
    const char *caches[4]; /* keys of memory.stat, up to a NULL */
} MEMORY_FILES[] = {
    [EP_CGROUP_V1] = {.limit = "memory.limit_in_bytes",
                      .usage = "memory.usage_in_bytes",
                      .caches = {"total_active_file", "total_inactive_file"}},
    [EP_CGROUP_V2] = {.limit = "memory.max",
                      .usage = "memory.current",
                      .caches = {"active_file", "inactive_file", "slab_reclaimable"}},
};

static uint64_t room_in_group(const char *group, ep_cgroup_version version)
{
    const struct memory_files *files = &MEMORY_FILES[version];
    long long limit, usage, cached;
    if (!ep_read_integer(ep_path_of("%s/%s", group, files->limit).text, &limit))
        return UINT64_MAX;
    if (!ep_read_integer(ep_path_of("%s/%s", group, files->usage).text, &usage))
        usage = 0;
    /* Usage includes the caches, which the kernel drops before it kills anything. */
    for (const char *const *key = files->caches; *key; key++)
        if (ep_read_keyed_integer(ep_path_of("%s/memory.stat", group).text, *key, &cached))
            usage -= EP_MIN(cached, usage);
    return (uint64_t)EP_MAX(limit - usage, 0);
}

static uint64_t room_in_memory(const char *sysfs_root)
{
    const uint64_t room = ep_least_in_cgroups(sysfs_root, "memory", room_in_group);
    long long kibibytes;
    if (!ep_read_keyed_integer("/proc/meminfo", "MemAvailable:", &kibibytes))
        return room;
    return EP_MIN(room, (uint64_t)kibibytes * 1024);
}

/* A byte converts both to glibc's type for a resource and to musl's. */
static uint64_t room_under_limit(uint8_t resource, int column)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
        return UINT64_MAX;
    char columns[256], *next = columns;
    ep_read_text("/proc/self/statm", columns, sizeof columns);
    uint64_t pages = 0;
    for (int i = 0; i <= column; i++)
        pages = strtoull(next, &next, 10);
    const uint64_t used = pages * (uint64_t)getpagesize();
    return limit.rlim_cur - EP_MIN(used, limit.rlim_cur);
}

static uint64_t room_in_address_space(void)
{
    const uint64_t for_anything = room_under_limit(RLIMIT_AS, MAPPED_PAGES);
    const uint64_t for_data = room_under_limit(RLIMIT_DATA, DATA_PAGES);
    return EP_MIN(for_anything, for_data);
}

/*
 * How much of `room` is kept for threads and the driver. It is at most a third, and grows on a
 * machine with much memory, which may have many cores.
 */
static uint64_t reserve_in(uint64_t room)
{
    return EP_MIN(room / 3, EP_MAX(USUAL_RESERVE, room / 16));
}

/* A small frame is worth trying even where there seems to be no room. */
static uint64_t budget_in(uint64_t room, uint64_t reserve)
{
    return room == UINT64_MAX ? room : EP_MAX(room - reserve, LEAST_BUDGET);
}

/* Each native thread may have another beside it that feeds it, with an ordinary stack. */
static uint64_t addresses_per_thread(void)
{
    return EP_THREAD_BYTES + EP_SMALL_STACK_BYTES + ep_stack_bytes();
}

uint64_t ep_spare_memory(const char *sysfs_root, uint64_t device_bytes)
{
    const uint64_t memory = room_in_memory(sysfs_root), room = EP_MIN(memory, device_bytes);
    return budget_in(room, reserve_in(room));
}

uint64_t ep_frame_budget(const ep_params *params, uint64_t device_bytes)
{
    const uint64_t wanted = params->memory_bytes
                                ? params->memory_bytes
                                : ep_spare_memory(params->sysfs_root, device_bytes);
    const uint64_t room = room_in_address_space();
    /*
     * The native threads' stacks are mapped by now. The stacks of the threads that will supply them
     * with frames are not, except for that of the calling thread.
     */
    const uint64_t threads = (uint64_t)params->threads;
    const uint64_t for_threads = threads * EP_THREAD_BYTES + (threads - 1) * ep_stack_bytes();
    const uint64_t addressable = budget_in(room, EP_MIN(for_threads, reserve_in(room)));
    return EP_MIN(wanted, addressable);
}

int ep_affordable_threads(const ep_params *params)
{
    const uint64_t by_addresses = reserve_in(room_in_address_space()) / addresses_per_thread();
    const uint64_t by_memory = reserve_in(room_in_memory(params->sysfs_root)) / EP_THREAD_BYTES;
    const uint64_t affordable = EP_MAX(EP_MIN(by_addresses, by_memory), 1);
    return (int)EP_MIN((uint64_t)params->threads, affordable);
}
