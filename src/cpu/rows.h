/*
 * The filter as three steps on rows, implemented once per instruction set. A frame's rows may be
 * the caller's memory, so no step touches a byte outside them. The working rows between the steps
 * have EP_ROW_SLACK elements to spare on each side.
 */
#ifndef EP_CPU_ROWS_H
#define EP_CPU_ROWS_H

#include "filter/plan.h"

enum {
    EP_ROW_SLACK = 64
};

typedef struct ep_row_kernels {
    const char *name;
    int min_width; /* one vector */
    /* Blurs down the columns of 2 radius + 1 rows. Only blur_across() need understand the sums. */
    void (*blur_down)(const ep_plan *plan, const uint8_t *const *rows, uint16_t *sums, int width);
    /* Blurs along the sums, which have `radius` valid elements on each side, and rounds. */
    void (*blur_across)(const ep_plan *plan, const uint16_t *sums, uint8_t *blurred, int width);
    /* Sobel, gain and threshold on three blurred rows, each with one valid pixel on each side. */
    void (*find_edges)(const ep_plan *plan, const uint8_t *const rows[3], uint8_t *out, int width);
} ep_row_kernels;

/*
 * Runs the statements for each vector of a row, with `x` at its first pixel. The last vector ends
 * with the row and overlaps the one before, so running twice over a pixel must do no harm.
 */
#define EP_ALONG_ROW(x, width, vector, ...)                                                        \
    do {                                                                                           \
        const int last_x = (width) - (vector);                                                     \
        for (int x = 0; x < last_x; x += (vector)) {                                               \
            __VA_ARGS__;                                                                           \
        }                                                                                          \
        const int x = last_x;                                                                      \
        __VA_ARGS__;                                                                               \
    } while (0)

/* The kernels that this processor can run, fastest first; NULL past the last. */
const ep_row_kernels *ep_row_kernels_at(int index);

/* 1 4 6 4 1, the default, needs no multiplication and stays within 16 bits. */
static inline bool ep_is_binomial(const ep_plan *plan)
{
    return plan->radius == 2 && plan->taps[0] == 16 && plan->taps[1] == 64;
}

extern const ep_row_kernels ep_rows_avx2, ep_rows_neon, ep_rows_portable;

#endif
