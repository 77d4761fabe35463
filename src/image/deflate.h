/*
 * A deflate coder for filtered rows of edge maps. Photographs' edges hold few matches, and black
 * and white ones are nearly all runs. So it writes only literals and runs of one byte, with a
 * single Huffman code that is fitted to a sample of the rows.
 */
#ifndef EP_IMAGE_DEFLATE_H
#define EP_IMAGE_DEFLATE_H

#include "image/huffman.h"

#include <stdbool.h>
#include <stddef.h>

enum {
    DEFLATE_LONGEST_RUN = 258,
    DEFLATE_ROW_SLACK = 8,      /* bytes after a row that are read, to no effect */
    DEFLATE_HEADER_BYTES = 320, /* the most that deflate_begin() or deflate_end() writes */
};

typedef struct deflater {
    uint32_t counts[HUFFMAN_MAX_SYMBOLS];
    uint64_t surveyed, repeated; /* bytes, and those of them that equal the one before */
    bit_string codes[HUFFMAN_MAX_SYMBOLS];
    bit_string runs[DEFLATE_LONGEST_RUN + 1];
    uint64_t pending; /* bits that do not yet fill a byte */
    uint32_t pending_length;
} deflater;

/* The most that deflate_row() writes. */
static inline size_t deflate_row_bound(size_t size)
{
    return 2 * size + 16;
}

/* Starting from a zeroed deflater, survey some rows and then count some. Any choice is valid. */
void deflate_survey(deflater *deflater, const uint8_t *row, size_t size);
void deflate_count(deflater *deflater, const uint8_t *row, size_t size);

/* About how large the counted rows would come out. */
double deflate_counted_bits(const deflater *deflater);

/* Together these write one final block. Each gives the end of its output. */
uint8_t *deflate_begin(deflater *deflater, uint8_t *out);
uint8_t *deflate_row(deflater *deflater, const uint8_t *row, size_t size, uint8_t *out);
uint8_t *deflate_end(deflater *deflater, uint8_t *out);

/*
 * Rows may be coded apart, by a copy of a deflater that has begun. Appending what the copy wrote
 * gives the very bits that deflate_row() would have, and needs as much room.
 */
void deflate_branch(const deflater *trunk, deflater *branch);
uint8_t *deflate_append(deflater *trunk, const deflater *branch, const uint8_t *bytes, size_t size,
                        uint8_t *out);

#endif
