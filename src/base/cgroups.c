#include "base/cgroups.h"

#include "base/files.h"

#include <string.h>

/* A line reads "4:cpu,cpuacct:/path". That of v2 names no controller, so it is found by "". */
static ep_path own_group(const char *controller)
{
    char membership[4096], *rest = membership;
    ep_read_text("/proc/self/cgroup", membership, sizeof membership);
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *names = strsep(&line, ":");
        while (line && names)
            if (strcmp(strsep(&names, ","), controller) == 0)
                return ep_path_of("%s", line);
    }
    return (ep_path){""};
}

/* v1 mounts each controller under its name, and v2 mounts them all under none. */
static uint64_t least_up_to_root(const char *sysfs_root, const char *controller,
                                 ep_cgroup_allowance *allowance)
{
    ep_path own = own_group(controller);
    uint64_t least = UINT64_MAX;
    for (;;) {
        const ep_path group = ep_path_of("%s/fs/cgroup/%s%s", sysfs_root, controller, own.text);
        const uint64_t here = allowance(group.text, *controller ? EP_CGROUP_V1 : EP_CGROUP_V2);
        least = EP_MIN(least, here);
        char *slash = strrchr(own.text, '/');
        if (!slash)
            return least;
        *slash = '\0';
    }
}

uint64_t ep_least_in_cgroups(const char *sysfs_root, const char *controller,
                             ep_cgroup_allowance *allowance)
{
    const char *root = sysfs_root ? sysfs_root : "/sys";
    const uint64_t in_v1 = least_up_to_root(root, controller, allowance);
    const uint64_t in_v2 = least_up_to_root(root, "", allowance);
    return EP_MIN(in_v1, in_v2);
}
