#include "cpu/finish.h"

#include "cpu/hysteresis.h"
#include "cpu/morphology.h"
#include "cpu/overlay.h"

static void expand_edges(const ep_plan *plan, const ep_row_kernels *kernels, const ep_marks *marks,
                         ep_view output)
{
    kernels = ep_kernels_for_width(kernels, output.width);
    for (int y = 0; y < output.height; y++)
        kernels->expand(plan, marks->strong + (size_t)y * marks->pitch, ep_row(&output, y),
                        output.width);
}

static void finish_canny(const ep_job *job, const ep_row_kernels *kernels, const ep_image *output)
{
    const ep_plan *plan = &job->filter->plan;
    const int width = output->width, height = output->height;
    void *block = job->storage->blocks[EP_BLOCK_WORK];
    const ep_marks marks = ep_marks_in(block, width, height);
    ep_trace_edges(block, width, height);
    if (plan->dilate)
        ep_dilate(&marks, width, height, plan->dilate);
    if (plan->close)
        ep_close_gaps(&marks, width, height, plan->close);
    if (plan->has_overlay)
        ep_paint_edges(plan, kernels, &marks, &job->picture, output);
    else
        expand_edges(plan, kernels, &marks, ep_view_of(output, 0));
}

void ep_finish_on_host(const ep_job *job, const ep_row_kernels *kernels, const ep_image *output)
{
    const ep_operation operation = job->filter->plan.operation;
    if (operation == EP_OPERATION_CANNY)
        finish_canny(job, kernels, output);
    else if (operation == EP_OPERATION_SHARPNESS)
        job->storage->sharpness = ep_variance_of((ep_sums *)job->storage->blocks[EP_BLOCK_WORK],
                                                 job->input.width, job->input.height);
    else if (output != &job->output)
        ep_image_copy(output, &job->output);
}
