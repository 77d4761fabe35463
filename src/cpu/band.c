#include "cpu/band.h"

#include <string.h>

typedef struct band {
    const ep_plan *plan;
    const ep_row_kernels *kernels;
    const ep_buffer *buffer;
    ep_band_scratch *scratch;
} band;

/* The three blurred rows that sobel needs take turns in a ring. */
static uint8_t *blurred_row(const band *band, int y)
{
    const size_t pitch = band->buffer->geometry.stride + EP_ROW_SLACK;
    return band->scratch->blurred + EP_ROW_SLACK + (size_t)(y % 3) * pitch;
}

static void blur_into(const band *band, int y, uint8_t *blurred)
{
    const ep_plan *plan = band->plan;
    const ep_geometry frame = band->buffer->geometry;
    const uint8_t *rows[2 * EP_MAX_RADIUS + 1];
    for (int k = 0; k <= 2 * plan->radius; k++) {
        const int source = ep_fold(y - plan->radius + k, frame.height, plan->border);
        rows[k] = band->buffer->input + (size_t)source * frame.stride;
    }
    uint16_t *sums = band->scratch->sums + EP_ROW_SLACK;
    band->kernels->blur_down(plan, rows, sums, frame.width);
    for (int k = 1; k <= plan->radius; k++) {
        sums[-k] = sums[ep_fold(-k, frame.width, plan->border)];
        sums[frame.width - 1 + k] = sums[ep_fold(frame.width - 1 + k, frame.width, plan->border)];
    }
    band->kernels->blur_across(plan, sums, blurred, frame.width);
}

static void blur_row(const band *band, int y)
{
    const ep_geometry frame = band->buffer->geometry;
    uint8_t *blurred = blurred_row(band, y);
    if (band->plan->radius > 0)
        blur_into(band, y, blurred);
    else
        memcpy(blurred, band->buffer->input + (size_t)y * frame.stride, (size_t)frame.width);
    blurred[-1] = blurred[ep_fold(-1, frame.width, band->plan->border)];
    blurred[frame.width] = blurred[ep_fold(frame.width, frame.width, band->plan->border)];
}

void ep_filter_band(const ep_plan *plan, const ep_row_kernels *kernels, const ep_buffer *buffer,
                    int first_row, int end_row, ep_band_scratch *scratch)
{
    const ep_geometry frame = buffer->geometry;
    if (frame.width < kernels->min_width)
        kernels = &ep_rows_portable;
    const band band = {plan, kernels, buffer, scratch};
    int next_to_blur = EP_MAX(first_row - 1, 0);
    for (int y = first_row; y < end_row; y++) {
        while (next_to_blur <= EP_MIN(y + 1, frame.height - 1))
            blur_row(&band, next_to_blur++);
        const uint8_t *rows[3];
        for (int k = 0; k < 3; k++)
            rows[k] = blurred_row(&band, ep_fold(y - 1 + k, frame.height, plan->border));
        kernels->find_edges(plan, rows, buffer->output + (size_t)y * frame.stride, frame.width);
    }
}
