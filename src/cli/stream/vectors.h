/* Scattered reads and writes that go on until all is moved. */
#ifndef EP_CLI_STREAM_VECTORS_H
#define EP_CLI_STREAM_VECTORS_H

#include <stdint.h>
#include <sys/uio.h>

enum {
    MAX_VECTORS = 1024 /* Linux takes no more in one call */
};

typedef struct vectors {
    struct iovec at[MAX_VECTORS];
    int first, end;
} vectors;

/* Joins the bytes to the last vector if they follow it. There must be room for one more. */
static inline void vectors_add(vectors *vectors, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (vectors->end > 0) {
        struct iovec *last = &vectors->at[vectors->end - 1];
        if ((const uint8_t *)last->iov_base + last->iov_len == bytes) {
            last->iov_len += size;
            return;
        }
    }
    vectors->at[vectors->end++] = (struct iovec){(void *)bytes, size};
}

/* Drops bytes that were moved. When none are left, the vectors are empty again. */
static inline void vectors_advance(vectors *vectors, size_t moved)
{
    for (; vectors->first < vectors->end; vectors->first++) {
        struct iovec *next = &vectors->at[vectors->first];
        if (moved < next->iov_len) {
            *next = (struct iovec){(uint8_t *)next->iov_base + moved, next->iov_len - moved};
            return;
        }
        moved -= next->iov_len;
    }
    vectors->first = vectors->end = 0;
}

#endif
