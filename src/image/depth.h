/* From samples of more than 8 bits to bytes. */
#ifndef EP_IMAGE_DEPTH_H
#define EP_IMAGE_DEPTH_H

#include "base/common.h"

#include <stdbool.h>
#include <stdint.h>

#define SHALLOW_WARNING                                                                            \
    "its 16-bit samples are all below 4096, so it is nearly black; for 10- or 12-bit data, give "  \
    "--depth 10 or --depth 12"

/* Whether 16-bit samples, in which these bits are set, seem to use only their low end. */
static inline bool seems_shallow(unsigned bits_seen)
{
    return bits_seen > 0 && bits_seen < 4096;
}

/* Scales 0..highest to 0..255, rounded. A larger value gives 255. */
static inline uint8_t scale_to_byte(unsigned value, unsigned highest)
{
    return (uint8_t)((EP_MIN(value, highest) * 255 + highest / 2) / highest);
}

/* A sample of `bits` bits gives its top eight, unless --depth says how many are in use. */
static inline uint8_t narrow_sample(unsigned value, int bits, int depth)
{
    if (depth)
        return scale_to_byte(value, (1U << depth) - 1);
    return (uint8_t)EP_MIN(value >> (bits - 8), 255);
}

#endif
