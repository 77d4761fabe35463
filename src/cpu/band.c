#include "cpu/band.h"

#include "cpu/hysteresis.h"

#include <stdlib.h>

/* Rows first_row to end_row of one plane. */
typedef struct band {
    const ep_plan *plan;
    const ep_row_kernels *kernels;
    const ep_view *input;
    int first_row, end_row;
    ep_band_scratch *scratch;

    ep_border sobel_border;
    bool blurs_pairs, is_signed;
    int ring_rows; /* of blurred ones: as few as will do, to spare the cache */
    int next_to_blur;
} band;

static const uint8_t *input_row(const band *band, int y)
{
    return ep_row(band->input, ep_fold(y, band->input->height, band->plan->border));
}

static void blur_into(const band *band, int y, uint8_t *blurred)
{
    const ep_plan *plan = band->plan;
    const ep_view *input = band->input;
    const int samples = input->width * input->pixel_bytes;
    if (plan->radius == 0) {
        memcpy(blurred, ep_row(input, y), (size_t)samples);
        return;
    }
    const uint8_t *rows[2 * EP_MAX_RADIUS + 1];
    for (int k = 0; k <= 2 * plan->radius; k++)
        rows[k] = input_row(band, y - plan->radius + k);
    uint16_t *sums = band->scratch->sums + EP_ROW_SLACK;
    band->kernels->blur_down(plan, rows, sums, samples);
    ep_extend_sums(plan, sums, input->width, input->pixel_bytes);
    band->kernels->blur_across(plan, sums, blurred, samples, input->pixel_bytes);
}

/* Working rows take turns in a ring. This gives where one starts, in elements. */
static size_t place_in_ring(const band *band, int y, int ring_rows)
{
    const size_t pitch = ep_round_up((size_t)band->input->width, EP_ROW_ALIGNMENT) + EP_ROW_SLACK;
    return EP_ROW_SLACK + (size_t)((y + ring_rows) % ring_rows) * pitch;
}

static uint8_t *blurred_row(const band *band, int y)
{
    return band->scratch->blurred + place_in_ring(band, y, band->ring_rows);
}

static void blur_pair(const band *band, int y)
{
    uint16_t *sums = band->scratch->sums;
    ep_row_pair pair = {
        .upcoming = {input_row(band, y + 4), input_row(band, y + 5)},
        .sums = {sums + place_in_ring(band, 0, 2), sums + place_in_ring(band, 1, 2)},
        .blurred = {blurred_row(band, y), blurred_row(band, y + 1)},
        .as_signed = band->is_signed};
    for (int k = 0; k < 6; k++)
        pair.input[k] = input_row(band, y - 2 + k);
    band->kernels->blur_pair(band->plan, &pair, band->input->width);
}

static void blur_next(band *band)
{
    const int width = band->input->width, first = band->next_to_blur;
    if (band->blurs_pairs)
        blur_pair(band, first);
    else
        blur_into(band, first, blurred_row(band, first));
    band->next_to_blur += band->blurs_pairs ? 2 : 1;
    for (int y = first; y < band->next_to_blur; y++) {
        uint8_t *blurred = blurred_row(band, y);
        blurred[-1] = blurred[ep_fold(-1, width, band->sobel_border)];
        blurred[width] = blurred[ep_fold(width, width, band->sobel_border)];
    }
}

/* The three rows that sobel needs at `y`. It blurs those that it has not yet reached. */
static void blurred_around(band *band, int y, const uint8_t *rows[3])
{
    const int height = band->input->height;
    while (band->next_to_blur <= EP_MIN(y + 1, height - 1))
        blur_next(band);
    for (int k = 0; k < 3; k++)
        rows[k] = blurred_row(band, ep_fold(y - 1 + k, height, band->sobel_border));
}

/* `reach` is how many blurred rows above and below a row of output it depends on. */
static void begin_blurring(band *band, int reach, ep_border sobel_border)
{
    band->sobel_border = sobel_border;
    band->blurs_pairs = band->kernels->blur_pair && ep_is_binomial(band->plan) &&
                        band->input->width >= EP_MIN_PAIR_WIDTH;
    band->ring_rows = 2 + reach + band->blurs_pairs;
    band->next_to_blur = EP_MAX(band->first_row - reach, 0);
}

