/* Checks the images that a caller passes. */
#ifndef EP_PIPELINE_IMAGES_H
#define EP_PIPELINE_IMAGES_H

#include "filter/plan.h"

ep_status ep_check_input(const ep_image *input, ep_error *error);

/* Against the plan and the input. *checked is `output` or, if that is NULL, a pooled one. */
ep_status ep_check_output(const ep_plan *plan, const ep_image *input, const ep_image *output,
                          ep_image *checked, ep_error *error);

#endif
