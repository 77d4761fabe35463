#include "cpu/neon/vectors.h"

const ep_row_kernels ep_rows_neon = {.name = "neon",
                                     .min_width = WIDEST_STEP,
                                     .to_grey = ep_neon_to_grey,
                                     .blur_down = ep_neon_blur_down,
                                     .blur_across = ep_neon_blur_across,
                                     .find_edges = ep_neon_find_edges,
                                     .find_gradients = ep_neon_find_gradients,
                                     .measure = ep_neon_measure,
                                     .thin = ep_neon_thin,
                                     .expand = ep_neon_expand,
                                     .paint = ep_neon_paint,
                                     .sum_laplacian = ep_neon_sum_laplacian,
                                     .block_rows = 2,
                                     .blur_binomial = ep_neon_blur_binomial,
                                     .blur_block = ep_neon_blur_block,
                                     .spoils_margin = true,
                                     .find_edges_in_bytes = ep_neon_find_edges_in_bytes};