/* Beyond a reflected border, blurring the reflected rows gives just the rows that sobel needs. */
static void run_in_bytes(band *band, const ep_view *output)
{
    uint8_t *spare_row = (uint8_t *)band->scratch->magnitudes;
    band->is_signed = true;
    band->next_to_blur = band->first_row - 1;
    blur_next(band);
    for (int y = band->first_row; y < band->end_row; y += 2) {
        blur_next(band);
        const uint8_t *rows[] = {blurred_row(band, y - 1), blurred_row(band, y),
                                 blurred_row(band, y + 1), blurred_row(band, y + 2)};
        uint8_t *out[] = {ep_row(output, y),
                          y + 1 < band->end_row ? ep_row(output, y + 1) : spare_row};
        band->kernels->find_edges_in_bytes(band->plan, rows, out, output->width);
    }
}

static void run_sobel(band *band, const ep_picture *output)
{
    const int width = band->input->width;
    begin_blurring(band, 1, band->plan->border);
    if (band->blurs_pairs && ep_fits_in_bytes(band->plan)) {
        run_in_bytes(band, &output->planes[0]);
        return;
    }
    for (int y = band->first_row; y < band->end_row; y++) {
        const uint8_t *rows[3];
        uint8_t *out = ep_row(&output->planes[0], y);
        blurred_around(band, y, rows);
        if (band->plan->operation == EP_OPERATION_GRADIENTS)
            band->kernels->find_gradients(rows, out, ep_row(&output->planes[1], y), width);
        else
            band->kernels->find_edges(band->plan, rows, out, width);
    }
}

static uint32_t *magnitude_row(const band *band, int y)
{
    return band->scratch->magnitudes + place_in_ring(band, y, EP_MAGNITUDE_ROWS);
}

static void measure_row(band *band, int y)
{
    const int width = band->input->width;
    uint32_t *magnitudes = magnitude_row(band, y);
    if (y < 0 || y >= band->input->height) {
        memset(magnitudes, 0, (size_t)width * sizeof *magnitudes);
        ep_clear_sides(magnitudes, sizeof *magnitudes, width);
        return;
    }
    const uint8_t *rows[3];
    blurred_around(band, y, rows);
    band->kernels->measure(band->plan, rows, magnitudes, width);
}

static void run_thinning(band *band, void *block)
{
    const ep_marks marks = ep_marks_in(block, band->input->width, band->input->height);
    begin_blurring(band, 2, EP_BORDER_REPLICATE);
    measure_row(band, band->first_row - 1);
    measure_row(band, band->first_row);
    for (int y = band->first_row; y < band->end_row; y++) {
        measure_row(band, y + 1);
        ep_thinning row = {.magnitudes = {magnitude_row(band, y - 1), magnitude_row(band, y),
                                          magnitude_row(band, y + 1)},
                           .weak = marks.weak + (size_t)y * marks.pitch,
                           .strong = marks.strong + (size_t)y * marks.pitch};
        blurred_around(band, y, row.blurred);
        band->kernels->thin(band->plan, &row, band->input->width);
    }
}

void ep_filter_band(const ep_band_work *work, int first_row, int end_row, ep_band_scratch *scratch)
{
    const int full_height = work->input->planes[0].height;
    for (int i = 0; i < work->input->plane_count; i++) {
        const ep_view *input = &work->input->planes[i];
        band band = {.plan = work->plan,
                     .kernels = ep_kernels_for_width(work->kernels, (int)ep_row_bytes(input)),
                     .input = input,
                     .first_row = first_row * input->height / full_height,
                     .end_row = end_row * input->height / full_height,
                     .scratch = scratch};
        if (work->plan->operation == EP_OPERATION_CANNY)
            run_thinning(&band, work->marks);
        else if (work->plan->operation != EP_OPERATION_BLUR)
            run_sobel(&band, work->output);
        else
            for (int y = band.first_row; y < band.end_row; y++)
                blur_into(&band, y, ep_row(&work->output->planes[i], y));
    }
}

ep_status ep_filter_portably(const ep_plan *plan, const ep_picture *input, const ep_picture *output,
                             ep_error *error)
{
    const ep_view *first = &input->planes[0];
    const bool is_canny = plan->operation == EP_OPERATION_CANNY;
    const size_t marks_bytes = is_canny ? ep_marks_bytes(first->width, first->height) : 0;
    ep_band_scratch *scratch =
        aligned_alloc(_Alignof(ep_band_scratch), sizeof *scratch + marks_bytes);
    if (!scratch)
        return ep_out_of_memory(error);
    const ep_band_work work = {plan, &ep_rows_portable, input, output, scratch + 1};
    ep_filter_band(&work, 0, first->height, scratch);
    if (is_canny)
        ep_trace_edges(work.marks, work.kernels, &output->planes[0]);
    free(scratch);
    return EP_OK;
}
