/*
 * Linux's ioctls for dma-bufs and dma-heaps, which never change. They are spelled out because an
 * SDK's headers may be older than its board's kernel: <linux/dma-heap.h> came with 5.6.
 */
#ifndef EP_BASE_DMA_REQUESTS_H
#define EP_BASE_DMA_REQUESTS_H

#include <stdint.h>
#include <sys/ioctl.h>

/* Its argument points to a moment and an access, ORed together. */
#define EP_DMA_BUF_SYNC _IOW('b', 0, uint64_t)

enum {
    EP_SYNC_START = 0,
    EP_SYNC_END = 4,
    EP_SYNC_READ = 1,
    EP_SYNC_READ_WRITE = 3,
};

typedef struct ep_heap_allocation {
    uint64_t size;
    uint32_t file; /* the answer */
    uint32_t open_flags;
    uint64_t heap_flags;
} ep_heap_allocation;

#define EP_DMA_HEAP_ALLOCATE _IOWR('H', 0, ep_heap_allocation)

#endif
