#include "cpu/rows.h"

#if defined(__aarch64__)
#include <sys/auxv.h>
#endif

const ep_row_kernels *ep_row_kernels_at(int index)
{
    const ep_row_kernels *usable[3];
    int count = 0;
#if defined(__x86_64__)
    /* VBMI2 rules out the first processors with AVX-512, which lower their clock for it. */
    if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vbmi2"))
        usable[count++] = ep_rows_avx512();
    if (__builtin_cpu_supports("avx2"))
        usable[count++] = &ep_rows_avx2;
#elif defined(__aarch64__)
    if (getauxval(AT_HWCAP) & HWCAP_ASIMD)
        usable[count++] = &ep_rows_neon;
#endif
    usable[count++] = &ep_rows_portable;
    return index < count ? usable[index] : NULL;
}
