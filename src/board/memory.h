#ifndef EP_BOARD_MEMORY_H
#define EP_BOARD_MEMORY_H

#include <stdint.h>

/* What the system, this process's cgroups and the device can all spare, less a reserve. */
uint64_t ep_spare_memory(const char *sysfs_root, uint64_t device_bytes);

#endif
