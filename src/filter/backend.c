#include "filter/backend.h"

ep_filter *ep_filter_retain(ep_filter *filter)
{
    if (filter)
        atomic_fetch_add(&filter->references, 1);
    return filter;
}

void ep_filter_release(ep_filter *filter)
{
    if (filter && atomic_fetch_sub(&filter->references, 1) == 1)
        filter->backend->calls->forget(filter);
}

/*
 * An output that lies on its input would overwrite rows that are still to be read, so it is copied
 * there at the end. A finish on the host comes late enough as it is.
 */
static bool overwrites_input(const ep_job *job)
{
    return !ep_is_pooled(&job->input) && !ep_traits_of(&job->filter->plan)->finishes_on_host &&
           ep_images_overlap(&job->input, &job->output);
}

void ep_job_route(ep_job *job)
{
    const ep_backend *backend = job->filter->backend;
    const ep_plan *plan = &job->filter->plan;
    job->input = *job->callers_input;
    job->output = *job->callers_output;
    if (!ep_is_pooled(&job->input))
        job->input_route = backend->calls->route(backend, plan, &job->input, false);
    if (!ep_is_pooled(&job->output))
        job->output_route = overwrites_input(job)
                                ? EP_ROUTE_COPIED
                                : backend->calls->route(backend, plan, &job->output, true);
    ep_job_lay_out(job);
    job->needs[EP_BLOCK_SCRATCH] = backend->calls->scratch_bytes(job);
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
