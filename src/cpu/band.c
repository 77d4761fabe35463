#include "cpu/band.h"

#include <string.h>

typedef struct band {
    const ep_plan *plan;
    const ep_row_kernels *kernels;
    const ep_view *input, *output;
    ep_band_scratch *scratch;
} band;

/* The three blurred rows that sobel needs take turns in a ring. */
static uint8_t *blurred_row(const band *band, int y)
{
    const size_t pitch = ep_round_up((size_t)band->input->width, EP_ROW_ALIGNMENT) + EP_ROW_SLACK;
    return band->scratch->blurred + EP_ROW_SLACK + (size_t)(y % 3) * pitch;
}

static void blur_into(const band *band, int y, uint8_t *blurred)
{
    const ep_plan *plan = band->plan;
    const int width = band->input->width;
    if (plan->radius == 0) {
        memcpy(blurred, ep_row(band->input, y), (size_t)width);
        return;
    }
    const uint8_t *rows[2 * EP_MAX_RADIUS + 1];
    for (int k = 0; k <= 2 * plan->radius; k++)
        rows[k] =
            ep_row(band->input, ep_fold(y - plan->radius + k, band->input->height, plan->border));
    uint16_t *sums = band->scratch->sums + EP_ROW_SLACK;
    band->kernels->blur_down(plan, rows, sums, width);
    for (int k = 1; k <= plan->radius; k++) {
        sums[-k] = sums[ep_fold(-k, width, plan->border)];
        sums[width - 1 + k] = sums[ep_fold(width - 1 + k, width, plan->border)];
    }
    band->kernels->blur_across(plan, sums, blurred, width);
}

static void blur_for_sobel(const band *band, int y)
{
    const int width = band->input->width;
    uint8_t *blurred = blurred_row(band, y);
    blur_into(band, y, blurred);
    blurred[-1] = blurred[ep_fold(-1, width, band->plan->border)];
    blurred[width] = blurred[ep_fold(width, width, band->plan->border)];
}

static void find_edges(const band *band, int first_row, int end_row)
{
    const int width = band->input->width, height = band->input->height;
    int next_to_blur = EP_MAX(first_row - 1, 0);
    for (int y = first_row; y < end_row; y++) {
        while (next_to_blur <= EP_MIN(y + 1, height - 1))
            blur_for_sobel(band, next_to_blur++);
        const uint8_t *rows[3];
        for (int k = 0; k < 3; k++)
            rows[k] = blurred_row(band, ep_fold(y - 1 + k, height, band->plan->border));
        band->kernels->find_edges(band->plan, rows, ep_row(band->output, y), width);
    }
}

void ep_filter_band(const ep_plan *plan, const ep_row_kernels *kernels, const ep_view *input,
                    const ep_view *output, int first_row, int end_row, ep_band_scratch *scratch)
{
    const bool is_narrow = input->width < kernels->min_width;
    const band band = {plan, is_narrow ? &ep_rows_portable : kernels, input, output, scratch};
    if (plan->edges != EP_EDGES_NONE || plan->levels != EP_LEVELS_PLAIN) {
        find_edges(&band, first_row, end_row);
        return;
    }
    for (int y = first_row; y < end_row; y++)
        blur_into(&band, y, ep_row(output, y));
}
