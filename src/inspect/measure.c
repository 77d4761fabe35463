#include "inspect/measure.h"

#include "opencl/storage.h"
#include "pipeline/context.h"

static const char PROFILING[] = "profiling";

static ep_job *job_of(ep_frame *frame)
{
    return &((ep_frame_record *)frame)->job;
}

void ep_keep_inputs(ep_context *context)
{
    ep_opencl *opencl = ep_opencl_of(context->engine->backend);
    if (opencl)
        opencl->keeps_inputs = true;
}

void ep_empty_pool(ep_context *context)
{
    ep_pool_free_idle(&context->engine->pool);
}

/* A job that bypassed the flow may have moved the frames' pixels, or lost them. */
static ep_status update_addresses(ep_frame *const *frames, int frame_count, ep_status status)
{
    for (int i = 0; i < frame_count; i++) {
        ep_job *job = job_of(frames[i]);
        ((ep_frame_record *)frames[i])->is_lost = status != EP_OK;
        ep_job_place(job);
        frames[i]->input = job->storage->blocks[EP_BLOCK_INPUT];
        frames[i]->output = job->storage->blocks[EP_BLOCK_OUTPUT];
    }
    return status;
}

ep_status ep_time_resident(ep_context *context, ep_frame *const *frames, int frame_count,
                           ep_task task, int launches, double *seconds, ep_error *error)
{
    const ep_resident_run run = {context, frames, frame_count, task, launches};
    EP_TRY(ep_gate_pass(&context->engine->board.gate, launches, &context->hooks, error));
    return update_addresses(frames, frame_count, ep_run_resident(&run, seconds, error));
}

static ep_status enqueue_transfers(const ep_opencl *self, const ep_job *job, int count,
                                   ep_error *error)
{
    const ep_cl_api *api = &self->device.api;
    const ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    for (int i = 0; i < count; i++) {
        EP_TRY(EP_CL(api, PROFILING, error, clEnqueueWriteBuffer, self->queues[0],
                     storage->device[EP_BLOCK_INPUT], CL_FALSE, 0, job->needs[EP_BLOCK_INPUT],
                     storage->base.blocks[EP_BLOCK_INPUT], 0, NULL, NULL));
        EP_TRY(EP_CL(api, PROFILING, error, clEnqueueReadBuffer, self->queues[1],
                     storage->device[EP_BLOCK_OUTPUT], CL_FALSE, 0, job->needs[EP_BLOCK_OUTPUT],
                     storage->base.blocks[EP_BLOCK_OUTPUT], 0, NULL, NULL));
        EP_TRY(EP_CL(api, PROFILING, error, clFlush, self->queues[0]));
        EP_TRY(EP_CL(api, PROFILING, error, clFlush, self->queues[1]));
    }
    return EP_OK;
}

ep_status ep_time_transfers(ep_context *context, ep_frame *frame, int count, double *seconds,
                            ep_error *error)
{
    const ep_opencl *self = ep_opencl_of(context->engine->backend);
    const double start = ep_now();
    ep_status status = enqueue_transfers(self, job_of(frame), count, error);
    for (int i = 0; i < 2; i++)
        if (EP_CL(&self->device.api, PROFILING, error, clFinish, self->queues[i]) != EP_OK)
            status = EP_ERROR_DEVICE;
    *seconds = ep_now() - start;
    return status;
}

static ep_status read_timeline(const ep_cl_api *api, const ep_cl_events *events,
                               ep_timeline *timeline, ep_error *error)
{
    cl_ulong origin = 0;
    timeline->count = (int)EP_MIN(events->count, EP_COUNT(timeline->stages));
    for (int i = 0; i < timeline->count; i++) {
        double seconds[4];
        for (cl_uint k = 0; k < EP_COUNT(seconds); k++) {
            cl_ulong nanoseconds = 0;
            EP_TRY(EP_CL(api, PROFILING, error, clGetEventProfilingInfo, events->handles[i],
                         CL_PROFILING_COMMAND_QUEUED + k, sizeof nanoseconds, &nanoseconds, NULL));
            if (i == 0 && k == 0)
                origin = nanoseconds;
            seconds[k] = (double)(cl_long)(nanoseconds - origin) * 1e-9;
        }
        timeline->stages[i] =
            (ep_stage){events->names[i], seconds[0], seconds[1], seconds[2], seconds[3]};
    }
    return EP_OK;
}

static ep_status run_with_timeline(ep_opencl *self, const ep_job *job, ep_timeline *timeline,
                                   ep_error *error)
{
    EP_TRY(self->base.calls->start(&self->base, job, error));
    EP_TRY(self->base.calls->wait(&self->base, job, error));
    return read_timeline(&self->device.api, &((ep_cl_storage *)job->storage)->events, timeline,
                         error);
}

/* Profiling slows a queue down, so a temporary one with it replaces the normal one for this job. */
ep_status ep_time_stages(ep_context *context, ep_frame *frame, ep_timeline *timeline,
                         ep_error *error)
{
    ep_opencl *self = ep_opencl_of(context->engine->backend);
    const ep_cl_api *api = &self->device.api;
    ep_cl_storage *storage = (ep_cl_storage *)job_of(frame)->storage;
    cl_command_queue *turn = &self->queues[self->next_queue];
    cl_command_queue plain = *turn, profiled;
    EP_TRY(EP_CL_NEW(profiled, api, PROFILING, error, clCreateCommandQueue, self->context,
                     self->device.id, CL_QUEUE_PROFILING_ENABLE));
    *turn = profiled;
    const ep_status status = run_with_timeline(self, job_of(frame), timeline, error);
    *turn = storage->queue = plain;

    EP_CL_TIDY(api, clFinish, profiled);
    ep_cl_events_clear(&storage->events, api);
    EP_CL_TIDY(api, clReleaseCommandQueue, profiled);
    return update_addresses(&frame, 1, status);
}
