/* The limits that cgroups put on this process. */
#ifndef EP_BASE_CGROUPS_H
#define EP_BASE_CGROUPS_H

#include <stdint.h>

typedef enum ep_cgroup_version {
    EP_CGROUP_V1,
    EP_CGROUP_V2,
} ep_cgroup_version;

/* What the group in this folder allows, or UINT64_MAX. The folder need not exist. */
typedef uint64_t ep_cgroup_allowance(const char *group, ep_cgroup_version version);

/*
 * The least that any group allows, from the process's own up to the root, in either version.
 * `controller` is such as "memory". A NULL root stands for /sys.
 */
uint64_t ep_least_in_cgroups(const char *sysfs_root, const char *controller,
                             ep_cgroup_allowance *allowance);

#endif
