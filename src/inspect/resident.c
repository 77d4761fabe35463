#include "inspect/resident.h"

#include "inspect/textbook.h"
#include "opencl/storage.h"
#include "pipeline/context.h"

#include <stdlib.h>

/* The job that has this turn. */
static ep_job *job_at(const ep_resident_run *run, int turn)
{
    return &((ep_frame_record *)run->frames[turn % run->frame_count])->job;
}

static ep_status rotate_jobs(const ep_resident_run *run, const ep_job *jobs, ep_error *error)
{
    ep_backend *backend = run->context->engine->backend;
    const int in_flight = EP_MIN(run->frame_count, run->launches);
    for (int turn = 0; turn < run->launches + in_flight; turn++) {
        if (turn >= in_flight)
            EP_TRY(backend->calls->wait(backend, &jobs[(turn - in_flight) % in_flight], error));
        if (turn < run->launches)
            EP_TRY(backend->calls->start(backend, &jobs[turn % in_flight], error));
    }
    return EP_OK;
}

/* Native code copies a frame when it is given a filter that changes nothing. */
static ep_status run_natively(const ep_resident_run *run, double *seconds, ep_error *error)
{
    ep_filter identity = {.plan = {.operation = EP_OPERATION_BLUR, .radius = 0}};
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

typedef struct opencl_run {
    const ep_resident_run *run;
    ep_opencl *self;
    ep_cl_shared_program *textbook;
} opencl_run;

static ep_status copy_block(const ep_opencl *self, const ep_job *job, ep_block from, ep_block to,
                            ep_error *error)
{
    const ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    return EP_CL(&self->device.api, "copying a frame", error, clEnqueueCopyBuffer, storage->queue,
                 storage->device[from], storage->device[to], 0, 0,
                 EP_MIN(job->needs[EP_BLOCK_INPUT], job->needs[to]), 0, NULL, NULL);
}

static ep_status launch(const opencl_run *on, const ep_job *job, ep_error *error)
{
    if (on->run->task == EP_TASK_COPY)
        return copy_block(on->self, job, EP_BLOCK_INPUT, EP_BLOCK_OUTPUT, error);
    if (on->run->task == EP_TASK_TEXTBOOK) {
        EP_TRY(ep_launch_textbook(on->self, on->textbook, job, error));
        return copy_block(on->self, job, EP_BLOCK_SCRATCH, EP_BLOCK_OUTPUT, error);
    }
    const ep_cl_launch filter = ep_opencl_launch_of(on->self, job);
    return ep_cl_run_filter(&filter, job, error);
}

static ep_status finish_queues(const ep_opencl *self, ep_error *error)
{
    for (int i = 0; i < self->queue_count; i++)
        EP_TRY(
            EP_CL(&self->device.api, "waiting for the device", error, clFinish, self->queues[i]));
    return EP_OK;
}

/* A copy spoils the work memory too, so that a later filter must really have written it. */
static ep_status fetch(const opencl_run *on, ep_job *job, ep_error *error)
{
    ep_cl_storage *storage = (ep_cl_storage *)job->storage;
    const bool is_filtered = on->run->task == EP_TASK_FILTER;
    const bool is_on_host = ep_traits_of(&job->filter->plan)->finishes_on_host;
    if (job->needs[EP_BLOCK_WORK] && !is_filtered)
        EP_TRY(copy_block(on->self, job, EP_BLOCK_INPUT, EP_BLOCK_WORK, error));
    EP_TRY(ep_cl_storage_fetch(on->self, job, is_on_host && is_filtered, error));
    EP_TRY(ep_cl_storage_wait(on->self, storage, error));
    ep_job_place(job);
    if (is_filtered)
        on->self->base.calls->complete(job, &job->output);
    return EP_OK;
}

static ep_status run_on_opencl(const opencl_run *on, double *seconds, ep_error *error)
{
    const ep_resident_run *run = on->run;
    for (int i = 0; i < run->frame_count; i++)
        EP_TRY(ep_cl_storage_send(on->self, job_at(run, i), error));
    EP_TRY(finish_queues(on->self, error));

    const double start = ep_now();
    for (int turn = 0; turn < run->launches; turn++)
        EP_TRY(launch(on, job_at(run, turn), error));
    EP_TRY(finish_queues(on->self, error));
    *seconds = ep_now() - start;

    for (int i = 0; i < run->frame_count; i++)
        EP_TRY(fetch(on, job_at(run, i), error));
    return EP_OK;
}

ep_status ep_run_resident(const ep_resident_run *run, double *seconds, ep_error *error)
{
    opencl_run on = {.run = run, .self = ep_opencl_of(run->context->engine->backend)};
    if (!on.self)
        return run_natively(run, seconds, error);
    if (run->task == EP_TASK_TEXTBOOK)
        EP_TRY(ep_textbook_program(on.self, &job_at(run, 0)->filter->plan, &run->context->hooks,
                                   &on.textbook, error));
    const ep_status status = run_on_opencl(&on, seconds, error);
    ep_cl_shared_program_release(&on.self->device.api, on.textbook);
    return status;
}
