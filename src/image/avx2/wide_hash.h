/* XXH3 as it is compiled for AVX2, which gives the same sums in about half the time of SSE2. */
#ifndef EP_IMAGE_AVX2_WIDE_HASH_H
#define EP_IMAGE_AVX2_WIDE_HASH_H

#include "base/hash.h"

void wide_hash_update(XXH3_state_t *state, const void *bytes, size_t size);

#endif
