/*
 * Every worker both decodes and encodes, and prefers to encode. None waits for room in the pool
 * while a submitted frame has no one to receive it, so the job cannot deadlock on any budget.
 */
#include "cli/run/job.h"

#include "base/files.h"
#include "base/threads.h"
#include "cli/limits.h"
#include "cli/process.h"
#include "cli/run/progress.h"
#include "cli/signals.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* A worker that waits for a frame holds its input open, and writes an output meanwhile. */
enum {
    DESCRIPTORS_PER_WORKER = 4,
    SPARE_DESCRIPTORS = 4, /* for the sensors, the clocks and the report */
};

typedef struct job {
    const options *options;
    const batch *batch;
    outputs *outputs;
    ep_context *context;

    pthread_mutex_t mutex; /* guards the rest */
    bool *is_settled;      /* by file: done, skipped or failed. A frame's tag points in here */
    size_t next;
    size_t unclaimed; /* submitted frames that no worker has set out to receive */
    ep_error stop;    /* why no more files are started */
    progress progress;
} job;

static bool take_file(job *job, size_t *index)
{
    pthread_mutex_lock(&job->mutex);
    while (job->next < job->batch->inputs.count && job->is_settled[job->next])
        job->next++;
    const bool is_taken =
        job->next < job->batch->inputs.count && job->stop.status == EP_OK && !signals_caught();
    *index = job->next;
    job->next += is_taken;
    pthread_mutex_unlock(&job->mutex);
    return is_taken;
}

static void settle(job *job, size_t index, bool was_work)
{
    pthread_mutex_lock(&job->mutex);
    job->is_settled[index] = true;
    progress_step(&job->progress, was_work);
    pthread_mutex_unlock(&job->mutex);
}

/* A file's own trouble fails that file. The device's or the board's leaves it undone, and stops. */
static void fail(job *job, size_t index, const ep_error *error)
{
    if (error->status == EP_ERROR_IO || error->status == EP_ERROR_MEMORY) {
        report_failure(job->batch->inputs.at[index], error->message);
        settle(job, index, true);
        return;
    }
    pthread_mutex_lock(&job->mutex);
    if (job->stop.status == EP_OK)
        job->stop = *error;
    pthread_mutex_unlock(&job->mutex);
}

static bool claim_frame(job *job)
{
    pthread_mutex_lock(&job->mutex);
    const bool is_claimed = job->unclaimed > 0;
    job->unclaimed -= is_claimed;
    pthread_mutex_unlock(&job->mutex);
    return is_claimed;
}

static void offer_frame(job *job)
{
    pthread_mutex_lock(&job->mutex);
    job->unclaimed++;
    pthread_mutex_unlock(&job->mutex);
}

/* False if there was no frame to be had in time. */
static bool encode_one(job *job, double timeout)
{
    if (!claim_frame(job))
        return false;
    ep_frame *frame;
    ep_error error;
    ep_status status = ep_receive(job->context, timeout, &frame, &error);
    if (!frame) {
        offer_frame(job);
        return false;
    }
    const size_t index = (size_t)((bool *)frame->tag - job->is_settled);
    const plane edges = {(uint8_t *)frame->output, frame->stride, frame->width, frame->height};
    if (status == EP_OK)
        status = outputs_write(job->outputs, job->batch->outputs.at[index], &edges, &error);
    ep_release(job->context, frame);
    if (status == EP_OK) {
        report_done(1);
        settle(job, index, true);
    } else {
        fail(job, index, &error);
    }
    return true;
}

static ep_status acquire(job *job, const image_reader *image, ep_frame **frame, ep_error *error)
{
    for (double timeout = 0;;) {
        const ep_status status = ep_acquire(job->context, image->width, image->height,
                                            image->scratch_bytes, timeout, frame, error);
        if (status != EP_TIMEOUT)
            return status;
        timeout = encode_one(job, EP_FOREVER) ? 0 : EP_FOREVER;
    }
}

