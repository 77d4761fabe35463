#include "cli/measuring/own_frames.h"

#include "base/dma_requests.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    OFFSET = 256 /* a decoder's planes need not start their buffer either */
};

/* /dev is taken to lie beside the sysfs root. */
ep_status open_heap(const char *sysfs_root, int *heap, ep_error *error)
{
    const ep_path path = ep_path_of("%s/../dev/dma_heap/system", sysfs_root ? sysfs_root : "/sys");
    *heap = open(path.text, O_RDONLY | O_CLOEXEC);
    return *heap < 0 ? ep_fail_io(error, "open", "/dev/dma_heap/system") : EP_OK;
}

static ep_status allocate(const frame_set *set, int heap, own_buffer *buffer, ep_error *error)
{
    const size_t size = OFFSET + set->plane_bytes;
    ep_heap_allocation request = {.size = size, .open_flags = O_RDWR | O_CLOEXEC};
    if (heap != NO_HEAP && ioctl(heap, EP_DMA_HEAP_ALLOCATE, &request) != 0)
        return ep_fail_io(error, "allocate", "a dma-buf");
    buffer->descriptor = heap == NO_HEAP ? -1 : (int)request.file;
    void *bytes =
        mmap(NULL, size, PROT_READ | PROT_WRITE,
             heap == NO_HEAP ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, buffer->descriptor, 0);
    if (bytes == MAP_FAILED)
        return ep_fail_io(error, "map", "a frame");
    buffer->bytes = bytes;
    buffer->image = frame_set_image(set, heap == NO_HEAP ? bytes : NULL);
    ep_plane *plane = &buffer->image.planes[0];
    plane->offset = OFFSET;
    return heap == NO_HEAP
               ? EP_OK
               : ep_import_dmabuf(set->context, buffer->descriptor, &plane->memory, error);
}

ep_status own_frames_open(own_frames *frames, const frame_set *set, int heap, ep_error *error)
{
    *frames = (own_frames){.set = set};
    while (frames->count < set->count) {
        const int pair = frames->count++;
        frames->inputs[pair] = frames->outputs[pair] = (own_buffer){.descriptor = -1};
        EP_TRY(allocate(set, heap, &frames->inputs[pair], error));
        EP_TRY(allocate(set, heap, &frames->outputs[pair], error));
    }
    return EP_OK;
}

static void free_buffer(const frame_set *set, own_buffer *buffer)
{
    ep_memory_release(&buffer->image.planes[0].memory);
    if (buffer->bytes)
        munmap(buffer->bytes, OFFSET + set->plane_bytes);
    if (buffer->descriptor >= 0)
        close(buffer->descriptor);
}

void own_frames_close(own_frames *frames)
{
    for (int pair = 0; pair < frames->count; pair++) {
        free_buffer(frames->set, &frames->inputs[pair]);
        free_buffer(frames->set, &frames->outputs[pair]);
    }
}

static ep_status sync_buffer(const own_buffer *buffer, uint64_t moment, ep_error *error)
{
    uint64_t sync = moment | EP_SYNC_READ_WRITE;
    if (buffer->descriptor >= 0 &&
        TEMP_FAILURE_RETRY(ioctl(buffer->descriptor, EP_DMA_BUF_SYNC, &sync)) != 0)
        return ep_fail_io(error, "sync", "a dma-buf");
    return EP_OK;
}

static ep_status write_picture(const frame_set *set, const own_buffer *buffer, int picture,
                               ep_error *error)
{
    EP_TRY(sync_buffer(buffer, EP_SYNC_START, error));
    memcpy(buffer->bytes + OFFSET, set->inputs[picture], set->plane_bytes);
    return sync_buffer(buffer, EP_SYNC_END, error);
}

ep_status own_frames_fill(const own_frames *frames, int pair, int picture, ep_error *error)
{
    EP_TRY(write_picture(frames->set, &frames->outputs[pair], picture, error));
    return write_picture(frames->set, &frames->inputs[pair], picture, error);
}

ep_status own_frames_check(const own_frames *frames, int pair, int picture, ep_error *error)
{
    const own_buffer *output = &frames->outputs[pair];
    const frame_set *set = frames->set;
    EP_TRY(sync_buffer(output, EP_SYNC_START, error));
    EP_TRY(frame_set_compare(set, output->bytes + OFFSET, set->expected[picture], error));
    return sync_buffer(output, EP_SYNC_END, error);
}
