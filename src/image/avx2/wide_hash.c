#include "image/avx2/wide_hash.h"

void wide_hash_update(XXH3_state_t *state, const void *bytes, size_t size)
{
    XXH3_64bits_update(state, bytes, size);
}
