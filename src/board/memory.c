#include "board/memory.h"

#include "base/files.h"

#include <string.h>

static const uint64_t RESERVE = 50 << 20;

typedef struct cgroup_layout {
    const char *marker; /* precedes the process's path in /proc/self/cgroup */
    const char *mount, *limit, *usage, *droppable;
} cgroup_layout;

static const cgroup_layout LAYOUTS[] = {
    {"0::", "fs/cgroup", "memory.max", "memory.current", "inactive_file"},
    {":memory:", "fs/cgroup/memory", "memory.limit_in_bytes", "memory.usage_in_bytes",
     "total_inactive_file"},
};

static uint64_t room_in_group(const char *group, const cgroup_layout *layout)
{
    long long limit, usage, droppable;
    if (!ep_read_integer(ep_path_of("%s/%s", group, layout->limit).text, &limit))
        return UINT64_MAX;
    if (!ep_read_integer(ep_path_of("%s/%s", group, layout->usage).text, &usage))
        usage = 0;
    /* Usage includes the page cache, which the kernel drops before it kills anything. */
    if (ep_read_keyed_integer(ep_path_of("%s/memory.stat", group).text, layout->droppable,
                              &droppable))
        usage -= EP_MIN(droppable, usage);
    return (uint64_t)EP_MAX(limit - usage, 0);
}

/* Every group from the process's own up to the root may set a limit. */
static uint64_t room_in_cgroups(const char *sysfs_root, const cgroup_layout *layout)
{
    char membership[4096];
    ep_read_text("/proc/self/cgroup", membership, sizeof membership);
    const char *marker = strstr(membership, layout->marker);
    const char *own = marker ? marker + strlen(layout->marker) : "";
    uint64_t room = UINT64_MAX;
    for (size_t length = strcspn(own, "\n");;) {
        const ep_path group = ep_path_of("%s/%s%.*s", sysfs_root, layout->mount, (int)length, own);
        const uint64_t here = room_in_group(group.text, layout);
        room = EP_MIN(room, here);
        const char *slash = memrchr(own, '/', length);
        if (!slash)
            return room;
        length = (size_t)(slash - own);
    }
}

uint64_t ep_spare_memory(const char *sysfs_root, uint64_t device_bytes)
{
    uint64_t room = device_bytes;
    long long kibibytes;
    if (ep_read_keyed_integer("/proc/meminfo", "MemAvailable:", &kibibytes))
        room = EP_MIN(room, (uint64_t)kibibytes * 1024);
    for (size_t i = 0; i < EP_COUNT(LAYOUTS); i++) {
        const uint64_t in_cgroups = room_in_cgroups(sysfs_root, &LAYOUTS[i]);
        room = EP_MIN(room, in_cgroups);
    }
    return room > RESERVE ? room - RESERVE : 0;
}
