/* Big and little cores, as sysfs tells them apart. */
#ifndef EP_BASE_CORES_H
#define EP_BASE_CORES_H

#include <sched.h>
#include <stdbool.h>

typedef struct ep_cores {
    bool are_mixed;
    cpu_set_t big; /* if so */
} ep_cores;

/* Looks at the cores on which this thread may run. */
ep_cores ep_cores_find(const char *sysfs_root);

bool ep_is_on_little_core(const ep_cores *cores);

/*
 * Confines this thread, which must be the library's own, to the big cores that it may use. If that
 * has worked, ep_leave_big_cores() must follow.
 */
bool ep_enter_big_cores(const ep_cores *cores, cpu_set_t *before);
void ep_leave_big_cores(const cpu_set_t *before);

#endif
