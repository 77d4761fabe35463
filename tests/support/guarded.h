/* Rows that start or end at an inaccessible page, so that a stray access is a crash. */
#ifndef EP_TESTS_GUARDED_H
#define EP_TESTS_GUARDED_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct guarded_rows {
    uint8_t *first;
    ptrdiff_t stride;
    uint8_t *mapping;
    size_t mapped_bytes;
} guarded_rows;

/* Each row has pages of its own, and touches the guard after it or else the one before it. */
guarded_rows guarded_rows_map(size_t row_bytes, int rows, bool ends_at_guard);
void guarded_rows_unmap(guarded_rows *rows);

static inline uint8_t *guarded_row(const guarded_rows *rows, int y)
{
    return rows->first + y * rows->stride;
}

#endif
