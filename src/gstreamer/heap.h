/* Outputs from the kernel's dma-heap, which a Mali writes and an encoder reads with no copy. */
#ifndef EP_GSTREAMER_HEAP_H
#define EP_GSTREAMER_HEAP_H

#include <gst/gst.h>

/*
 * Adds a pool of dma-bufs to an allocation query in which downstream has offered no memory, if
 * there is a heap beside this sysfs, which may be NULL. A buffer that the heap refuses is plain.
 */
void heap_offer(GstQuery *query, const char *sysfs_root);

#endif
