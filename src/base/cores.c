#include "base/cores.h"

#include "base/files.h"

/* 0 if the kernel does not say. */
static int capacity_of(const char *sysfs_root, size_t core)
{
    const ep_path path = ep_path_of("%s/devices/system/cpu/cpu%zu/cpu_capacity", sysfs_root, core);
    long long capacity;
    return ep_read_integer(path.text, &capacity) && capacity <= INT_MAX ? (int)capacity : 0;
}

ep_cores ep_cores_find(const char *sysfs_root)
{
    ep_cores cores = {0};
    cpu_set_t usable;
    if (sched_getaffinity(0, sizeof usable, &usable) != 0)
        return cores;
    int capacities[CPU_SETSIZE] = {0}, most = 0;
    for (size_t core = 0; core < CPU_SETSIZE; core++) {
        if (CPU_ISSET(core, &usable) && (capacities[core] = capacity_of(sysfs_root, core)) <= 0)
            return cores;
        most = EP_MAX(most, capacities[core]);
    }
    /* Big cores may differ a little in their clocks. */
    for (size_t core = 0; core < CPU_SETSIZE; core++)
        if (capacities[core] >= most - most / 4)
            CPU_SET(core, &cores.big);
    cores.are_mixed = !CPU_EQUAL(&cores.big, &usable);
    return cores;
}

bool ep_is_on_little_core(const ep_cores *cores)
{
    const int core = cores->are_mixed ? sched_getcpu() : -1;
    return core >= 0 && !CPU_ISSET((size_t)core, &cores->big);
}

bool ep_enter_big_cores(const ep_cores *cores, cpu_set_t *before)
{
    if (sched_getaffinity(0, sizeof *before, before) != 0)
        return false;
    cpu_set_t allowed;
    CPU_AND(&allowed, before, &cores->big);
    return sched_setaffinity(0, sizeof allowed, &allowed) == 0;
}

void ep_leave_big_cores(const cpu_set_t *before)
{
    sched_setaffinity(0, sizeof *before, before);
}
