/* The public ep_image, and what it is to a back end. */
#ifndef EP_PIPELINE_IMAGES_H
#define EP_PIPELINE_IMAGES_H

#include "pipeline/frame_record.h"

/* Checks the caller's images against the plan and each other. The pool is to provide a NULL
 * `output`. */
ep_status ep_read_images(const ep_plan *plan, const ep_image *input, const ep_image *output,
                         ep_frame_side *input_side, ep_frame_side *output_side, ep_error *error);

/* Shows the caller where a pooled side's planes are or, without `has_data`, only their strides. */
void ep_show_planes(ep_frame_side *side, const ep_picture *picture, bool has_data);

#endif
