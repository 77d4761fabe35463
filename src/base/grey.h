/* Grey from colour, as OpenCV weighs it. */
#ifndef EP_BASE_GREY_H
#define EP_BASE_GREY_H

#include <stdint.h>

enum {
    EP_RED_WEIGHT = 9798,
    EP_GREEN_WEIGHT = 19235,
    EP_BLUE_WEIGHT = 3735,
    EP_WEIGHT_BITS = 15,
};

static inline uint8_t grey_from_rgb(unsigned red, unsigned green, unsigned blue)
{
    const unsigned sum = EP_RED_WEIGHT * red + EP_GREEN_WEIGHT * green + EP_BLUE_WEIGHT * blue;
    return (uint8_t)((sum + (1U << (EP_WEIGHT_BITS - 1))) >> EP_WEIGHT_BITS);
}

#endif
