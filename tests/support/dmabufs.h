/* Samples in dma-bufs, for tests on this machine's fake ones and on the virtual board's real ones.
 */
#ifndef EP_TESTS_DMABUFS_H
#define EP_TESTS_DMABUFS_H

#include "base/common.h"
#include "support/new_dmabuf.h"
#include "support/sample_frames.h"

#include <sys/mman.h>
#include <unistd.h>

enum {
    UNTOUCHED = 0xa5
};

typedef struct dmabuf {
    int descriptor;
    size_t size;
    uint8_t *bytes; /* the test's own mapping */
    ep_memory *memory;
} dmabuf;

static inline dmabuf dmabuf_adopt(ep_context *context, int descriptor)
{
    dmabuf made = {.descriptor = descriptor};
    made.size = (size_t)lseek(made.descriptor, 0, SEEK_END);
    made.bytes = mmap(NULL, made.size, PROT_READ | PROT_WRITE, MAP_SHARED, made.descriptor, 0);
    assert_ptr_not_equal(made.bytes, MAP_FAILED);
    memset(made.bytes, UNTOUCHED, made.size);
    assert_int_equal(ep_import_dmabuf(context, made.descriptor, &made.memory, NULL), EP_OK);
    return made;
}

static inline dmabuf dmabuf_open(ep_context *context, size_t size)
{
    return dmabuf_adopt(context, new_dmabuf(size));
}

static inline void dmabuf_close(dmabuf *buffer)
{
    ep_memory_release(&buffer->memory);
    munmap(buffer->bytes, buffer->size);
    close(buffer->descriptor);
}

/* Rows and planes are padded to these multiples. */
typedef struct layout {
    size_t offset, stride_multiple, rows_multiple;
} layout;

/* An image whose planes follow each other in one buffer. */
typedef struct placed {
    dmabuf buffer;
    ep_image image;  /* for the library */
    ep_image mapped; /* for the test */
} placed;

static inline placed place(ep_context *context, const sample *sample, const sample_image *shape,
                           layout layout)
{
    placed made = {.image = ep_image_in(shape->format, sample->width, sample->height, NULL, 0, 0)};
    size_t end = layout.offset;
    for (int i = 0; i < shape->plane_count; i++) {
        const size_t stride = ep_round_up(shape->planes[i].row_bytes, layout.stride_multiple);
        made.image.planes[i] = (ep_plane){.offset = end, .stride = (ptrdiff_t)stride};
        end += stride * ep_round_up(shape->planes[i].rows, layout.rows_multiple);
    }
    made.buffer = dmabuf_open(context, end);
    made.mapped = made.image;
    for (int i = 0; i < shape->plane_count; i++) {
        made.image.planes[i].memory = made.buffer.memory;
        made.mapped.planes[i].data = made.buffer.bytes;
    }
    return made;
}

/* Checks the output's rows, and that no other byte has changed. The rows are then blank again. */
static inline void expect_placed(const sample *sample, const placed *output)
{
    expect_output(sample, &output->mapped);
    for (int i = 0; i < sample->expected.plane_count; i++)
        for (size_t y = 0; y < sample->expected.planes[i].rows; y++)
            memset(row_in(&output->mapped, i, y), UNTOUCHED, sample->expected.planes[i].row_bytes);
    for (size_t at = 0; at < output->buffer.size; at++)
        if (output->buffer.bytes[at] != UNTOUCHED)
            fail_msg("byte %zu is outside the rows, and was written", at);
}

#endif