static ep_status decode_and_submit(job *job, size_t index, FILE *file, ep_error *error)
{
    image_reader image;
    ep_frame *frame = NULL;
    ep_status status = image_open(&image, file, job->options->background, error);
    if (status == EP_OK)
        status = acquire(job, &image, &frame, error);
    if (status == EP_OK)
        status = image_decode(
            &image, &(plane){frame->input, frame->stride, frame->width, frame->height}, error);
    image_close(&image);
    if (status == EP_OK) {
        frame->tag = &job->is_settled[index];
        status = ep_submit(job->context, frame, error);
    }
    if (status == EP_OK)
        offer_frame(job);
    else
        ep_release(job->context, frame);
    return status;
}

static ep_status start_file(job *job, size_t index, ep_error *error)
{
    const char *path = job->batch->inputs.at[index];
    struct stat input;
    FILE *file = ep_open_regular_stream(path, &input);
    if (!file)
        return ep_fail(error, EP_ERROR_IO, "%s",
                       errno == EMEDIUMTYPE ? "not a regular file" : strerror(errno));
    ep_status status = EP_OK;
    if (job->options->resume && outputs_keep(job->outputs, job->batch->outputs.at[index], &input)) {
        report_skipped(path, "up to date");
        settle(job, index, false);
    } else {
        status = decode_and_submit(job, index, file, error);
    }
    fclose(file);
    return status;
}

static void *work(void *argument)
{
    job *job = argument;
    for (size_t index; take_file(job, &index);) {
        ep_error error;
        if (start_file(job, index, &error) != EP_OK)
            fail(job, index, &error);
        while (encode_one(job, 0))
            continue;
    }
    while (encode_one(job, EP_FOREVER))
        continue;
    return NULL;
}

static size_t count_workers(const job *job, int threads)
{
    const int wanted = (int)EP_MIN((size_t)threads, job->batch->inputs.count);
    const int descriptors =
        limits_free_descriptors(SPARE_DESCRIPTORS + wanted * DESCRIPTORS_PER_WORKER);
    const int workers = EP_MAX((descriptors - SPARE_DESCRIPTORS) / DESCRIPTORS_PER_WORKER, 1);
    if (workers < wanted)
        say(VERBOSE, "the limit on open files lets %d of %d threads read and write", workers,
            wanted);
    return (size_t)workers;
}

/* This thread works too, so the job goes on even if no other can be started. */
static void work_on_all_cores(job *job, int threads)
{
    const size_t wanted = count_workers(job, threads);
    pthread_t *helpers = calloc(wanted, sizeof *helpers);
    size_t started = 0;
    while (helpers && started + 1 < wanted &&
           ep_thread_start(&helpers[started], work, job, NULL) == EP_OK)
        started++;
    work(job);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    free(helpers);
}

static ep_status work_on_device(job *job, const ep_params *params, ep_error *error)
{
    EP_TRY(process_open(params, &job->context, error));
    ep_info info;
    ep_get_info(job->context, &info);
    job->next = job->unclaimed = 0;
    job->stop.status = EP_OK;
    work_on_all_cores(job, info.threads);
    process_close();
    return ep_pass_on(error, &job->stop);
}

static ep_status finish_natively(job *job, ep_error *error)
{
    say_lines(QUIET, "warning: the GPU failed, so native code does the rest: ", error->message);
    report_set("fallback", json_pack("{s:o, s:I}", "reason", json_text(error->message),
                                     "frames_before", (json_int_t)report_tally().done));
    ep_params native = native_params(&job->options->params);
    native.lock_file = job->options->params.lock_file;
    return work_on_device(job, &native, error);
}

ep_status job_run(const options *options, const batch *batch, outputs *outputs, ep_error *error)
{
    job job = {.options = options,
               .batch = batch,
               .outputs = outputs,
               .is_settled = calloc(batch->inputs.count + 1, sizeof(bool)),
               .progress = progress_start(batch->inputs.count)};
    if (!job.is_settled)
        return ep_out_of_memory(error);
    pthread_mutex_init(&job.mutex, NULL);
    ep_status status = work_on_device(&job, &options->params, error);
    if (status == EP_ERROR_DEVICE && options->params.device == EP_DEVICE_AUTO)
        status = finish_natively(&job, error);
    progress_end(&job.progress);
    pthread_mutex_destroy(&job.mutex);
    free(job.is_settled);
    return status;
}
