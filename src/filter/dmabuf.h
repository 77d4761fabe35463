/* An imported dma-buf: its mapping, and what a device has made of it. */
#ifndef EP_FILTER_DMABUF_H
#define EP_FILTER_DMABUF_H

#include "base/error.h"

#include <stdatomic.h>
#include <sys/types.h>

/* A back end's own handle. It may outlive the back end, which extends this struct. */
typedef struct ep_import {
    void *buffer; /* what its kernels take */
    void (*release)(struct ep_import *import);
} ep_import;

/* Only the atomics change once the caller has it. */
struct ep_memory {
    atomic_int references;
    int file;
    ino_t inode; /* the same for every import of one buffer */
    uint8_t *bytes;
    size_t size;
    bool is_writable;
    bool is_coherent;          /* a device sees what the CPU wrote, and the reverse */
    atomic_bool is_offered;    /* to an OpenCL device; only the first is asked */
    ep_import *_Atomic import; /* or NULL */
    pid_t importer;
};

/* Maps a dma-buf. The result has one reference, which ep_memory_release() gives up. */
ep_status ep_memory_open(int descriptor, ep_memory **memory, ep_error *error);

void ep_memory_retain(ep_memory *memory);

/* These two go around any use of `bytes`, for the sake of the CPU's caches. */
ep_status ep_memory_begin_access(const ep_memory *memory, bool writes, ep_error *error);
ep_status ep_memory_end_access(const ep_memory *memory, bool writes, ep_error *error);

#endif
