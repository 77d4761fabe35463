/*
 * Every worker both decodes and encodes, and prefers to encode. None waits for room in the pool
 * while a submitted frame has no one to receive it, so the run cannot deadlock on any budget.
 */
#include "cli/run/workers.h"

#include "base/files.h"
#include "base/threads.h"
#include "cli/limits.h"
#include "cli/messages.h"
#include "cli/open_context.h"
#include "cli/report.h"
#include "cli/run/image_frames.h"
#include "cli/run/piped_image.h"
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

typedef struct workers {
    const options *options;
    const file_pairs *pairs;
    outputs *outputs;
    ep_context *context;

    pthread_mutex_t mutex; /* guards the rest */
    bool *is_settled;      /* by file: done, skipped or failed. A frame's tag points in here */
    size_t next;
    size_t unclaimed; /* submitted frames that no worker has set out to receive */
    ep_error stop;    /* why no more files are started */
    progress progress;
    bool has_dropped_colour;
} workers;

static const char *name_of(const workers *workers, size_t index)
{
    const char *path = workers->pairs->inputs.at[index];
    return is_piped(path) ? "standard input" : path;
}

static bool take_file(workers *workers, size_t *index)
{
    pthread_mutex_lock(&workers->mutex);
    while (workers->next < workers->pairs->inputs.count && workers->is_settled[workers->next])
        workers->next++;
    const bool is_taken = workers->next < workers->pairs->inputs.count &&
                          workers->stop.status == EP_OK && !signals_caught();
    *index = workers->next;
    workers->next += is_taken;
    pthread_mutex_unlock(&workers->mutex);
    return is_taken;
}

static void settle(workers *workers, size_t index, bool was_work)
{
    pthread_mutex_lock(&workers->mutex);
    workers->is_settled[index] = true;
    progress_step(&workers->progress, was_work);
    pthread_mutex_unlock(&workers->mutex);
}

/*
 * An error in one file fails only that file. An error of the device or the board stops the run, and
 * leaves the file unsettled so that native code can still do it.
 */
static void fail(workers *workers, size_t index, const ep_error *error)
{
    if (error->status == EP_ERROR_IO || error->status == EP_ERROR_MEMORY) {
        report_failure(name_of(workers, index), error->message);
        settle(workers, index, true);
        return;
    }
    pthread_mutex_lock(&workers->mutex);
    if (workers->stop.status == EP_OK)
        workers->stop = *error;
    pthread_mutex_unlock(&workers->mutex);
}

static bool claim_frame(workers *workers)
{
    pthread_mutex_lock(&workers->mutex);
    const bool is_claimed = workers->unclaimed > 0;
    workers->unclaimed -= is_claimed;
    pthread_mutex_unlock(&workers->mutex);
    return is_claimed;
}

static void offer_frame(workers *workers)
{
    pthread_mutex_lock(&workers->mutex);
    workers->unclaimed++;
    pthread_mutex_unlock(&workers->mutex);
}

/* False if there was no frame to be had in time. */
static bool encode_one(workers *workers, double timeout)
{
    if (!claim_frame(workers))
        return false;
    ep_frame *frame;
    ep_error error;
    ep_status status = ep_receive(workers->context, timeout, &frame, &error);
    if (!frame) {
        offer_frame(workers);
        return false;
    }
    const size_t index = (size_t)((bool *)frame->tag - workers->is_settled);
    const plane result = plane_of(frame->output_image);
    if (status == EP_OK)
        status =
            outputs_write(workers->outputs, workers->pairs->outputs.at[index], &result, &error);
    ep_release(workers->context, frame);
    if (status == EP_OK) {
        report_done(1);
        settle(workers, index, true);
    } else {
        fail(workers, index, &error);
    }
    return true;
}

static ep_status acquire(workers *workers, const image_reader *image, ep_frame **frame,
                         ep_error *error)
{
    for (double timeout = 0;;) {
        const ep_status status = acquire_for_image(workers->context, image, timeout, frame, error);
        if (status != EP_TIMEOUT)
            return status;
        timeout = encode_one(workers, EP_FOREVER) ? 0 : EP_FOREVER;
    }
}

/* Only a blur alone could keep its colours, so nothing is said with any other filter. */
static void mention_dropped_colour(workers *workers, const image_reader *image)
{
    if (!is_blur_alone(&workers->options->params) || !image->has_colour ||
        image->channels == RGB_CHANNELS)
        return;
    pthread_mutex_lock(&workers->mutex);
    const bool is_first = !workers->has_dropped_colour;
    workers->has_dropped_colour = true;
    pthread_mutex_unlock(&workers->mutex);
    if (is_first)
        say(NORMAL, "colour inputs become grey; --color keeps their colours");
}

