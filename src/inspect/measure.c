#include "inspect/measure.h"

#include "opencl/programs.h"
#include "opencl/storage.h"
#include "pipeline/context.h"

#include <stdlib.h>

static const char PROFILING[] = "profiling";

static ep_job *job_of(ep_frame *frame)
{
    return &((ep_frame_record *)frame)->job;
}

static ep_opencl *opencl_of(ep_frame *frame)
{
    return ep_opencl_of(job_of(frame)->filter->backend);
}

void ep_keep_inputs(ep_context *context)
{
    ep_backend *opencl = context->engine->backends.opencl;
    if (opencl)
        ep_opencl_of(opencl)->keeps_inputs = true;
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

typedef struct resident_run {
    ep_opencl *opencl; /* NULL for native code, as is the next */
    ep_cl_lane *lane;
    ep_frame *const *frames;
    int frame_count;
    ep_task task;
    int launches;
    ep_cl_shared_program *textbook;
} resident_run;

/* The job that has this turn. */
static ep_job *job_at(const resident_run *run, int turn)
{
    return job_of(run->frames[turn % run->frame_count]);
}

static ep_status rotate_jobs(const resident_run *run, const ep_job *jobs, ep_error *error)
{
    const ep_backend_calls *calls = ep_calls_of(job_at(run, 0));
    const int in_flight = EP_MIN(run->frame_count, run->launches);
    for (int turn = 0; turn < run->launches + in_flight; turn++) {
        if (turn >= in_flight)
            EP_TRY(calls->wait(&jobs[(turn - in_flight) % in_flight], error));
        if (turn < run->launches)
            EP_TRY(calls->start(&jobs[turn % in_flight], error));
    }
    return EP_OK;
}

/* Native code copies a frame when it is given a filter that changes nothing. */
static ep_status run_natively(const resident_run *run, double *seconds, ep_error *error)
{
    ep_filter identity = {.backend = job_at(run, 0)->filter->backend,
                          .plan = {.operation = EP_OPERATION_BLUR, .radius = 0}};
    ep_job *jobs = calloc((size_t)run->frame_count, sizeof *jobs);
    if (!jobs)
        return ep_out_of_memory(error);
    for (int i = 0; i < run->frame_count; i++) {
        jobs[i] = *job_at(run, i);
        if (run->task == EP_TASK_COPY)
            jobs[i].filter = &identity;
    }
    const double start = ep_now();
    const ep_status status = rotate_jobs(run, jobs, error);
    *seconds = ep_now() - start;
    free(jobs);
    return status;
}

extern const char ep_textbook_source[]; /* kernels/textbook.cl, which CMake embeds */

static ep_status textbook_program(ep_opencl *self, const ep_plan *plan, const ep_hooks *hooks,
                                  ep_cl_shared_program **program, ep_error *error)
{
    ep_cl_recipe recipe = {.device = self->device,
                           .context = self->context,
                           .source = ep_textbook_source,
                           .program.kernels = {{.name = "gaussian"}, {.name = "sobel"}}};
    ep_cl_build_options(plan, NULL, EP_CL_LEVELS_AS_CONSTANTS, recipe.options);
    return ep_cl_program_of(self, &recipe, hooks, program, error);
}

/* Leaves the job's result in its storage's scratch. */
static ep_status launch_textbook(const ep_opencl *self, const ep_cl_shared_program *program,
                                 const ep_job *job, ep_error *error)
{
    const ep_cl_kernel *kernels = program->built.kernels;
    ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    ep_cl_launch launch = ep_opencl_launch_of(self, job);
    launch.tuning = &(ep_cl_tuning){.group_width = 32, .group_height = 8};
    /* Strips would slow the baseline unfairly on a large GPU; a small one needs them. */
    if (self->device.facts.has_unified_memory)
        launch.work_per_sample *= launch.work_per_sample;
    cl_mem *scratch = &storage->device[EP_BLOCK_SCRATCH];
    if (!*scratch)
        EP_TRY(ep_cl_device_memory(self, storage->base.capacity[EP_BLOCK_INPUT], scratch, error));
    const ep_view plane = ep_view_of(&job->input, 0);
    ep_cl_pass pass = {.kernel = &kernels[0],
                       .plane = &plane,
                       .from = {storage->device[EP_BLOCK_INPUT], 0, (size_t)plane.stride},
                       .to = {storage->device[EP_BLOCK_OUTPUT], 0, (size_t)plane.stride},
                       .columns = (size_t)plane.width,
                       .rows_per_item = 1};
    EP_TRY(ep_cl_run_pass(&launch, &pass, error));
    pass.kernel = &kernels[1];
    pass.from = pass.to;
    pass.to.buffer = *scratch;
    return ep_cl_run_pass(&launch, &pass, error);
}

static ep_status copy_block(const ep_opencl *self, const ep_job *job, ep_block from, ep_block to,
                            ep_error *error)
{
    const ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    return EP_CL(&self->device.api, "copying a frame", error, clEnqueueCopyBuffer, storage->queue,
                 storage->device[from], storage->device[to], 0, 0,
                 EP_MIN(job->needs[EP_BLOCK_INPUT], job->needs[to]), 0, NULL, NULL);
}

static ep_status launch(const resident_run *run, const ep_job *job, ep_error *error)
{
    if (run->task == EP_TASK_COPY)
        return copy_block(run->opencl, job, EP_BLOCK_INPUT, EP_BLOCK_OUTPUT, error);
    if (run->task == EP_TASK_TEXTBOOK) {
        EP_TRY(launch_textbook(run->opencl, run->textbook, job, error));
        return copy_block(run->opencl, job, EP_BLOCK_SCRATCH, EP_BLOCK_OUTPUT, error);
    }
    const ep_cl_launch filter = ep_opencl_launch_of(run->opencl, job);
    return ep_cl_run_filter(&filter, job, error);
}

static ep_status finish_queues(const ep_opencl *self, const ep_cl_lane *lane, ep_error *error)
{
    for (int i = 0; i < lane->count; i++)
        EP_TRY(
            EP_CL(&self->device.api, "waiting for the device", error, clFinish, lane->queues[i]));
    return EP_OK;
}

/* A copy spoils the work memory too, so that a later filter must really have written it. */
static ep_status fetch(const resident_run *run, ep_job *job, ep_error *error)
{
    ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    const bool is_filtered = run->task == EP_TASK_FILTER;
    const bool is_on_host = ep_traits_of(&job->filter->plan)->finishes_on_host;
    if (job->needs[EP_BLOCK_WORK] && !is_filtered)
        EP_TRY(copy_block(run->opencl, job, EP_BLOCK_INPUT, EP_BLOCK_WORK, error));
    EP_TRY(ep_cl_storage_fetch(run->opencl, job, is_on_host && is_filtered, error));
    EP_TRY(ep_cl_storage_wait(run->opencl, storage, error));
    ep_job_place(job);
    if (is_filtered)
        run->opencl->base.calls->complete(job);
    return EP_OK;
}

static ep_status run_on_opencl(const resident_run *run, double *seconds, ep_error *error)
{
    /* Finishing uses the work memory up, so a frame that gets no launch must be left alone. */
    const int used = EP_MIN(run->frame_count, run->launches);
    for (int i = 0; i < used; i++)
        EP_TRY(ep_cl_storage_send(run->opencl, job_at(run, i), run->lane, error));
    EP_TRY(finish_queues(run->opencl, run->lane, error));

    const double start = ep_now();
    for (int turn = 0; turn < run->launches; turn++)
        EP_TRY(launch(run, job_at(run, turn), error));
    EP_TRY(finish_queues(run->opencl, run->lane, error));
    *seconds = ep_now() - start;

    for (int i = 0; i < used; i++)
        EP_TRY(fetch(run, job_at(run, i), error));
    return EP_OK;
}

ep_status ep_time_resident(ep_context *context, ep_frame *const *frames, int frame_count,
                           ep_task task, int launches, double *seconds, ep_error *error)
{
    resident_run run = {opencl_of(frames[0]), NULL, frames, frame_count, task, launches, NULL};
    EP_TRY(ep_gate_pass(&context->engine->board.gate, launches, &context->hooks, error));
    if (!run.opencl)
        return update_addresses(frames, frame_count, run_natively(&run, seconds, error));
    EP_TRY(ep_opencl_lane(run.opencl, job_of(frames[0])->lane, &run.lane, error));
    if (task == EP_TASK_TEXTBOOK)
        EP_TRY(textbook_program(run.opencl, &job_of(frames[0])->filter->plan, &context->hooks,
                                &run.textbook, error));
    const ep_status status = run_on_opencl(&run, seconds, error);
    ep_cl_shared_program_release(&run.opencl->device.api, run.textbook);
    return update_addresses(frames, frame_count, status);
}

static ep_status enqueue_transfers(const ep_opencl *self, const ep_cl_lane *lane, const ep_job *job,
                                   int count, ep_error *error)
{
    const ep_cl_api *api = &self->device.api;
    const ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    for (int i = 0; i < count; i++) {
        EP_TRY(EP_CL(api, PROFILING, error, clEnqueueWriteBuffer, lane->queues[0],
                     storage->device[EP_BLOCK_INPUT], CL_FALSE, 0, job->needs[EP_BLOCK_INPUT],
                     storage->base.blocks[EP_BLOCK_INPUT], 0, NULL, NULL));
        EP_TRY(EP_CL(api, PROFILING, error, clEnqueueReadBuffer, lane->queues[1],
                     storage->device[EP_BLOCK_OUTPUT], CL_FALSE, 0, job->needs[EP_BLOCK_OUTPUT],
                     storage->base.blocks[EP_BLOCK_OUTPUT], 0, NULL, NULL));
        EP_TRY(EP_CL(api, PROFILING, error, clFlush, lane->queues[0]));
        EP_TRY(EP_CL(api, PROFILING, error, clFlush, lane->queues[1]));
    }
    return EP_OK;
}

ep_status ep_time_transfers(ep_context *context, ep_frame *frame, int count, double *seconds,
                            ep_error *error)
{
    const ep_opencl *self = opencl_of(frame);
    ep_cl_lane *lane;
    EP_TRY(ep_opencl_lane(self, &context->queue.lane, &lane, error));
    const double start = ep_now();
    const ep_status status = enqueue_transfers(self, lane, job_of(frame), count, error);
    EP_TRY(finish_queues(self, lane, error));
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
    EP_TRY(self->base.calls->start(job, error));
    EP_TRY(self->base.calls->wait(job, error));
    return read_timeline(&self->device.api, &((ep_cl_storage *)job->storage)->events, timeline,
                         error);
}

/* Profiling slows a queue down, so a temporary one with it replaces the normal one for this job. */
ep_status ep_time_stages(ep_context *context, ep_frame *frame, ep_timeline *timeline,
                         ep_error *error)
{
    ep_opencl *self = opencl_of(frame);
    const ep_cl_api *api = &self->device.api;
    ep_cl_storage *storage = (ep_cl_storage *)job_of(frame)->storage;
    ep_cl_lane *lane;
    EP_TRY(ep_opencl_lane(self, &context->queue.lane, &lane, error));
    cl_command_queue *turn = &lane->queues[lane->next];
    cl_command_queue plain = *turn, profiled;
    EP_TRY(EP_CL_NEW(profiled, api, PROFILING, error, clCreateCommandQueue, self->context,
                     self->device.id, CL_QUEUE_PROFILING_ENABLE));
    *turn = profiled;
    const ep_status status = run_with_timeline(self, job_of(frame), timeline, error);
    *turn = plain;
    storage->queue = self->idle_queue;

    EP_CL_TIDY(api, clFinish, profiled);
    ep_cl_events_clear(&storage->events, api);
    EP_CL_TIDY(api, clReleaseCommandQueue, profiled);
    return update_addresses(&frame, 1, status);
}
