#include "filter/dmabuf.h"

#include "base/dma_requests.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* An output is synced for reading too, since its padding shares cache lines with its rows. */
static ep_status sync_for_cpu(const ep_memory *memory, uint64_t moment, bool writes,
                              ep_error *error)
{
    uint64_t sync = moment | (writes ? EP_SYNC_READ_WRITE : EP_SYNC_READ);
    while (ioctl(memory->file, EP_DMA_BUF_SYNC, &sync) != 0)
        if (errno != EINTR && errno != EAGAIN)
            return ep_fail_io(error, "sync", "a dma-buf");
    return EP_OK;
}

ep_status ep_memory_begin_access(const ep_memory *memory, bool writes, ep_error *error)
{
    return sync_for_cpu(memory, EP_SYNC_START, writes, error);
}

ep_status ep_memory_end_access(const ep_memory *memory, bool writes, ep_error *error)
{
    return sync_for_cpu(memory, EP_SYNC_END, writes, error);
}

/*
 * A USB camera's buffers are cached pages that its driver fills with the CPU, and their exporter,
 * videobuf2_vmalloc, flushes nothing for a frame or a sync. Exporters that keep to the rules cannot
 * be listed, as heaps take any name. Where the name cannot be had, it may be a camera's: without
 * /proc, and before Linux 5.3, which gave dma-bufs their names and sizes.
 */
static bool has_coherent_exporter(int file, const struct stat *status)
{
    char facts[1024];
    if (status->st_size == 0 ||
        !ep_read_text(ep_path_of("/proc/self/fdinfo/%d", file).text, facts, sizeof facts))
        return false;
    return !strstr(facts, "exp_name:\tvideobuf2_vmalloc");
}

/* Only a dma-buf answers a sync. It comes before the seek, which would move a plain file. */
static ep_status map_whole(ep_memory *memory, int descriptor, ep_error *error)
{
    memory->file = fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
    if (memory->file < 0)
        return errno == EBADF
                   ? ep_fail(error, EP_ERROR_ARGUMENT, "descriptor %d is not open", descriptor)
                   : ep_fail_io(error, "keep", "a dma-buf's descriptor");
    struct stat status;
    if (fstat(memory->file, &status) != 0 || S_ISCHR(status.st_mode) ||
        ep_memory_begin_access(memory, false, NULL) != EP_OK)
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "descriptor %d is not a dma-buf; map other memory, and pass its address",
                       descriptor);
    EP_TRY(ep_memory_end_access(memory, false, error));
    memory->inode = status.st_ino;
    memory->is_coherent = has_coherent_exporter(memory->file, &status);
    memory->size = (size_t)lseek(memory->file, 0, SEEK_END);
    memory->is_writable = (fcntl(memory->file, F_GETFL) & O_ACCMODE) == O_RDWR;
    void *bytes = mmap(NULL, memory->size, PROT_READ | (memory->is_writable ? PROT_WRITE : 0),
                       MAP_SHARED, memory->file, 0);
    if (bytes == MAP_FAILED)
        return ep_fail_io(error, "map", "a dma-buf");
    memory->bytes = bytes;
    return EP_OK;
}

ep_status ep_memory_open(int descriptor, ep_memory **memory, ep_error *error)
{
    *memory = calloc(1, sizeof **memory);
    if (!*memory)
        return ep_out_of_memory(error);
    (*memory)->references = 1;
    (*memory)->importer = getpid();
    const ep_status status = map_whole(*memory, descriptor, error);
    if (status != EP_OK)
        ep_memory_release(memory);
    return status;
}

void ep_memory_retain(ep_memory *memory)
{
    atomic_fetch_add(&memory->references, 1);
}

void ep_memory_release(ep_memory **released)
{
    ep_memory *memory = *released;
    *released = NULL;
    if (!memory || atomic_fetch_sub(&memory->references, 1) != 1)
        return;
    /* Drivers do not survive fork(). */
    ep_import *import = memory->import;
    if (import && memory->importer == getpid())
        import->release(import);
    if (memory->bytes)
        munmap(memory->bytes, memory->size);
    if (memory->file >= 0)
        close(memory->file);
    free(memory);
}
