#include "cli/doctor/heap_check.h"

#include "base/files.h"
#include "cli/bench/frame_set.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/dma-buf.h>
#include <linux/dma-heap.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    WIDTH = 600, /* so that the rows have padding, as a decoder's do */
    HEIGHT = 360,
    OFFSET = 256,
    BUFFER_BYTES = 1 << 18,
    ROUNDS = 2, /* a stale cache shows only when a buffer is used again */
};

typedef struct buffer {
    int descriptor;
    uint8_t *bytes;
    ep_memory *memory;
} buffer;

/* /dev is taken to lie beside the sysfs root. */
ep_status open_heap(const char *sysfs_root, int *heap, ep_error *error)
{
    *heap = open(ep_path_of("%s/../dev/dma_heap/system", sysfs_root).text, O_RDONLY | O_CLOEXEC);
    return *heap < 0 ? ep_fail_io(error, "open", "/dev/dma_heap/system") : EP_OK;
}

static ep_status allocate(int heap, ep_context *context, buffer *buffer, ep_error *error)
{
    struct dma_heap_allocation_data request = {.len = BUFFER_BYTES, .fd_flags = O_RDWR | O_CLOEXEC};
    if (ioctl(heap, DMA_HEAP_IOCTL_ALLOC, &request) != 0)
        return ep_fail_io(error, "allocate", "a dma-buf");
    buffer->descriptor = (int)request.fd;
    void *bytes =
        mmap(NULL, BUFFER_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, buffer->descriptor, 0);
    if (bytes == MAP_FAILED)
        return ep_fail_io(error, "map", "a dma-buf");
    buffer->bytes = bytes;
    return ep_import_dmabuf(context, buffer->descriptor, &buffer->memory, error);
}

static void free_buffer(buffer *buffer)
{
    ep_memory_release(&buffer->memory);
    if (buffer->bytes)
        munmap(buffer->bytes, BUFFER_BYTES);
    if (buffer->descriptor >= 0)
        close(buffer->descriptor);
}

static ep_status sync_buffer(const buffer *buffer, uint64_t moment, ep_error *error)
{
    struct dma_buf_sync sync = {moment | DMA_BUF_SYNC_RW};
    return TEMP_FAILURE_RETRY(ioctl(buffer->descriptor, DMA_BUF_IOCTL_SYNC, &sync)) == 0
               ? EP_OK
               : ep_fail_io(error, "sync", "a dma-buf");
}

static ep_status check_picture(const frame_set *set, int index, const buffer *from,
                               const buffer *to, ep_error *error)
{
    EP_TRY(sync_buffer(from, DMA_BUF_SYNC_START, error));
    memcpy(from->bytes + OFFSET, set->inputs[index], set->plane_bytes);
    EP_TRY(sync_buffer(from, DMA_BUF_SYNC_END, error));

    const ptrdiff_t stride = (ptrdiff_t)set->stride;
    const ep_image input = ep_image_in(EP_FORMAT_GREY, WIDTH, HEIGHT, from->memory, OFFSET, stride);
    const ep_image output = ep_image_in(EP_FORMAT_GREY, WIDTH, HEIGHT, to->memory, OFFSET, stride);
    EP_TRY(ep_process_image(set->context, &input, &output, error));

    EP_TRY(sync_buffer(to, DMA_BUF_SYNC_START, error));
    EP_TRY(frame_set_compare(set, to->bytes + OFFSET, set->expected[index], error));
    return sync_buffer(to, DMA_BUF_SYNC_END, error);
}

static ep_status check_pictures(ep_context *context, const buffer *from, const buffer *to,
                                ep_error *error)
{
    frame_set set;
    ep_status status = frame_set_open(&set, context, false, WIDTH, HEIGHT, ROUNDS, error);
    frame_set_release(&set);
    for (int i = 0; i < set.count && status == EP_OK; i++)
        status = check_picture(&set, i, from, to, error);
    frame_set_close(&set);
    return status;
}

ep_status check_through_heap(ep_context *context, int heap, ep_error *error)
{
    buffer from = {.descriptor = -1}, to = from;
    ep_status status = allocate(heap, context, &from, error);
    if (status == EP_OK)
        status = allocate(heap, context, &to, error);
    if (status == EP_OK)
        status = check_pictures(context, &from, &to, error);
    free_buffer(&from);
    free_buffer(&to);
    return status;
}
