/* Several threads make pieces of work in any order, and the caller's takes them first to last. */
#ifndef EP_IMAGE_RELAY_H
#define EP_IMAGE_RELAY_H

#include <stdbool.h>
#include <stddef.h>

enum {
    RELAY_MOST_THREADS = 8,
    RELAY_PIECES_PER_THREAD = 2, /* that are in memory at once */
};

typedef struct relay {
    size_t count, piece_bytes;
    void (*make)(const void *source, size_t number, void *piece);
    const void *source;
    bool (*take)(void *sink, const void *piece); /* false ends the work early */
    void *sink;
} relay;

/* `threads` includes the caller's, and fewer may run. False, with nothing done, without memory. */
bool relay_run(const relay *relay, size_t threads);

#endif
