/* What an output carries over from its input. */
#ifndef EP_IMAGE_METADATA_H
#define EP_IMAGE_METADATA_H

#include "base/error.h"

#define INCHES_IN_A_METRE (1 / 0.0254)

enum {
    MOST_PROFILE_BYTES = 1 << 22
};

typedef struct resolution {
    double across, down; /* pixels in an inch; 0 if the file does not say */
    bool is_relative;    /* only their ratio is known */
} resolution;

typedef struct metadata {
    resolution resolution;
    uint8_t *profile; /* ICC, from malloc(); or NULL */
    size_t profile_size;
} metadata;

/* From pixels in a unit of so many inches, or of none for 0. What says nothing changes nothing. */
void metadata_set_resolution(metadata *metadata, double across, double down, double inches);

/* The same with the unit as TIFF and EXIF number it. */
void metadata_set_tagged_resolution(metadata *metadata, double across, double down, unsigned unit);

/* Copies a profile, unless it is for other colours than the picture will have, as a CMYK one is. */
ep_status metadata_set_profile(metadata *metadata, const uint8_t *profile, size_t size,
                               bool is_colour, ep_error *error);

void metadata_free(metadata *metadata);

#endif
