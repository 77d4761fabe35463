/* The public calls that move frames. Every frame takes the same way, whoever's memory it is in. */
#include "cpu/greying.h"
#include "opencl/import.h"
#include "pipeline/context.h"
#include "pipeline/images.h"
#include "pipeline/rescue.h"

#include <math.h>

static ep_status check_timeout(double timeout, ep_error *error)
{
    return isnan(timeout) ? ep_fail(error, EP_ERROR_ARGUMENT, "the timeout is not a number")
                          : EP_OK;
}

/* Shows the caller where a pooled image's planes are or, without `has_data`, only their strides. */
static uint8_t *show_planes(ep_image *shown, const ep_image *pooled, bool has_data)
{
    for (int i = 0; i < ep_plane_count(pooled); i++)
        shown->planes[i] = (ep_plane){.data = has_data ? ep_view_of(pooled, i).pixels : NULL,
                                      .stride = pooled->planes[i].stride};
    return shown->planes[0].data;
}

static bool has_pooled_input(const ep_job *job)
{
    return job->input_route == EP_ROUTE_POOLED || job->needs[EP_BLOCK_PICTURE];
}

static void enter_stage(ep_frame_record *record, ep_frame_stage stage)
{
    const ep_job *job = &record->job;
    record->stage = stage;
    if (has_pooled_input(job))
        record->frame.input =
            show_planes(&record->input, &job->picture, stage == EP_FRAME_ACQUIRED);
    if (job->output_route == EP_ROUTE_POOLED)
        record->frame.output = show_planes(&record->output, &job->output,
                                           stage == EP_FRAME_RETURNED && !record->is_lost);
}

static void set_up(ep_frame_record *record, ep_job job)
{
    record->input = *job.callers_input;
    record->output = *job.callers_output;
    job.callers_input = &record->input;
    job.callers_output = &record->output;
    job.storage = record->job.storage;
    ep_job_place(&job);
    record->job = job;
    const ptrdiff_t stride = has_pooled_input(&job)                ? job.picture.planes[0].stride
                             : job.output_route == EP_ROUTE_POOLED ? job.output.planes[0].stride
                                                                   : 0;
    record->frame = (ep_frame){.width = job.input.width,
                               .height = job.input.height,
                               .stride = (size_t)stride,
                               .input_image = &record->input,
                               .output_image = &record->output};
    enter_stage(record, EP_FRAME_ACQUIRED);
    const bool is_read_by_cpu = job.input_route != EP_ROUTE_IMPORT ||
                                job.filter->plan.has_overlay || record->is_to_be_judged;
    record->loans = (ep_loans){0};
    ep_borrow_memory(&record->loans, &record->input, false, is_read_by_cpu);
    ep_borrow_memory(&record->loans, &record->output, true, job.output_route != EP_ROUTE_IMPORT);
}

/* The frame gets a reference of its own to the filter. */
static ep_status take_for_filter(ep_context *context, ep_filter *filter, const ep_image *input,
                                 const ep_image *given_output, ep_frame_request request,
                                 ep_frame_record **record, ep_error *error)
{
    ep_engine *engine = context->engine;
    ep_image output;
    EP_TRY(ep_check_output(&filter->plan, input, given_output, &output, error));
    if (request.is_direct &&
        (ep_is_pooled(input) || (ep_is_pooled(&output) && ep_plane_count(&output) > 0)))
        return ep_fail(error, EP_ERROR_ARGUMENT, "a buffer is NULL");
    ep_job job = {.lane = &context->queue.lane,
                  .filter = filter,
                  .callers_input = input,
                  .callers_output = &output,
                  .is_awaited = request.is_direct};
    ep_job_route(&job);
    request.quota = &context->quota;
    request.hooks = &context->hooks;
    request.job = &job;

    ep_error cause;
    EP_TRY(ep_flow_check_job(&engine->flow, &job, error));
    if (ep_pool_take(&engine->pool, &request, record, &cause) != EP_OK)
        return ep_flow_fail(&engine->flow, &cause, error);
    ep_filter_retain(filter);
    (*record)->is_to_be_judged = input->format == EP_FORMAT_GREY16 && !job.needs[EP_BLOCK_LEVELS] &&
                                 (context->are_stills || !context->has_judged_depth);
    set_up(*record, job);
    return EP_OK;
}

