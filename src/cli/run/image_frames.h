/* Joins image files to the pool's frames, grey or RGB. */
#ifndef EP_CLI_RUN_IMAGE_FRAMES_H
#define EP_CLI_RUN_IMAGE_FRAMES_H

#include "cli/options.h"

image_rules reading_rules(const options *options);

/* As image_turn_to(), and fails before any decoding if `encoder` could not hold the result. */
ep_status turn_to_page_for(const image_encoder *encoder, image_reader *image, int page,
                           ep_error *error);

/* As ep_acquire(), for the image's pixels and its decoder's memory. */
ep_status acquire_for_image(ep_context *context, const image_reader *image, double timeout,
                            ep_frame **frame, ep_error *error);

/* Either side of such a frame. */
plane plane_of(const ep_image *side);

#endif
