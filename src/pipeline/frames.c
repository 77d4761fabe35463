/* The public calls that move frames. Every frame takes the same way, whoever's memory it is in. */
#include "pipeline/borrowing.h"
#include "pipeline/context.h"
#include "pipeline/images.h"

#include <math.h>

static ep_status check_timeout(double timeout, ep_error *error)
{
    return isnan(timeout) ? ep_fail(error, EP_ERROR_ARGUMENT, "the timeout is not a number")
                          : EP_OK;
}

/* An output would overwrite rows that are still to be read, so an input under it is copied. */
static void decide_reach(const ep_backend *backend, const ep_plan *plan, ep_frame_side *input,
                         ep_frame_side *output)
{
    if (!output->is_pooled)
        output->reach = backend->calls->reach(backend, plan, &output->picture, true);
    const bool is_overwritten = output->reach != EP_REACH_NONE && !input->is_pooled &&
                                ep_pictures_overlap(&input->picture, &output->picture);
    if (!input->is_pooled && !is_overwritten)
        input->reach = backend->calls->reach(backend, plan, &input->picture, false);
}

static ep_picture picture_for_job(const ep_frame_side *side)
{
    return side->reach == EP_REACH_NONE ? ep_picture_packed(&side->picture) : side->picture;
}

/* Moves the frame to a stage, and shows the caller those of the pool's planes that it may use. */
static void enter_stage(ep_frame_record *record, ep_frame_stage stage)
{
    record->stage = stage;
    ep_show_planes(&record->input, &record->job.input, stage == EP_FRAME_ACQUIRED);
    ep_show_planes(&record->output, &record->job.output,
                   stage == EP_FRAME_RETURNED && !record->is_lost);
    record->frame.input = record->input.is_pooled ? record->input.image.planes[0].data : NULL;
    record->frame.output = record->output.is_pooled ? record->output.image.planes[0].data : NULL;
}

static void set_up(ep_frame_record *record, const ep_job *job, const ep_frame_side *input,
                   const ep_frame_side *output)
{
    ep_storage *storage = record->job.storage;
    record->job = *job;
    record->job.storage = storage;
    ep_job_place(&record->job);
    record->input = *input;
    record->output = *output;
    ep_borrow_memory(input);
    ep_borrow_memory(output);
    const ptrdiff_t stride = input->is_pooled    ? job->input.planes[0].stride
                             : output->is_pooled ? job->output.planes[0].stride
                                                 : 0;
    record->frame = (ep_frame){.width = input->image.width,
                               .height = input->image.height,
                               .stride = (size_t)stride,
                               .input_image = &record->input.image,
                               .output_image = &record->output.image};
    enter_stage(record, EP_FRAME_ACQUIRED);
}

static ep_status take_for_filter(ep_context *context, ep_filter *filter, const ep_image *input,
                                 const ep_image *output, ep_frame_request request,
                                 ep_frame_record **record, ep_error *error)
{
    ep_engine *engine = context->engine;
    ep_frame_side input_side, output_side;
    EP_TRY(ep_read_images(&filter->plan, input, output, &input_side, &output_side, error));
    if (request.is_direct && (input_side.is_pooled || output_side.is_pooled))
        return ep_fail(error, EP_ERROR_ARGUMENT, "a buffer is NULL");
    decide_reach(engine->backend, &filter->plan, &input_side, &output_side);
    const ep_job job = {.filter = filter,
                        .input = picture_for_job(&input_side),
                        .output = picture_for_job(&output_side),
                        .is_awaited = request.is_direct};
    request.quota = &context->quota;
    request.hooks = &context->hooks;
    request.width = input->width;
    request.height = input->height;
    request.needs = engine->backend->calls->needs(&job);

    ep_error cause;
    EP_TRY(ep_flow_check(&engine->flow, error));
    if (ep_pool_take(&engine->pool, &request, record, &cause) != EP_OK)
        return ep_flow_fail(&engine->flow, &cause, error);
    set_up(*record, &job, &input_side, &output_side);
    return EP_OK;
}

/* *record is set only on success. */
static ep_status take(ep_context *context, const ep_image *input, const ep_image *output,
                      ep_frame_request request, ep_frame_record **record, ep_error *error)
{
    EP_TRY(check_timeout(request.timeout, error));
    ep_filter *filter = ep_context_filter(context);
    const ep_status status =
        take_for_filter(context, filter, input, output, request, record, error);
    if (status != EP_OK)
        ep_filter_release(context->engine->backend, filter);
    return status;
}

/* Canny's last step writes straight to the caller's output, on any device. */
static bool is_copied_in_or_out(const ep_frame_record *record)
{
    return ep_has_stand_in(&record->input) ||
           (ep_has_stand_in(&record->output) &&
            !ep_traits_of(&record->job.filter->plan)->finishes_on_host);
}

static ep_status start(ep_context *context, ep_frame_record *record, ep_error *error)
{
    EP_TRY(ep_begin_cpu_access(record, error));
    if (ep_has_stand_in(&record->input))
        ep_picture_copy(&record->job.input, &record->input.picture);
    enter_stage(record, EP_FRAME_SUBMITTED);
    return ep_flow_submit(&context->engine->flow, &context->queue, record, &context->hooks, error);
}

static ep_status submit(ep_context *context, ep_frame_record *record, ep_error *error)
{
    const bool is_copied = is_copied_in_or_out(record);
    const ep_status status = start(context, record, error);
    if (status == EP_OK) {
        context->copied_frames += is_copied;
        return EP_OK;
    }
    ep_end_cpu_access(record, NULL);
    enter_stage(record, record->is_lost ? EP_FRAME_RETURNED : EP_FRAME_ACQUIRED);
    return status;
}

/* The rest of a frame's work, on the thread that receives it and under no lock. */
static ep_status deliver(const ep_backend *backend, ep_frame_record *record, ep_status status,
                         ep_error *error)
{
    if (!record->is_lost) {
        ep_job_place(&record->job);
        backend->calls->complete(&record->job, ep_has_stand_in(&record->output)
                                                   ? &record->output.picture
                                                   : &record->job.output);
        status = ep_end_cpu_access(record, error);
        record->is_lost = status != EP_OK;
    }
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
    ep_flow_finish(&context->engine->flow, &context->queue);
}

ep_status ep_receive(ep_context *context, double timeout, ep_frame **frame, ep_error *error)
{
    ep_frame_record *record = NULL;
    *frame = NULL;
    EP_TRY(check_timeout(timeout, error));
    const ep_status status = ep_flow_receive(&context->engine->flow, &context->queue, timeout,
                                             &context->hooks, &record, error);
    *frame = (ep_frame *)record;
    return record ? deliver(context->engine->backend, record, status, error) : status;
}

void ep_release(ep_context *context, ep_frame *frame)
{
    (void)context; /* the frame knows its own */
    ep_frame_record *record = (ep_frame_record *)frame;
    if (record && (record->stage == EP_FRAME_ACQUIRED || record->stage == EP_FRAME_RETURNED))
        ep_return_frame(record);
}

ep_status ep_process_image(ep_context *context, const ep_image *input, const ep_image *output,
                           ep_error *error)
{
    const ep_frame_request request = {.is_direct = true, .timeout = EP_FOREVER};
    ep_frame_record *record = NULL;
    EP_TRY(take(context, input, output, request, &record, error));
    ep_status status = submit(context, record, error);
    if (status == EP_OK) {
        status = ep_flow_await(&context->engine->flow, record, error);
        status = deliver(context->engine->backend, record, status, error);
    }
    ep_return_frame(record);
    return status;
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