/* `auto` may have opened its GPU after the memory was imported. */
static void offer_memory(ep_context *context, const ep_image *image)
{
    ep_backend *opencl = context->engine->backends.opencl;
    for (int i = 0; opencl && image && i < ep_plane_count(image) && !ep_is_pooled(image); i++)
        ep_cl_import(opencl, image->planes[i].memory, &context->hooks);
}

/* *record is set only on success. */
static ep_status take(ep_context *context, const ep_image *input, const ep_image *output,
                      ep_frame_request request, ep_frame_record **record, ep_error *error)
{
    EP_TRY(check_timeout(request.timeout, error));
    EP_TRY(ep_check_input(input, error));
    offer_memory(context, input);
    offer_memory(context, output);
    ep_filter *filter = ep_selection_pick(&context->selection, input);
    ep_status status = take_for_filter(context, filter, input, output, request, record, error);
    ep_filter *fallback =
        ep_fallback_for(&context->engine->backends, filter, status, &context->hooks);
    if (fallback) {
        ep_selection_note_refusal(&context->selection);
        status = take_for_filter(context, fallback, input, output, request, record, error);
    }
    ep_filter_release(fallback);
    ep_filter_release(filter);
    return status;
}

static bool has_stand_in(ep_route route)
{
    return route == EP_ROUTE_COPIED || route == EP_ROUTE_HANDED;
}

/* A finish on the host writes straight to the caller's output, on any device. */
static bool is_copied_in_or_out(const ep_job *job)
{
    return (has_stand_in(job->input_route) && !has_pooled_input(job)) ||
           (has_stand_in(job->output_route) && !ep_traits_of(&job->filter->plan)->finishes_on_host);
}

static ep_status bring_in(ep_frame_record *record, ep_error *error)
{
    const ep_job *job = &record->job;
    EP_TRY(ep_begin_cpu_access(&record->loans, error));
    if (ep_levels_of(job))
        EP_TRY(ep_find_levels(&job->picture, job->filter->plan.window,
                              job->storage->blocks[EP_BLOCK_LEVELS], error));
    if (job->input_route == EP_ROUTE_COPIED && job->keeps_colour)
        ep_image_copy(&job->input, &job->picture);
    else if (job->input_route == EP_ROUTE_COPIED)
        ep_grey_plane(&job->picture, ep_levels_of(job), ep_view_of(&job->input, 0));
    return EP_OK;
}

/* A video is judged once, so that a dark scene does not end it. */
static ep_status judge_depth(ep_context *context, const ep_frame_record *record, ep_error *error)
{
    bool is_clear = false;
    if (record->is_to_be_judged && (context->are_stills || !context->has_judged_depth))
        EP_TRY(ep_judge_depth(&record->job.picture, &is_clear, error));
    if (is_clear)
        context->has_judged_depth = true;
    return EP_OK;
}

static ep_status start(ep_context *context, ep_frame_record *record, ep_error *error)
{
    const bool is_copied = is_copied_in_or_out(&record->job);
    EP_TRY(bring_in(record, error));
    EP_TRY(judge_depth(context, record, error));
    EP_TRY(ep_queue_submit(&context->queue, record, &context->hooks, error));
    context->copied_frames += is_copied;
    return EP_OK;
}

static bool rescue(ep_context *context, ep_frame_record *record, ep_status status)
{
    return ep_rescue(&context->engine->backends, record, status, &context->hooks);
}

/* Once it has succeeded, another thread may have the frame. */
static ep_status submit(ep_context *context, ep_frame_record *record, ep_error *error)
{
    enter_stage(record, EP_FRAME_SUBMITTED);
    ep_status status = start(context, record, error);
    if (status != EP_OK && rescue(context, record, status))
        status = start(context, record, error);
    if (status == EP_OK)
        return EP_OK;
    ep_end_cpu_access(&record->loans, NULL);
    enter_stage(record, record->is_lost ? EP_FRAME_RETURNED : EP_FRAME_ACQUIRED);
    return status;
}

/* The frame has had its place in the queue, so this goes past it. */
static ep_status redo(ep_frame_record *record, ep_error *error)
{
    record->job.is_awaited = true;
    EP_TRY(bring_in(record, error));
    EP_TRY(ep_calls_of(&record->job)->start(&record->job, error));
    return ep_calls_of(&record->job)->wait(&record->job, error);
}

