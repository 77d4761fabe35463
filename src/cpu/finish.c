#include "cpu/finish.h"

#include "cpu/hysteresis.h"
#include "cpu/morphology.h"
#include "cpu/overlay.h"

static void *work_of(const ep_finishing *finishing)
{
    return finishing->job->storage->blocks[EP_BLOCK_WORK];
}

static void trace_band(const ep_finishing *finishing, int first_row, int end_row)
{
    const ep_image *output = finishing->output;
    ep_trace_band(work_of(finishing), output->width, output->height, first_row, end_row);
}

static void trace_seams(const ep_finishing *finishing, int first_row, int end_row)
{
    ep_trace_seams(work_of(finishing), finishing->output->width, end_row - first_row);
}

/* After the hysteresis, the strong bitmap has the edges and the weak one is spare. */
typedef struct traced {
    ep_bitmap edges, spare;
} traced;

static traced traced_of(const ep_finishing *finishing)
{
    const int width = finishing->output->width, height = finishing->output->height;
    const ep_marks marks = ep_marks_in(work_of(finishing), width, height);
    return (traced){{marks.strong, marks.pitch, width, height},
                    {marks.weak, marks.pitch, width, height}};
}

static void draw(const ep_finishing *finishing, ep_bitmap edges, int first_row, int end_row)
{
    const ep_job *job = finishing->job;
    const ep_plan *plan = &job->filter->plan;
    if (plan->has_overlay) {
        ep_paint_edges(plan, finishing->kernels, edges, &job->picture, finishing->output, first_row,
                       end_row);
        return;
    }
    const ep_view output = ep_view_of(finishing->output, 0);
    const ep_row_kernels *kernels = ep_kernels_for_width(finishing->kernels, output.width);
    for (int y = first_row; y < end_row; y++)
        kernels->expand(plan, ep_bitmap_row(edges, y), ep_row(&output, y), output.width);
}

static void draw_edges(const ep_finishing *finishing, int first_row, int end_row)
{
    draw(finishing, traced_of(finishing).edges, first_row, end_row);
}

static void draw_dilated(const ep_finishing *finishing, int first_row, int end_row)
{
    const traced bitmaps = traced_of(finishing);
    ep_dilate(bitmaps.edges, bitmaps.spare, finishing->job->filter->plan.dilate, first_row,
              end_row);
    draw(finishing, bitmaps.spare, first_row, end_row);
}

/* Closing dilates the edges and then erodes them, which is to dilate the space between them. */
static void find_space(const ep_finishing *finishing, int first_row, int end_row)
{
    const traced bitmaps = traced_of(finishing);
    ep_dilate(bitmaps.edges, bitmaps.spare, finishing->job->filter->plan.close, first_row, end_row);
    ep_invert(bitmaps.spare, first_row, end_row);
}

static void draw_closed(const ep_finishing *finishing, int first_row, int end_row)
{
    const traced bitmaps = traced_of(finishing);
    ep_dilate(bitmaps.spare, bitmaps.edges, finishing->job->filter->plan.close, first_row, end_row);
    ep_invert(bitmaps.edges, first_row, end_row);
    draw(finishing, bitmaps.edges, first_row, end_row);
}

static void add_sums(const ep_finishing *finishing, int first_row, int end_row)
{
    const ep_job *job = finishing->job;
    job->storage->sharpness =
        ep_variance_of(work_of(finishing), job->input.width, end_row - first_row);
}

static void do_nothing(const ep_finishing *finishing, int first_row, int end_row)
{
    (void)finishing, (void)first_row, (void)end_row;
}

const ep_step *ep_steps_of(const ep_plan *plan)
{
    static const ep_step NONE[] = {{EP_STEP_OWN_ROWS, do_nothing}, {EP_STEP_END, NULL}};
    static const ep_step SCORE[] = {
        {EP_STEP_OWN_ROWS, do_nothing},
        {EP_STEP_BRIEF, add_sums},
        {EP_STEP_END, NULL},
    };
    static const ep_step EDGES[] = {
        {EP_STEP_OWN_ROWS, trace_band},
        {EP_STEP_SERIAL, trace_seams},
        {EP_STEP_BANDS, draw_edges},
        {EP_STEP_END, NULL},
    };
    static const ep_step DILATED[] = {
        {EP_STEP_OWN_ROWS, trace_band},
        {EP_STEP_SERIAL, trace_seams},
        {EP_STEP_BANDS, draw_dilated},
        {EP_STEP_END, NULL},
    };
    static const ep_step CLOSED[] = {
        {EP_STEP_OWN_ROWS, trace_band}, {EP_STEP_SERIAL, trace_seams}, {EP_STEP_BANDS, find_space},
        {EP_STEP_BANDS, draw_closed},   {EP_STEP_END, NULL},
    };
    if (plan->operation == EP_OPERATION_CANNY)
        return plan->dilate ? DILATED : plan->close ? CLOSED : EDGES;
    return plan->operation == EP_OPERATION_SHARPNESS ? SCORE : NONE;
}

void ep_finish_on_host(const ep_job *job, const ep_row_kernels *kernels, const ep_image *output)
{
    const ep_plan *plan = &job->filter->plan;
    for (const ep_step *step = ep_steps_of(plan); step->kind != EP_STEP_END; step++)
        step->run(&(ep_finishing){job, kernels, output}, 0, job->input.height);
    if (!ep_traits_of(plan)->finishes_on_host && output != &job->output)
        ep_image_copy(output, &job->output);
}
