#include "cpu/avx2/vectors.h"

const ep_row_kernels ep_rows_avx2 = {.name = "avx2",
                                     .min_width = VECTOR,
                                     .to_grey = ep_avx2_to_grey,
                                     .blur_down = ep_avx2_blur_down,
                                     .blur_across = ep_avx2_blur_across,
                                     .find_edges = ep_avx2_find_edges,
                                     .find_gradients = ep_avx2_find_gradients,
                                     .measure = ep_avx2_measure,
                                     .thin = ep_avx2_thin,
                                     .expand = ep_avx2_expand,
                                     .paint = ep_avx2_paint,
                                     .sum_laplacian = ep_avx2_sum_laplacian,
                                     .block_rows = EP_MAX_BLOCK_ROWS,
                                     .blur_binomial = ep_avx2_blur_binomial,
                                     .blur_block = ep_avx2_blur_block,
                                     .find_edges_in_bytes = ep_avx2_find_edges_in_bytes};
