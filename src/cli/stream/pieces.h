/* Scattered reads and writes that go on until all is moved. */
#ifndef EP_CLI_STREAM_PIECES_H
#define EP_CLI_STREAM_PIECES_H

#include <stdint.h>
#include <sys/uio.h>

enum {
    MAX_PIECES = 1024 /* Linux takes no more in one call */
};

typedef struct pieces {
    struct iovec at[MAX_PIECES];
    int first, end;
} pieces;

/* Joins the bytes to the last vector if they follow it. There must be room for one more. */
static inline void pieces_add(pieces *pieces, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    if (pieces->end > 0) {
        struct iovec *last = &pieces->at[pieces->end - 1];
        if ((const uint8_t *)last->iov_base + last->iov_len == bytes) {
            last->iov_len += size;
            return;
        }
    }
    pieces->at[pieces->end++] = (struct iovec){(void *)bytes, size};
}

/* Drops bytes that were moved. When none are left, the pieces are empty again. */
static inline void pieces_advance(pieces *pieces, size_t moved)
{
    for (; pieces->first < pieces->end; pieces->first++) {
        struct iovec *next = &pieces->at[pieces->first];
        if (moved < next->iov_len) {
            *next = (struct iovec){(uint8_t *)next->iov_base + moved, next->iov_len - moved};
            return;
        }
        moved -= next->iov_len;
    }
    pieces->first = pieces->end = 0;
}

#endif
