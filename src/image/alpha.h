/*
 * Pictures that keep their alpha. Colours are weighted by it for the blur, so that what is
 * transparent does not bleed into what is not.
 */
#ifndef EP_IMAGE_ALPHA_H
#define EP_IMAGE_ALPHA_H

#include "base/error.h"
#include "image/raster.h"

/* What has to be done to the alpha between the filter and the file. */
typedef enum alpha_step {
    ALPHA_AS_IT_IS, /* or there is none */
    ALPHA_UNWEIGH,
    ALPHA_DROP,
} alpha_step;

/* Readies decoded pixels for the filter, in place. A void alpha is one that means none. */
alpha_step alpha_prepare(const raster *pixels, bool is_void, bool will_blur);

/* Points filtered pixels to what is to be encoded. Free *copy afterwards. */
ep_status alpha_finish(alpha_step step, raster *pixels, void **copy, ep_error *error);

#endif
