/*
 * Canny's last step, for every back end: a weak pixel becomes an edge if a chain of weak ones joins
 * it to a strong one. It works on bitmaps, 64 pixels at a time, in time linear in the pixels.
 */
#ifndef EP_CPU_HYSTERESIS_H
#define EP_CPU_HYSTERESIS_H

#include "cpu/rows.h"
#include "filter/backend.h"
#include "filter/marks.h"

/* The size of the block that a job needs; 0 unless it is for Canny. */
size_t ep_marks_needed(const ep_job *job);

/* Only the bits of the frame's own pixels need have been written. The marks are used up. */
void ep_trace_edges(void *block, const ep_row_kernels *kernels, const ep_view *output);

#endif
