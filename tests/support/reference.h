/* The filter as its definition reads, sharing no code with the library. */
#ifndef EP_TESTS_REFERENCE_H
#define EP_TESTS_REFERENCE_H

#include "edgepipe.h"

/* Both planes are packed. Gradients give a plane of int16_t for gx, and then one for gy. */
void reference_filter(const ep_params *params, int width, int height, const uint8_t *input,
                      uint8_t *output);

/* The same for each of several interleaved channels. */
void reference_channels(const ep_params *params, int width, int height, int channels,
                        const uint8_t *input, uint8_t *output);

/* The variance of the Laplacian, after the blur if there is one. */
double reference_sharpness(const ep_params *params, int width, int height, const uint8_t *input);

/* A number below `bound`, from a sequence that its seed fixes on every machine. */
int random_below(uint64_t *state, int bound);

#endif
