#include "inspect/filter.h"

#include "cpu/band.h"
#include "pipeline/frame.h"

#include <stdlib.h>

int ep_blur_in_force(const ep_params *params)
{
    return ep_blur_size(params);
}

int ep_frame_blur_radius(const ep_frame *frame)
{
    return ((const ep_frame_record *)frame)->job.filter->plan.radius;
}

ep_status ep_expected_output(const ep_frame *frame, uint8_t *output, ep_error *error)
{
    ep_band_scratch *scratch = aligned_alloc(_Alignof(ep_band_scratch), sizeof *scratch);
    if (!scratch)
        return ep_out_of_memory(error);
    ep_job job = ((const ep_frame_record *)frame)->job;
    ep_picture_place(&job.output, output);
    ep_filter_band(&job.filter->plan, &ep_rows_portable, &job.input.planes[0],
                   &job.output.planes[0], 0, frame->height, scratch);
    free(scratch);
    return EP_OK;
}
