/* Joins image files to the pool's frames. */
#ifndef EP_CLI_RUN_IMAGE_FRAMES_H
#define EP_CLI_RUN_IMAGE_FRAMES_H

#include "cli/options.h"
#include "cli/run/spares.h"
#include "image/alpha.h"

image_rules reading_rules(const options *options, const image_encoder *encoder);

/* As image_turn_to(), and fails before any decoding if `encoder` could not hold the result. */
ep_status turn_to_page_for(const image_encoder *encoder, image_reader *image, int page,
                           ep_error *error);

/*
 * As ep_acquire(), for the image's pixels, its decoder's memory and any copy of the result. It sets
 * the image's optional bytes to those that were reserved, which may be none.
 */
ep_status acquire_for_image(ep_context *context, spares *spares, image_reader *image,
                            double timeout, ep_frame **frame, ep_error *error);

/* Fills the input of that frame. */
ep_status decode_into_frame(image_reader *image, spares *spares, const ep_frame *frame,
                            alpha_step *step, ep_error *error);

raster raster_of(const ep_image *side);

#endif
