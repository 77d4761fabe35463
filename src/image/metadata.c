#include "image/metadata.h"

#include <stdlib.h>
#include <string.h>

/* In an ICC profile's header. */
enum {
    AT_COLOUR_SPACE = 16,
    AT_SIGNATURE = 36,
    HEADER_BYTES = 128,
};

void metadata_set_resolution(metadata *metadata, double across, double down, double inches)
{
    const bool is_relative = inches == 0;
    if (!(across > 0 && down > 0) ||
        (is_relative && (across == down || metadata->resolution.across > 0)))
        return;
    const double unit = is_relative ? 1 : inches;
    metadata->resolution = (resolution){across / unit, down / unit, is_relative};
}

void metadata_set_tagged_resolution(metadata *metadata, double across, double down, unsigned unit)
{
    metadata_set_resolution(metadata, across, down,
                            unit == 1   ? 0
                            : unit == 3 ? INCHES_IN_A_METRE / 100
                                        : 1);
}

static size_t declared_size(const uint8_t *profile)
{
    return (size_t)profile[0] << 24 | (size_t)profile[1] << 16 | (size_t)profile[2] << 8 |
           profile[3];
}

ep_status metadata_set_profile(metadata *metadata, const uint8_t *profile, size_t size,
                               bool is_colour, ep_error *error)
{
    if (metadata->profile || size < HEADER_BYTES || declared_size(profile) > size ||
        memcmp(profile + AT_SIGNATURE, "acsp", 4) != 0 ||
        memcmp(profile + AT_COLOUR_SPACE, is_colour ? "RGB " : "GRAY", 4) != 0)
        return EP_OK;
    if (!(metadata->profile = malloc(size)))
        return ep_out_of_memory(error);
    memcpy(metadata->profile, profile, size);
    metadata->profile_size = size;
    return EP_OK;
}

void metadata_free(metadata *metadata)
{
    free(metadata->profile);
    *metadata = (struct metadata){0};
}
