#include "cpu/band.h"

#include "base/threads.h"
#include "cpu/finish.h"
#include "filter/marks.h"

#include <stdlib.h>

/* Canny on the widest dma-buf touches the most: all but the sums of the channels that it lacks. */
_Static_assert(sizeof(ep_band_scratch) - (EP_MAX_CHANNELS - 1) * EP_PADDED_ROW * sizeof(uint16_t) <=
                   EP_THREAD_BYTES,
               "the memory limits allow a thread less");

/* Rows first_row to end_row of one plane. */
typedef struct band {
    const ep_job *job;
    const ep_plan *plan;
    const ep_row_kernels *kernels;
    int width, height;
    int first_row, end_row;
    ep_blurring blurring;
    ep_view output;
    uint32_t *magnitudes;
} band;

static void begin_blurring(band *band, ep_border sobel_border)
{
    const int reach = ep_traits_of(band->plan)->reach;
    band->blurring.side_border = sobel_border;
    ep_ring_begin(&band->blurring, EP_MAX(band->first_row - reach, 0),
                  EP_MIN(band->end_row + reach, band->height), 2 + reach);
}

static void blurred_around(band *band, int y, const uint8_t *rows[3])
{
    for (int k = 0; k < 3; k++)
        rows[k] = ep_ring_row(&band->blurring,
                              ep_fold(y - 1 + k, band->height, band->blurring.side_border));
}

static void run_gradients(band *band)
{
    const ep_view gy = ep_view_of(&band->job->output, 1);
    begin_blurring(band, band->plan->border);
    for (int y = band->first_row; y < band->end_row; y++) {
        const uint8_t *rows[3];
        blurred_around(band, y, rows);
        band->kernels->find_gradients(rows, ep_row(&band->output, y), ep_row(&gy, y), band->width);
    }
}

/* Beyond a reflected border, blurring the reflected rows gives just the rows that sobel needs. */
static void run_in_bytes(band *band)
{
    const ep_view *output = &band->output;
    ep_blurring *blurring = &band->blurring;
    blurring->side_border = EP_BORDER_REFLECT101;
    blurring->is_signed = true;
    /* Rows come and go in twos, so only the last two are ever left over. */
    ep_ring_begin(blurring, band->first_row - 1, band->end_row + 1, 3);
    const uint8_t *rows[4] = {NULL, NULL, ep_ring_row(blurring, band->first_row - 1), NULL};
    rows[3] = ep_ring_row(blurring, band->first_row);
    for (int y = band->first_row; y < band->end_row; y += 2) {
        rows[0] = rows[2];
        rows[1] = rows[3];
        rows[2] = ep_ring_row(blurring, y + 1);
        rows[3] = ep_ring_row(blurring, y + 2);
        uint8_t *unwanted = (uint8_t *)band->magnitudes;
        uint8_t *out[] = {ep_row(output, y),
                          y + 1 < band->end_row ? ep_row(output, y + 1) : unwanted};
        band->kernels->find_edges_in_bytes(band->plan, rows, out, band->width);
    }
}

static void run_magnitude(band *band)
{
    if (ep_fits_in_bytes(band->plan) && ep_blurs_blocks(&band->blurring)) {
        run_in_bytes(band);
        return;
    }
    begin_blurring(band, band->plan->border);
    for (int y = band->first_row; y < band->end_row; y++) {
        const uint8_t *rows[3];
        blurred_around(band, y, rows);
        band->kernels->find_edges(band->plan, rows, ep_row(&band->output, y), band->width);
    }
}

/* Three rows take turns. */
static uint32_t *magnitude_row(const band *band, int y)
{
    return band->magnitudes + EP_ROW_SLACK + (size_t)(y + 1) % 3 * ep_working_pitch(band->width);
}

static void measure_row(band *band, int y)
{
    uint32_t *magnitudes = magnitude_row(band, y);
    if (y < 0 || y >= band->height) {
        memset(magnitudes, 0, (size_t)band->width * sizeof *magnitudes);
        ep_clear_sides(magnitudes, sizeof *magnitudes, band->width);
        return;
    }
    const uint8_t *rows[3];
    blurred_around(band, y, rows);
    band->kernels->measure(band->plan, rows, magnitudes, band->width);
}

