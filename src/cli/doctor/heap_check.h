/* The self-check through dma-bufs, for a board that has a heap to allocate them from. */
#ifndef EP_CLI_DOCTOR_HEAP_CHECK_H
#define EP_CLI_DOCTOR_HEAP_CHECK_H

#include "base/error.h"

/* Opens the system heap. The caller closes it. */
ep_status open_heap(const char *sysfs_root, int *heap, ep_error *error);

/* Filters frames from one imported buffer to another, and compares them with portable C's. */
ep_status check_through_heap(ep_context *context, int heap, ep_error *error);

#endif