static ep_status decode_and_submit(workers *workers, size_t index, FILE *file, ep_error *error)
{
    image_reader image;
    ep_frame *frame = NULL;
    ep_status status =
        open_image_for(workers->outputs->encoder, &image, file, workers->options, error);
    if (status == EP_OK)
        status = acquire(workers, &image, &frame, error);
    if (status == EP_OK) {
        const plane input = plane_of(frame->input_image);
        status = image_decode(&image, &input, error);
    }
    image_close(&image);
    if (status == EP_OK) {
        if (image.warning[0])
            report_warning(name_of(workers, index), image.warning);
        mention_dropped_colour(workers, &image);
        frame->tag = &workers->is_settled[index];
        status = ep_submit(workers->context, frame, error);
    }
    if (status == EP_OK)
        offer_frame(workers);
    else
        ep_release(workers->context, frame);
    return status;
}

static ep_status start_file(workers *workers, size_t index, ep_error *error)
{
    const char *path = workers->pairs->inputs.at[index];
    struct stat input;
    FILE *file = is_piped(path) ? piped_image_open() : ep_open_regular_stream(path, &input);
    if (!file)
        return ep_fail(error, EP_ERROR_IO, "%s",
                       errno == EMEDIUMTYPE ? "not a regular file; for a pipe, give - as INPUT"
                                            : strerror(errno));
    ep_status status = EP_OK;
    if (workers->options->resume &&
        outputs_keep(workers->outputs, workers->pairs->outputs.at[index], &input)) {
        report_skipped(path, "up to date");
        settle(workers, index, false);
    } else {
        status = decode_and_submit(workers, index, file, error);
    }
    fclose(file);
    return status;
}

static void *work(void *argument)
{
    workers *workers = argument;
    for (size_t index; take_file(workers, &index);) {
        ep_error error;
        if (start_file(workers, index, &error) != EP_OK)
            fail(workers, index, &error);
        while (encode_one(workers, 0))
            continue;
    }
    while (encode_one(workers, EP_FOREVER))
        continue;
    return NULL;
}

static size_t count_workers(const workers *workers, int threads)
{
    const int wanted = (int)EP_MIN((size_t)threads, workers->pairs->inputs.count);
    const int descriptors =
        limits_free_descriptors(SPARE_DESCRIPTORS + wanted * DESCRIPTORS_PER_WORKER);
    const int affordable = EP_MAX((descriptors - SPARE_DESCRIPTORS) / DESCRIPTORS_PER_WORKER, 1);
    if (affordable < wanted)
        say(VERBOSE, "the limit on open files lets %d of %d threads read and write", affordable,
            wanted);
    return (size_t)affordable;
}

/* This thread works too, so the run goes on even if no other can be started. */
static void work_on_all_cores(workers *workers, int threads)
{
    const size_t wanted = count_workers(workers, threads);
    pthread_t *helpers = calloc(wanted, sizeof *helpers);
    size_t started = 0;
    while (helpers && started + 1 < wanted &&
           ep_thread_start(&helpers[started], work, workers, NULL) == EP_OK)
        started++;
    work(workers);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    free(helpers);
}

static ep_status work_on_device(workers *workers, const ep_params *params, ep_error *error)
{
    EP_TRY(open_context(params, &workers->context, error));
    ep_info info;
    ep_get_info(workers->context, &info);
    workers->next = workers->unclaimed = 0;
    workers->stop.status = EP_OK;
    work_on_all_cores(workers, info.threads);
    close_context();
    return ep_pass_on(error, &workers->stop);
}

static ep_status finish_natively(workers *workers, ep_error *error)
{
    say_lines(QUIET, "warning: the GPU failed, so native code does the rest: ", error->message);
    report_set("fallback", json_pack("{s:o, s:I}", "reason", json_text(error->message),
                                     "frames_before", (json_int_t)report_tally().done));
    ep_params native = native_params(&workers->options->params);
    native.lock_file = workers->options->params.lock_file;
    return work_on_device(workers, &native, error);
}

ep_status workers_run(const options *options, const file_pairs *pairs, outputs *outputs,
                      ep_error *error)
{
    workers workers = {.options = options,
                       .pairs = pairs,
                       .outputs = outputs,
                       .is_settled = calloc(pairs->inputs.count + 1, sizeof(bool)),
                       .progress = progress_start(pairs->inputs.count)};
    if (!workers.is_settled)
        return ep_out_of_memory(error);
    pthread_mutex_init(&workers.mutex, NULL);
    ep_status status = work_on_device(&workers, &options->params, error);
    if (status == EP_ERROR_DEVICE && options->params.device == EP_DEVICE_AUTO)
        status = finish_natively(&workers, error);
    progress_end(&workers.progress);
    pthread_mutex_destroy(&workers.mutex);
    free(workers.is_settled);
    return status;
}
