/*
 * Remembers the dma-bufs that the library has imported. They are known by their inodes, because
 * Rockchip's decoder wraps the same few in a new GstMemory and descriptor for every frame.
 */
#ifndef EP_GSTREAMER_IMPORTS_H
#define EP_GSTREAMER_IMPORTS_H

#include "edgepipe.h"

#include <gst/gst.h>
#include <stdatomic.h>

/* All zeros is an empty list. */
typedef struct imports {
    GSList *entries;
    atomic_ullong total; /* imports made; any thread may read it */
} imports;

/* NULL if the memory has to be mapped instead. The result lasts until one of the calls below. */
ep_memory *imports_find(imports *imports, ep_context *context, GstMemory *memory);

/* An import keeps its buffer alive, so this drops those that have gone out of use. */
void imports_end_frame(imports *imports);

void imports_drop_all(imports *imports);

#endif
