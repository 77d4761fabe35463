#include "pipeline/internal.h"

#include "cpu/band.h"
#include "pipeline/context.h"

#include <stdlib.h>

static ep_buffer *buffer_of(const ep_frame *frame)
{
    return ((const ep_slot *)frame)->buffer;
}

ep_opencl *ep_context_opencl(ep_context *context)
{
    return context->backend->kernel_origin ? (ep_opencl *)context->backend : NULL;
}

void ep_context_keep_inputs(ep_context *context)
{
    ep_opencl *opencl = ep_context_opencl(context);
    if (opencl)
        opencl->keeps_inputs = true;
}

void ep_context_empty_pool(ep_context *context)
{
    ep_pool_free_idle(&context->pool);
}

ep_status ep_context_tune(ep_context *context, const ep_cl_tuning *tuning, ep_error *error)
{
    ep_opencl *opencl = ep_context_opencl(context);
    if (tuning->variant != opencl->tuning.variant)
        ep_context_empty_pool(context);
    return ep_opencl_use_tuning(opencl, tuning, error);
}

/* Brings the frames' public addresses up to date after a trip that bypassed the flow. */
static ep_status come_home(ep_frame *const *frames, int frame_count, ep_status status)
{
    for (int i = 0; i < frame_count; i++) {
        ((ep_slot *)frames[i])->is_lost = status != EP_OK;
        frames[i]->input = buffer_of(frames[i])->input;
        frames[i]->output = buffer_of(frames[i])->output;
    }
    return status;
}

static ep_status run_resident(ep_backend *backend, ep_frame *const *frames, int frame_count,
                              ep_task task, int launches, double *seconds, ep_error *error)
{
    const ep_backend_calls *calls = backend->calls;
    for (int i = 0; i < frame_count; i++)
        EP_TRY(calls->send(backend, buffer_of(frames[i]), error));
    EP_TRY(calls->settle(backend, error));

    const double start = ep_now();
    for (int i = 0; i < launches; i++)
        EP_TRY(calls->launch(backend, buffer_of(frames[i % frame_count]), task, error));
    EP_TRY(calls->settle(backend, error));
    *seconds = ep_now() - start;

    for (int i = 0; i < frame_count; i++) {
        EP_TRY(calls->fetch(backend, buffer_of(frames[i]), error));
        EP_TRY(calls->wait(backend, buffer_of(frames[i]), error));
    }
    return EP_OK;
}

ep_status ep_time_resident(ep_context *context, ep_frame *const *frames, int frame_count,
                           ep_task task, int launches, double *seconds, ep_error *error)
{
    if (task == EP_TASK_TEXTBOOK)
        EP_TRY(ep_opencl_load_textbook(ep_context_opencl(context), error));
    EP_TRY(ep_gate_pass(&context->board.gate, launches, &context->hooks, error));
    return come_home(
        frames, frame_count,
        run_resident(context->backend, frames, frame_count, task, launches, seconds, error));
}

ep_status ep_time_transfers(ep_context *context, ep_frame *frame, int count, double *seconds,
                            ep_error *error)
{
    const double start = ep_now();
    EP_TRY(ep_cl_run_transfers(ep_context_opencl(context), buffer_of(frame), count, error));
    *seconds = ep_now() - start;
    return EP_OK;
}

ep_status ep_time_stages(ep_context *context, ep_frame *frame, ep_cl_timeline *timeline,
                         ep_error *error)
{
    return come_home(
        &frame, 1,
        ep_cl_profile_frame(ep_context_opencl(context), buffer_of(frame), timeline, error));
}

ep_status ep_expected_output(const ep_context *context, const ep_frame *frame, uint8_t *output,
                             ep_error *error)
{
    ep_band_scratch *scratch = aligned_alloc(_Alignof(ep_band_scratch), sizeof *scratch);
    if (!scratch)
        return ep_out_of_memory(error);
    ep_buffer buffer = {{frame->width, frame->height, frame->stride}, frame->input, NULL};
    buffer.output = output;
    ep_filter_band(&context->plan, &ep_rows_portable, &buffer, 0, frame->height, scratch);
    free(scratch);
    return EP_OK;
}
