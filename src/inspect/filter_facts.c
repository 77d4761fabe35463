#include "inspect/filter_facts.h"

#include "cpu/band.h"
#include "pipeline/frame_record.h"

int ep_frame_blur_radius(const ep_frame *frame)
{
    return ((const ep_frame_record *)frame)->job.filter->plan.radius;
}

ep_status ep_expected_output(const ep_frame *frame, uint8_t *output, ep_error *error)
{
    ep_job job = ((const ep_frame_record *)frame)->job;
    ep_image_place(&job.output, output);
    return ep_filter_portably(job, error);
}
