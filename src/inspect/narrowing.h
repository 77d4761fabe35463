/* The library's input stage by itself, for the planes of deep colour video. */
#ifndef EP_INSPECT_NARROWING_H
#define EP_INSPECT_NARROWING_H

#include "base/error.h"

/* Brings one plane of deep samples to 8 bits. */
ep_status ep_narrow(const ep_image *deep, ep_window window, uint8_t *to, ptrdiff_t stride,
                    ep_error *error);

#endif
