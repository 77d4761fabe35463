#include "cpu/rows.h"

#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

static const ep_row_kernels *vector_kernels(void)
{
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2") ? &ep_rows_avx2 : NULL;
#elif defined(__aarch64__)
    return getauxval(AT_HWCAP) & HWCAP_ASIMD ? &ep_rows_neon : NULL;
#else
    return NULL;
#endif
}

const ep_row_kernels *ep_row_kernels_at(int index)
{
    const ep_row_kernels *vector = vector_kernels();
    if (vector && index == 0)
        return vector;
    return index == (vector ? 1 : 0) ? &ep_rows_portable : NULL;
}
