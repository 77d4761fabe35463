/* The filter's options, turned into the integers that every back end computes with. */
#ifndef EP_FILTER_PLAN_H
#define EP_FILTER_PLAN_H

#include "base/error.h"
#include "filter/operations.h"

enum {
    EP_MAX_RADIUS = 31,
    EP_UNIT_GAIN = 256,
    EP_NO_THRESHOLD = -1,
    EP_LIMITED_BLACK = 16,
    EP_LIMITED_WHITE = 235,
};

/* How a magnitude becomes an output pixel. */
typedef enum ep_levels {
    EP_LEVELS_PLAIN, /* it only saturates */
    EP_LEVELS_GAIN,
    EP_LEVELS_THRESHOLD,
} ep_levels;

typedef struct ep_plan {
    ep_window window;
    bool is_colour; /* the caller has asked that colours be kept */

    int radius;                           /* after outer taps of zero are dropped */
    uint16_t taps[2 * EP_MAX_RADIUS + 2]; /* they sum to 256, and a zero follows the last */
    int spare_bits;                       /* low bits that are zero in every tap */
    ep_border border;
    ep_operation operation;
    ep_edges edges;

    /* From a magnitude m to the output, all within 16 bits. */
    ep_levels levels;
    int cutoff;     /* with a threshold: m > cutoff gives 255, the rest 0. It includes the gain */
    int gain;       /* otherwise (m * gain + 128) >> 8, */
    int gain_limit; /* and 255 where m > gain_limit */

    /* For Canny. With EP_EDGES_L2 they are squared, as its magnitudes are. */
    int low, high;
    int dilate, close; /* the square's side, or 0 */
    bool has_overlay;
    uint8_t paint[3]; /* its red, green and blue */

    bool is_limited; /* in the end, each pixel v becomes 16 + (219 v + 127) / 255 */
} ep_plan;

ep_status ep_plan_make(const ep_params *given, ep_plan *plan, ep_error *error);

/* Replaces the plan's gain and threshold with these, which must be in range. */
void ep_plan_set_levels(ep_plan *plan, double gain, int threshold);

/* The same for Canny's thresholds. */
void ep_plan_set_canny(ep_plan *plan, double low, double high);

static inline const ep_traits *ep_traits_of(const ep_plan *plan)
{
    return &ep_operations[plan->operation];
}

/* The index within 0..size-1 that stands for `index` under a border rule. */
static inline int ep_fold(int index, int size, ep_border border)
{
    if (border == EP_BORDER_REPLICATE || size == 1)
        return index < 0 ? 0 : EP_MIN(index, size - 1);
    while (index < 0 || index >= size)
        index = index < 0 ? -index : 2 * (size - 1) - index;
    return index;
}

#endif