static void run_thinning(band *band)
{
    const ep_marks marks =
        ep_marks_in(band->job->storage->blocks[EP_BLOCK_WORK], band->width, band->height);
    begin_blurring(band, EP_BORDER_REPLICATE);
    measure_row(band, band->first_row - 1);
    measure_row(band, band->first_row);
    for (int y = band->first_row; y < band->end_row; y++) {
        measure_row(band, y + 1);
        ep_thinning row = {.magnitudes = {magnitude_row(band, y - 1), magnitude_row(band, y),
                                          magnitude_row(band, y + 1)},
                           .weak = marks.weak + (size_t)y * marks.pitch,
                           .strong = marks.strong + (size_t)y * marks.pitch};
        blurred_around(band, y, row.blurred);
        band->kernels->thin(band->plan, &row, band->width);
    }
}

static void run_sharpness(band *band)
{
    ep_sums *sums = (ep_sums *)band->job->storage->blocks[EP_BLOCK_WORK];
    begin_blurring(band, band->plan->border);
    for (int y = band->first_row; y < band->end_row; y++) {
        const uint8_t *rows[3];
        blurred_around(band, y, rows);
        sums[y] = band->kernels->sum_laplacian(rows, band->width);
    }
}

static void run_blur(band *band)
{
    const ep_view *input = &band->blurring.input.plane, *output = &band->output;
    const ptrdiff_t row_bytes = (ptrdiff_t)ep_row_bytes(input);
    /* One long copy is much faster than many short ones. */
    if (band->plan->radius == 0 && input->stride == row_bytes && output->stride == row_bytes) {
        memcpy(ep_row(output, band->first_row),
               ep_row(input, band->first_row - band->blurring.input.top),
               (size_t)((band->end_row - band->first_row) * row_bytes));
        return;
    }
    ep_blur_rows(&band->blurring, band->first_row, band->end_row, output);
}

static void (*const OPERATIONS[])(band *) = {
    [EP_OPERATION_BLUR] = run_blur,           [EP_OPERATION_MAGNITUDE] = run_magnitude,
    [EP_OPERATION_GRADIENTS] = run_gradients, [EP_OPERATION_CANNY] = run_thinning,
    [EP_OPERATION_SHARPNESS] = run_sharpness,
};
_Static_assert(EP_COUNT(OPERATIONS) == EP_OPERATION_COUNT, "an operation has no native code");

void ep_filter_band(const ep_job *job, const ep_row_kernels *kernels, int first_row, int end_row,
                    ep_band_scratch *scratch)
{
    const ep_plan *plan = &job->filter->plan;
    for (int i = 0; i < ep_plane_count(&job->input); i++) {
        const int height = ep_view_of(&job->input, i).height;
        band band = {.job = job,
                     .plan = plan,
                     .height = height,
                     .first_row = first_row * height / job->input.height,
                     .end_row = end_row * height / job->input.height,
                     .blurring = {.plan = plan, .scratch = &scratch->blur},
                     .output = ep_view_of(&job->output, i),
                     .magnitudes = scratch->magnitudes};
        band.blurring.input =
            ep_fetch_rows(job, kernels, i, band.first_row, band.end_row, scratch->fetched);
        band.width = band.blurring.input.plane.width;
        band.kernels = band.blurring.kernels =
            ep_kernels_for_width(kernels, (int)ep_row_bytes(&band.blurring.input.plane));
        OPERATIONS[plan->operation](&band);
    }
}

ep_status ep_filter_portably(ep_job job, ep_error *error)
{
    ep_band_scratch *scratch =
        aligned_alloc(_Alignof(ep_band_scratch), sizeof *scratch + job.needs[EP_BLOCK_WORK]);
    if (!scratch)
        return ep_out_of_memory(error);
    ep_storage *given = job.storage;
    job.storage = &(ep_storage){.blocks[EP_BLOCK_WORK] = (uint8_t *)(scratch + 1)};
    ep_filter_band(&job, &ep_rows_portable, 0, job.input.height, scratch);
    ep_finish_on_host(&job, &ep_rows_portable, &job.output);
    given->sharpness = job.storage->sharpness;
    free(scratch);
    return EP_OK;
}
