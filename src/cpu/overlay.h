/* Painting Canny's edges on the picture in which they were found. */
#ifndef EP_CPU_OVERLAY_H
#define EP_CPU_OVERLAY_H

#include "cpu/rows.h"
#include "filter/marks.h"

/*
 * `output` has the picture's format. Each of its planes is the picture's own, or apart from it. Two
 * rows may share their chroma, so bands must meet at even rows.
 */
void ep_paint_edges(const ep_plan *plan, const ep_row_kernels *kernels, ep_bitmap edges,
                    const ep_image *picture, const ep_image *output, int first_row, int end_row);

#endif