/* The rest of a frame's work, on the thread that receives it and under no lock. */
static ep_status deliver(ep_context *context, ep_frame_record *record, ep_status status,
                         ep_error *error)
{
    if (status != EP_OK && rescue(context, record, status))
        status = redo(record, error);
    if (status == EP_OK) {
        ep_job_place(&record->job);
        ep_calls_of(&record->job)->complete(&record->job);
        record->frame.sharpness = record->job.storage->sharpness;
        status = ep_end_cpu_access(&record->loans, error);
    }
    record->is_lost = status != EP_OK;
    enter_stage(record, EP_FRAME_RETURNED);
    return status;
}

ep_status ep_acquire_image(ep_context *context, const ep_image *input, const ep_image *output,
                           size_t extra_bytes, double timeout, ep_frame **frame, ep_error *error)
{
    const ep_frame_request request = {.extra_bytes = extra_bytes, .timeout = timeout};
    ep_frame_record *record = NULL;
    const ep_status status = take(context, input, output, request, &record, error);
    *frame = (ep_frame *)record;
    return status;
}

ep_status ep_acquire(ep_context *context, int width, int height, size_t extra_bytes, double timeout,
                     ep_frame **frame, ep_error *error)
{
    const ep_image pooled = ep_image_of(EP_FORMAT_GREY, width, height, NULL, 0);
    return ep_acquire_image(context, &pooled, &pooled, extra_bytes, timeout, frame, error);
}

ep_status ep_submit(ep_context *context, ep_frame *frame, ep_error *error)
{
    ep_frame_record *record = (ep_frame_record *)frame;
    if (!record || record->stage != EP_FRAME_ACQUIRED)
        return ep_fail(error, EP_ERROR_ARGUMENT, "only an acquired frame can be submitted");
    if (record->quota != &context->quota)
        return ep_fail(error, EP_ERROR_ARGUMENT, "the frame was acquired from another context");
    return submit(context, record, error);
}

void ep_finish(ep_context *context)
{
    ep_queue_finish(&context->queue);
}

ep_status ep_receive(ep_context *context, double timeout, ep_frame **frame, ep_error *error)
{
    ep_frame_record *record = NULL;
    *frame = NULL;
    EP_TRY(check_timeout(timeout, error));
    const ep_status status =
        ep_queue_receive(&context->queue, timeout, &context->hooks, &record, error);
    *frame = (ep_frame *)record;
    return record ? deliver(context, record, status, error) : status;
}

void ep_release(ep_context *context, ep_frame *frame)
{
    (void)context; /* the frame knows its own */
    ep_frame_record *record = (ep_frame_record *)frame;
    if (record && (record->stage == EP_FRAME_ACQUIRED || record->stage == EP_FRAME_RETURNED))
        ep_return_frame(record);
}

/* `sharpness` is NULL unless a score is what the caller wants. */
static ep_status process(ep_context *context, const ep_image *input, const ep_image *output,
                         double *sharpness, ep_error *error)
{
    const ep_frame_request request = {.is_direct = true, .timeout = EP_FOREVER};
    ep_frame_record *record = NULL;
    EP_TRY(take(context, input, output, request, &record, error));
    ep_status status =
        !sharpness && record->output.format == EP_FORMAT_NONE
            ? ep_fail(error, EP_ERROR_ARGUMENT, "a score comes from ep_score_image()")
            : submit(context, record, error);
    if (status == EP_OK) {
        status = ep_queue_await(&context->queue, record, error);
        status = deliver(context, record, status, error);
    }
    if (status == EP_OK && sharpness)
        *sharpness = record->frame.sharpness;
    ep_return_frame(record);
    return status;
}

ep_status ep_process_image(ep_context *context, const ep_image *input, const ep_image *output,
                           ep_error *error)
{
    return process(context, input, output, NULL, error);
}

ep_status ep_score_image(ep_context *context, const ep_image *input, double *sharpness,
                         ep_error *error)
{
    return process(context, input, &(ep_image){.format = EP_FORMAT_NONE}, sharpness, error);
}

ep_status ep_process(ep_context *context, int width, int height, const uint8_t *input,
                     size_t input_stride, uint8_t *output, size_t output_stride, ep_error *error)
{
    const ep_image from =
        ep_image_of(EP_FORMAT_GREY, width, height, input, (ptrdiff_t)input_stride);
    const ep_image to =
        ep_image_of(EP_FORMAT_GREY, width, height, output, (ptrdiff_t)output_stride);
    return ep_process_image(context, &from, &to, error);
}
