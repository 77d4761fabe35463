/* Checks the images that a caller passes. */
#ifndef EP_PIPELINE_IMAGES_H
#define EP_PIPELINE_IMAGES_H

#include "filter/plan.h"

/* Whether the caller leaves it to the pool to provide the image's memory. */
static inline bool ep_is_pooled(const ep_image *image)
{
    return !image->planes[0].data && !image->planes[0].memory;
}

/* Against the plan and each other. *checked is `output` or, if that is NULL, a pooled one. */
ep_status ep_check_images(const ep_plan *plan, const ep_image *input, const ep_image *output,
                          ep_image *checked, ep_error *error);

#endif
