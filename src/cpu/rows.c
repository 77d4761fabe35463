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

void ep_extend_sums(const ep_plan *plan, uint16_t *sums, int width, int channels)
{
    for (int k = 1; k <= plan->radius; k++) {
        const int left = ep_fold(-k, width, plan->border);
        const int right = ep_fold(width - 1 + k, width, plan->border);
        for (int c = 0; c < channels; c++) {
            sums[-k * channels + c] = sums[left * channels + c];
            sums[(width - 1 + k) * channels + c] = sums[right * channels + c];
        }
    }
}
