#include "cpu/finish.h"

#include "cpu/hysteresis.h"
#include "filter/marks.h"

static void marks_to_pixels(const ep_job *job, const ep_row_kernels *kernels, ep_view output)
{
    void *block = job->storage->blocks[EP_BLOCK_WORK];
    const ep_marks marks = ep_marks_in(block, output.width, output.height);
    ep_trace_edges(block, output.width, output.height);
    kernels = ep_kernels_for_width(kernels, output.width);
    for (int y = 0; y < output.height; y++)
        kernels->expand(&job->filter->plan, marks.strong + (size_t)y * marks.pitch,
                        ep_row(&output, y), output.width);
}

void ep_finish_on_host(const ep_job *job, const ep_row_kernels *kernels, const ep_image *output)
{
    if (ep_traits_of(&job->filter->plan)->finishes_on_host)
        marks_to_pixels(job, kernels, ep_view_of(output, 0));
    else if (output != &job->output)
        ep_image_copy(output, &job->output);
}
