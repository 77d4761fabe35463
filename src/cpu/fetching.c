#include "cpu/fetching.h"

#include <string.h>

/* Two neighbouring bands both fetch the rows at their boundary. This keeps those to a quarter. */
enum {
    LEAST_ROWS_PER_MARGIN = 8
};

/* Without a blur, each row is read once anyway. */
static bool is_fetched(const ep_plan *plan, const ep_view *input)
{
    return input->memory && plan->radius > 0;
}

/* The rows of input that a band needs above itself, and below. */
static int margin_of(const ep_plan *plan)
{
    if (plan->operation == EP_OPERATION_BLUR)
        return plan->radius;
    return plan->radius + (plan->operation == EP_OPERATION_CANNY ? 2 : 1);
}

ep_band_limits ep_limit_bands(const ep_plan *plan, const ep_picture *input)
{
    ep_band_limits limits = {1, EP_MAX_SIDE};
    for (int i = 0; i < input->plane_count; i++) {
        const ep_view *plane = &input->planes[i];
        if (!is_fetched(plan, plane))
            continue;
        const int room = (int)(EP_FETCH_BYTES / ep_row_bytes(plane));
        limits.least = LEAST_ROWS_PER_MARGIN * margin_of(plan);
        if (room < plane->height)
            limits.most = EP_MIN(limits.most, room - 2 * margin_of(plan));
    }
    return limits;
}

bool ep_can_fetch_by_band(const ep_plan *plan, const ep_picture *input)
{
    const ep_band_limits limits = ep_limit_bands(plan, input);
    return limits.least <= limits.most;
}

ep_input_rows ep_fetch_rows(const ep_plan *plan, const ep_view *input, int first_row, int end_row,
                            uint8_t block[EP_FETCH_BYTES])
{
    if (!is_fetched(plan, input))
        return (ep_input_rows){input->pixels, input->stride, 0, input->height};
    const size_t row_bytes = ep_row_bytes(input);
    const int top = EP_MAX(first_row - margin_of(plan), 0);
    const int bottom = EP_MIN(end_row + margin_of(plan), input->height);
    for (int y = top; y < bottom; y++)
        memcpy(block + (size_t)(y - top) * row_bytes, ep_row(input, y), row_bytes);
    return (ep_input_rows){block, (ptrdiff_t)row_bytes, top, bottom};
}
