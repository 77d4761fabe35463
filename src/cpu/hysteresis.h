/*
 * Canny's last step, for every back end: a weak pixel becomes an edge if a chain of weak ones joins
 * it to a strong one. It works on bitmaps, 64 pixels at a time, in time linear in the pixels.
 */
#ifndef EP_CPU_HYSTERESIS_H
#define EP_CPU_HYSTERESIS_H

#include "cpu/rows.h"
#include "filter/backend.h"

/*
 * A frame's marks, in one block. Each bitmap has a spare word before every row, and a spare row
 * above and below the frame, so that every word has eight neighbours.
 */
typedef struct ep_marks {
    size_t pitch;            /* words from row to row */
    size_t words;            /* in each bitmap */
    uint64_t *weak, *strong; /* the first word of the frame's first row */
} ep_marks;

/* The whole block, and the part at its start that holds the two bitmaps. */
size_t ep_marks_bytes(int width, int height);
size_t ep_bitmap_bytes(int width, int height);
size_t ep_bitmap_row_bytes(int width);

/* The size of the block that a job needs; 0 unless it is for Canny. */
size_t ep_marks_needed(const ep_job *job);

ep_marks ep_marks_in(void *block, int width, int height);

/* Only the bits of the frame's own pixels need have been written. The marks are used up. */
void ep_trace_edges(void *block, const ep_row_kernels *kernels, const ep_view *output);

#endif
