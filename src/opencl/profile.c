#include "opencl/profile.h"

#include "opencl/buffers.h"

static const char DOING[] = "profiling";

static ep_status read_timeline(const ep_cl_api *api, const ep_cl_events *events,
                               ep_cl_timeline *timeline, ep_error *error)
{
    cl_ulong origin = 0;
    timeline->count = (int)EP_MIN(events->count, EP_COUNT(timeline->stages));
    for (int i = 0; i < timeline->count; i++) {
        double seconds[4];
        for (cl_uint k = 0; k < EP_COUNT(seconds); k++) {
            cl_ulong nanoseconds = 0;
            EP_TRY(EP_CL(api, DOING, error, clGetEventProfilingInfo, events->handles[i],
                         CL_PROFILING_COMMAND_QUEUED + k, sizeof nanoseconds, &nanoseconds, NULL));
            if (i == 0 && k == 0)
                origin = nanoseconds;
            seconds[k] = (double)(cl_long)(nanoseconds - origin) * 1e-9;
        }
        timeline->stages[i] =
            (ep_cl_stage){events->names[i], seconds[0], seconds[1], seconds[2], seconds[3]};
    }
    return EP_OK;
}

static ep_status trace_trip(ep_opencl *self, ep_buffer *planes, ep_cl_timeline *timeline,
                            ep_error *error)
{
    const ep_backend_calls *calls = self->base.calls;
    EP_TRY(calls->send(&self->base, planes, error));
    EP_TRY(calls->launch(&self->base, planes, EP_TASK_FRAME, error));
    EP_TRY(calls->fetch(&self->base, planes, error));
    EP_TRY(calls->wait(&self->base, planes, error));
    return read_timeline(&self->device.api, &((ep_cl_buffer *)planes)->events, timeline, error);
}

/* Profiling slows a queue down, so one that has it stands in for the length of this trip. */
ep_status ep_cl_profile_frame(ep_opencl *self, ep_buffer *planes, ep_cl_timeline *timeline,
                              ep_error *error)
{
    const ep_cl_api *api = &self->device.api;
    cl_command_queue *turn = &self->queues[self->next_queue];
    cl_command_queue plain = *turn, profiled;
    EP_TRY(EP_CL_NEW(profiled, api, DOING, error, clCreateCommandQueue, self->context,
                     self->device.id, CL_QUEUE_PROFILING_ENABLE));
    *turn = profiled;
    const ep_status status = trace_trip(self, planes, timeline, error);
    *turn = ((ep_cl_buffer *)planes)->queue = plain;

    EP_CL_TIDY(api, clFinish, profiled);
    ep_cl_events_clear(&((ep_cl_buffer *)planes)->events, api);
    EP_CL_TIDY(api, clReleaseCommandQueue, profiled);
    return status;
}

static ep_status enqueue_transfers(ep_opencl *self, const ep_cl_buffer *buffer, int count,
                                   ep_error *error)
{
    const ep_cl_api *api = &self->device.api;
    const size_t bytes = ep_plane_bytes(buffer->base.geometry);
    for (int i = 0; i < count; i++) {
        EP_TRY(EP_CL(api, DOING, error, clEnqueueWriteBuffer, self->queues[0], buffer->input.device,
                     CL_FALSE, 0, bytes, buffer->input.address, 0, NULL, NULL));
        EP_TRY(EP_CL(api, DOING, error, clEnqueueReadBuffer, self->queues[1], buffer->output.device,
                     CL_FALSE, 0, bytes, buffer->output.address, 0, NULL, NULL));
        EP_TRY(EP_CL(api, DOING, error, clFlush, self->queues[0]));
        EP_TRY(EP_CL(api, DOING, error, clFlush, self->queues[1]));
    }
    return EP_OK;
}

ep_status ep_cl_run_transfers(ep_opencl *self, ep_buffer *planes, int count, ep_error *error)
{
    ep_status status = enqueue_transfers(self, (ep_cl_buffer *)planes, count, error);
    for (int i = 0; i < 2; i++)
        if (EP_CL(&self->device.api, DOING, error, clFinish, self->queues[i]) != EP_OK)
            status = EP_ERROR_DEVICE;
    return status;
}
