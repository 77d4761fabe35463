/* The AVX2 kernels, with those of the default filter doubled in width. */
#ifndef EP_CPU_AVX512_DOUBLED_H
#define EP_CPU_AVX512_DOUBLED_H

#include "cpu/rows.h"

/* Only for a processor with AVX-512 BW. */
const ep_row_kernels *ep_rows_avx512(void);

#endif
