#include "filter/backend.h"

ep_filter *ep_filter_retain(ep_filter *filter)
{
    atomic_fetch_add(&filter->references, 1);
    return filter;
}

void ep_filter_release(ep_filter *filter)
{
    if (filter && atomic_fetch_sub(&filter->references, 1) == 1)
        filter->backend->calls->forget(filter);
}

void ep_job_lay_out(ep_job *job)
{
    const ep_traits *traits = ep_traits_of(&job->filter->plan);
    if (ep_is_in_storage(job->input_route))
        job->needs[EP_BLOCK_INPUT] = ep_image_pack(&job->input);
    if (ep_is_in_storage(job->output_route))
        job->needs[EP_BLOCK_OUTPUT] = ep_image_pack(&job->output);
    if (traits->work_bytes)
        job->needs[EP_BLOCK_WORK] = traits->work_bytes(job->input.width, job->input.height);
}

void ep_job_place(ep_job *job)
{
    if (job->needs[EP_BLOCK_INPUT])
        ep_image_place(&job->input, job->storage->blocks[EP_BLOCK_INPUT]);
    if (job->needs[EP_BLOCK_OUTPUT])
        ep_image_place(&job->output, job->storage->blocks[EP_BLOCK_OUTPUT]);
}
