/* What the library makes of the filter's options. */
#ifndef EP_INSPECT_FILTER_FACTS_H
#define EP_INSPECT_FILTER_FACTS_H

#include "base/error.h"

/* How far the blur of an acquired frame reaches from a pixel. */
int ep_frame_blur_radius(const ep_frame *frame);

/* What an acquired frame's output should be, from portable C. It is laid out like the frame's own.
 */
ep_status ep_expected_output(const ep_frame *frame, uint8_t *output, ep_error *error);

#endif
