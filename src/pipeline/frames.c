/* The public calls that move frames. */
#include "pipeline/context.h"

#include <string.h>

static ep_status take(ep_context *context, const ep_frame_request *request, ep_slot **slot,
                      ep_error *error)
{
    ep_error cause;
    EP_TRY(ep_flow_check(&context->flow, error));
    if (ep_pool_take(&context->pool, request, slot, &cause) == EP_OK)
        return EP_OK;
    return ep_flow_fail(&context->flow, &cause, error);
}

ep_status ep_acquire(ep_context *context, int width, int height, size_t extra_bytes, double timeout,
                     ep_frame **frame, ep_error *error)
{
    const ep_frame_request request = {width, height, extra_bytes, false, timeout};
    ep_slot *slot = NULL;
    const ep_status status = take(context, &request, &slot, error);
    *frame = (ep_frame *)slot;
    return status;
}

ep_status ep_submit(ep_context *context, ep_frame *frame, ep_error *error)
{
    if (!frame || !frame->input)
        return ep_fail(error, EP_ERROR_ARGUMENT, "only an acquired frame can be submitted");
    return ep_flow_submit(&context->flow, (ep_slot *)frame, error);
}

void ep_finish(ep_context *context)
{
    ep_flow_finish(&context->flow);
}

ep_status ep_receive(ep_context *context, double timeout, ep_frame **frame, ep_error *error)
{
    ep_slot *slot = NULL;
    const ep_status status = ep_flow_receive(&context->flow, timeout, &slot, error);
    *frame = (ep_frame *)slot;
    return status;
}

void ep_release(ep_context *context, ep_frame *frame)
{
    ep_slot *slot = (ep_slot *)frame;
    if (slot && (slot->state == EP_SLOT_FILLING || slot->state == EP_SLOT_RECEIVED))
        ep_pool_return(&context->pool, slot);
}

static void copy_rows(uint8_t *to, size_t to_stride, const uint8_t *from, size_t from_stride,
                      const ep_frame *frame)
{
    for (size_t y = 0; y < (size_t)frame->height; y++)
        memcpy(to + y * to_stride, from + y * from_stride, (size_t)frame->width);
}

ep_status ep_process(ep_context *context, int width, int height, const uint8_t *input,
                     size_t input_stride, uint8_t *output, size_t output_stride, ep_error *error)
{
    if (!input || !output)
        return ep_fail(error, EP_ERROR_ARGUMENT, "a buffer is NULL");
    if (width > 0 && EP_MIN(input_stride, output_stride) < (size_t)width)
        return ep_fail(error, EP_ERROR_ARGUMENT, "a stride is less than the width, %d", width);
    const ep_frame_request request = {width, height, 0, true, EP_FOREVER};
    ep_slot *slot = NULL;
    EP_TRY(take(context, &request, &slot, error));

    const ep_frame *frame = &slot->frame;
    copy_rows(frame->input, frame->stride, input, input_stride, frame);
    ep_status status = ep_flow_submit(&context->flow, slot, error);
    if (status == EP_OK)
        status = ep_flow_await(&context->flow, slot, error);
    if (status == EP_OK)
        copy_rows(output, output_stride, frame->output, frame->stride, frame);
    ep_pool_return(&context->pool, slot);
    return status;
}
