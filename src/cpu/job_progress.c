#include "cpu/job_progress.h"

/* Neighbouring bands both blur the rows at their boundary, so thin bands waste work. */
enum {
    BAND_PIXELS = 1 << 17,
    MIN_BAND_ROWS = 64,
    TAIL_BAND_DIVISOR = 4,
};

static int full_band_rows(const ep_job *job)
{
    const ep_view first = ep_view_of(&job->input, 0);
    return EP_MIN(EP_MAX(MIN_BAND_ROWS, BAND_PIXELS / (int)ep_row_bytes(&first)), EP_MAX_SIDE);
}

static void finish_whole(const ep_finishing *finishing, int first_row, int end_row)
{
    (void)first_row, (void)end_row;
    ep_finish_on_host(finishing->job, finishing->kernels, finishing->output);
}

/* A frame of one band has nothing to share, and would notice the mutex between its steps. */
static const ep_step ALL_AT_ONCE[] = {{EP_STEP_OWN_ROWS, finish_whole}, {EP_STEP_END, NULL}};

void ep_progress_begin(ep_progress *progress, const ep_job *job, const ep_row_kernels *kernels)
{
    const int thickest = EP_MIN(full_band_rows(job), ep_tallest_band(job));
    *progress = (ep_progress){.finishing = {job, kernels, &job->output},
                              .step = ep_steps_of(&job->filter->plan),
                              .thickest = thickest,
                              .thinnest = EP_MAX(thickest / TAIL_BAND_DIVISOR, 1),
                              .rows_left = job->input.height};
    if (job->input.height <= progress->thinnest)
        progress->step = ALL_AT_ONCE;
    ep_fetching_begin(job);
}

/* The later steps are quick, so thin bands would take longer to hand out than to do. */
void ep_progress_advance(ep_progress *progress)
{
    const ep_job *job = ep_job_of(progress);
    progress->step++;
    progress->thickest = progress->thinnest =
        progress->step->kind == EP_STEP_BANDS ? full_band_rows(job) / 2 * 2 : job->input.height;
    progress->next_row = 0;
    progress->rows_left = job->input.height;
}

int ep_progress_bands(const ep_progress *progress)
{
    return (int)ep_divide_up((size_t)ep_unclaimed_rows(progress), (size_t)progress->thinnest);
}

ep_stretch ep_progress_claim(ep_progress *progress, int rows)
{
    const int first_row = progress->next_row;
    progress->next_row += EP_MIN(rows, ep_unclaimed_rows(progress));
    return (ep_stretch){(uint16_t)first_row, (uint16_t)progress->next_row,
                        (uint16_t)progress->thinnest, (uint16_t)progress->thickest};
}

bool ep_progress_wants_big_core(const ep_progress *progress)
{
    const ep_job *job = ep_job_of(progress);
    return progress->step->kind == EP_STEP_SERIAL && job->input.height > full_band_rows(job);
}

void ep_progress_run(const ep_progress *progress, ep_stretch band, ep_band_scratch *scratch)
{
    const ep_finishing *finishing = &progress->finishing;
    if (progress->step->kind == EP_STEP_OWN_ROWS)
        ep_filter_band(finishing->job, finishing->kernels, band.first, band.end, scratch);
    progress->step->run(finishing, band.first, band.end);
}

bool ep_progress_count_finished(ep_progress *progress, int rows)
{
    return atomic_fetch_sub(&progress->rows_left, rows) == rows;
}
