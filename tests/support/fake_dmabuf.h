/*
 * A memfd whose name begins with "fake-dmabuf" passes for a dma-buf in a program that has
 * fake_dmabuf.c linked in or preloaded. An empty file "dma_heap/system" passes for a heap of them,
 * and any other for one that has run out.
 */
#ifndef EP_TESTS_FAKE_DMABUF_H
#define EP_TESTS_FAKE_DMABUF_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct fake_syncs {
    atomic_int begun, ended;
    atomic_int interruptions; /* so many of the next syncs give EINTR or EAGAIN */
    atomic_int failing;       /* the sync that brings this down to 0 gives EIO */
    /* Strict buffers are inaccessible between syncs, and take no writes after a sync for reading.
     */
    atomic_bool is_strict;
} fake_syncs;

extern fake_syncs fake_dmabuf_syncs;

/* One whose fdinfo names this exporter or, for "unreadable", cannot be opened. */
int new_dmabuf_from(const char *exporter, size_t size);

#endif
