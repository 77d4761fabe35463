#include "filter/backend.h"

#include "base/window.h"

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
    return !ep_is_pooled(job->callers_input) &&
           !ep_traits_of(&job->filter->plan)->finishes_on_host &&
           ep_images_overlap(job->callers_input, &job->output);
}

static ep_image first_plane_of(const ep_image *image)
{
    const bool is_grey = ep_packing_of(image->format).bytes == 1;
    return (ep_image){
        is_grey ? EP_FORMAT_GREY : image->format, image->width, image->height, {image->planes[0]}};
}

/*
 * A pooled input goes straight to the back end only if that takes it whole and as it is. Any other
 * gets a block of the host's, and is then routed like the caller's.
 */
static void route_input(ep_job *job)
{
    const ep_plan *plan = &job->filter->plan;
    const ep_format format = job->picture.format;
    const bool is_pooled = ep_is_pooled(&job->picture);
    job->input = job->picture;
    if (is_pooled && !plan->has_overlay && (job->keeps_colour || format == EP_FORMAT_GREY))
        return;
    if (is_pooled)
        job->needs[EP_BLOCK_PICTURE] = ep_image_pack(&job->picture);
    if (ep_is_deep(format) && plan->window.kind != EP_WINDOW_NONE)
        job->needs[EP_BLOCK_LEVELS] = EP_LEVELS;
    if (!job->keeps_colour)
        job->input = first_plane_of(&job->picture);
    job->input_route = ep_calls_of(job)->route(job, false);
    /* The host makes it grey as it copies. */
    if (job->input_route == EP_ROUTE_COPIED && !job->keeps_colour)
        job->input.format = EP_FORMAT_GREY;
}

void ep_job_route(ep_job *job)
{
    job->picture = *job->callers_input;
    job->output = *job->callers_output;
    job->keeps_colour =
        ep_traits_of(&job->filter->plan)->keeps_colour && job->output.format == job->picture.format;
    route_input(job);
    if (!ep_is_pooled(&job->output))
        job->output_route =
            overwrites_input(job) ? EP_ROUTE_COPIED : ep_calls_of(job)->route(job, true);
    ep_job_lay_out(job);
    job->needs[EP_BLOCK_SCRATCH] = ep_calls_of(job)->scratch_bytes(job);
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
    if (job->needs[EP_BLOCK_PICTURE])
        ep_image_place(&job->picture, job->storage->blocks[EP_BLOCK_PICTURE]);
    if (job->needs[EP_BLOCK_INPUT] || job->needs[EP_BLOCK_PICTURE])
        ep_image_place(
            &job->input,
            job->storage->blocks[job->needs[EP_BLOCK_INPUT] ? EP_BLOCK_INPUT : EP_BLOCK_PICTURE]);
    if (job->input_route == EP_ROUTE_POOLED)
        job->picture = job->input;
    if (job->needs[EP_BLOCK_OUTPUT])
        ep_image_place(&job->output, job->storage->blocks[EP_BLOCK_OUTPUT]);
}
