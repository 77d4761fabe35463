/* Pictures in any format, each with the output that the reference gives for it. */
#ifndef EP_TESTS_SAMPLES_H
#define EP_TESTS_SAMPLES_H

#include "edgepipe.h"

typedef enum pattern {
    NOISE,
    WHITE,
    CHECKERBOARD,
    BLOCKS,
    PATCHES,     /* black and white ones of random sizes, which take gradients to their limits */
    FAINT_TRAIL, /* a faint stripe that winds up and down the whole picture from one bright spot */
    PATTERN_COUNT,
} pattern;

typedef struct sample_plane {
    size_t row_bytes, rows;
    uint8_t *bytes; /* packed */
} sample_plane;

typedef struct sample_image {
    ep_format format;
    int plane_count;
    sample_plane planes[EP_MAX_PLANES];
} sample_image;

typedef struct sample {
    int width, height;
    pattern pattern;
    bool has_overlay;
    sample_image input, expected;
    double sharpness; /* for a score, whose expected image has no planes */
} sample;

sample sample_draw(const ep_params *params, ep_format format, int width, int height,
                   pattern pattern, uint64_t *seed);
void sample_free(sample *sample);

/*
 * Filters it between rows with random padding, and half of the overlays in place. If the result is
 * wrong, it says where.
 */
bool sample_passes(const sample *sample, ep_context *context, const char *label, uint64_t *seed);

#endif
