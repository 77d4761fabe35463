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
#include "cli/run/jobs.h"
#include "cli/run/outputs.h"

#include <stdlib.h>

/* A worker that waits for a frame holds its input open, and writes an output meanwhile. */
enum {
    DESCRIPTORS_PER_WORKER = 4,
    SPARE_DESCRIPTORS = 4, /* for the sensors, the clocks and the report */
};

typedef struct workers {
    const options *options;
    outputs outputs;
    ep_context *context;
    jobs jobs;
    int threads;
    spares spares;

    pthread_mutex_t mutex; /* guards the rest */
    size_t unclaimed;      /* submitted frames that no worker has set out to receive */
    bool has_dropped_colour;
} workers;

/* Gives a failure or a warning to the report and the item, with its page if there are several. */
static void tell(void (*report)(const char *, const char *), item *item, const char *reason)
{
    ep_error with_page;
    ep_describe(&with_page, EP_ERROR_IO, "page %d: %s", item->pair.page, reason);
    reason = item->job->count > 1 ? with_page.message : reason;
    report(is_piped(item->pair.input) ? "standard input" : item->pair.input, reason);
    item_set_reason(item, reason);
}

/*
 * An error in one file fails only that file. An error of the device or the board stops the run, and
 * leaves the file in hand so that native code can still do it.
 */
static void fail(workers *workers, item *item, const ep_error *error)
{
    if (error->status == EP_ERROR_IO || error->status == EP_ERROR_MEMORY) {
        tell(report_failure, item, error->message);
        jobs_end_item(&workers->jobs, item, FAILED);
    } else {
        jobs_stop(&workers->jobs, error);
    }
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

static ep_status write_frame(workers *workers, item *item, const ep_frame *frame, ep_error *error)
{
    raster result = raster_of(frame->output_image);
    void *copy;
    EP_TRY(alpha_finish(item->alpha, &result, &copy, error));
    bool replaces_other_input = false;
    const int threads = workers->threads / jobs_count_unended(&workers->jobs, workers->threads);
    const ep_status status = outputs_write(&workers->outputs, &item->pair, &item->origin, &result,
                                           threads, &replaces_other_input, error);
    free(copy);
    if (replaces_other_input)
        report_replaced_other_input();
    if (replaces_other_input && !item->reason)
        item_set_reason(item, "it replaced an output that had been made from other input");
    return status;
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
    item *item = frame->tag;
    const ep_image *input = frame->input_image;
    item->score = (score){input->width, input->height, frame->sharpness};
    if (status == EP_OK && workers->options->output)
        status = write_frame(workers, item, frame, &error);
    metadata_free(&item->origin.metadata);
    ep_release(workers->context, frame);
    if (status == EP_OK) {
        report_done(1);
        jobs_end_item(&workers->jobs, item, DONE);
    } else {
        fail(workers, item, &error);
    }
    return true;
}

static ep_status acquire(workers *workers, image_reader *image, ep_frame **frame, ep_error *error)
{
    for (double timeout = 0;;) {
        const ep_status status =
            acquire_for_image(workers->context, &workers->spares, image, timeout, frame, error);
        if (status != EP_TIMEOUT)
            return status;
        timeout = encode_one(workers, EP_FOREVER) ? 0 : EP_FOREVER;
    }
}

/* Only a blur alone could keep its colours, so nothing is said with any other filter. */
static void mention_dropped_colour(workers *workers, const image_reader *image)
{
    if (!is_blur_alone(&workers->options->params) || !image->has_colour ||
        image->rules.keeps_colour)
        return;
    pthread_mutex_lock(&workers->mutex);
    const bool is_first = !workers->has_dropped_colour;
    workers->has_dropped_colour = true;
    pthread_mutex_unlock(&workers->mutex);
    if (is_first)
        say(NORMAL, "colour inputs become grey; --color keeps their colours");
}

static ep_status decode(workers *workers, item *item, input *input, size_t extra_bytes,
                        ep_frame **frame, ep_error *error)
{
    image_reader *image = &input->image;
    EP_TRY(turn_to_page_for(workers->outputs.encoder, image, item->pair.page, error));
    if (workers->options->output)
        EP_TRY(input_sum(input, error));
    image->scratch_bytes += extra_bytes * (size_t)image->width * (size_t)image->height;
    EP_TRY(acquire(workers, image, frame, error));
    const ep_status status =
        decode_into_frame(image, &workers->spares, *frame, &item->alpha, error);
    EP_TRY(input_check_unchanged(input, error));
    return status;
}

static ep_status submit(workers *workers, item *item, input *input, ep_frame *frame,
                        ep_error *error)
{
    if (input->image.damage[0])
        tell(report_warning, item, input->image.damage);
    mention_dropped_colour(workers, &input->image);
    item->origin = input_origin(input);
    frame->tag = item;
    const ep_status status = ep_submit(workers->context, frame, error);
    if (status == EP_OK)
        offer_frame(workers);
    else
        metadata_free(&item->origin.metadata);
    return status;
}

static ep_status start_output(workers *workers, item *item, input *input, ep_error *error)
{
    const file_pair *pair = &item->pair;
    if (pair->refusal)
        return ep_fail(error, EP_ERROR_IO, "%s", pair->refusal);
    const earlier_output earlier = outputs_look_back(&workers->outputs, pair, input);
    if (earlier == UP_TO_DATE) {
        report_skipped(input->path, "up to date");
        item_set_reason(item, "up to date");
        jobs_end_item(&workers->jobs, item, SKIPPED);
        return EP_OK;
    }
    ep_frame *frame = NULL;
    ep_status status =
        decode(workers, item, input, earlier == TO_BE_COMPARED ? RGB_CHANNELS : 0, &frame, error);
    if (status == EP_OK)
        status = submit(workers, item, input, frame, error);
    if (status != EP_OK)
        ep_release(workers->context, frame);
    return status;
}

static void work_on_file(workers *workers, job *job)
{
    input input;
    ep_error error;
    const ep_status opening =
        input_open(&input, job->items[0].pair.input,
                   reading_rules(workers->options, workers->outputs.encoder), &error);
    for (size_t i = 0; i < job->count && !jobs_are_stopping(&workers->jobs); i++) {
        item *item = &job->items[i];
        if (item->ending == NOT_YET &&
            (opening != EP_OK || start_output(workers, item, &input, &error) != EP_OK))
            fail(workers, item, &error);
        while (encode_one(workers, 0))
            continue;
    }
    input_close(&input);
    jobs_let_go(&workers->jobs, job);
}

/* No frame waits for the next name to arrive. */
static job *next_job(workers *workers)
{
    job *job = jobs_take(&workers->jobs, false);
    while (!job && encode_one(workers, EP_FOREVER))
        continue;
    return job ? job : jobs_take(&workers->jobs, true);
}

static void *work(void *argument)
{
    workers *workers = argument;
    for (job *job; (job = next_job(workers));)
        work_on_file(workers, job);
    return NULL;
}

static size_t count_workers(const workers *workers, int threads)
{
    const run_plan *plan = workers->jobs.plan;
    const int wanted =
        plan->list.is_live ? threads : (int)EP_MIN((size_t)threads, plan->pairs.count);
    const int descriptors =
        limits_free_descriptors(SPARE_DESCRIPTORS + wanted * DESCRIPTORS_PER_WORKER);
    const int affordable = EP_MAX((descriptors - SPARE_DESCRIPTORS) / DESCRIPTORS_PER_WORKER, 1);
    if (affordable < wanted)
        say(VERBOSE, "the limit on open files lets %d of %d threads read and write", affordable,
            wanted);
    return (size_t)affordable;
}

/* This thread works too, so the run goes on even if no other can be started. */
static void work_on_all_cores(workers *workers, const ep_info *info)
{
    const size_t wanted = count_workers(workers, info->threads);
    workers->threads = info->threads;
    workers->spares = spares_within(info->memory_bytes, wanted);
    pthread_t *helpers = calloc(wanted, sizeof *helpers);
    size_t started = 0;
    while (helpers && started + 1 < wanted &&
           ep_thread_start(&helpers[started], work, workers, NULL) == EP_OK)
        started++;
    work(workers);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
    free(helpers);
    spares_stop_keeping(&workers->spares);
}

static ep_status work_on_device(workers *workers, ep_error *error)
{
    ep_params params = workers->options->params;
    params.ways = 1 << EP_WAY_QUEUE;
    EP_TRY(open_context(&params, &workers->context, error));
    ep_info info;
    ep_get_info(workers->context, &info);
    work_on_all_cores(workers, &info);
    /* A GPU has taken frames with it. Their files are read again, for native code. */
    if (workers->jobs.stop.status == EP_ERROR_DEVICE && params.device == EP_DEVICE_AUTO) {
        jobs_start_again(&workers->jobs);
        work_on_all_cores(workers, &info);
    }
    close_context();
    return EP_OK;
}

ep_status workers_run(const options *options, run_plan *plan, ep_error *error)
{
    workers workers = {.options = options, .mutex = PTHREAD_MUTEX_INITIALIZER};
    outputs_init(&workers.outputs, options, plan->encoder);
    jobs_init(&workers.jobs, options, plan);
    if (work_on_device(&workers, error) != EP_OK)
        jobs_stop(&workers.jobs, error);
    return jobs_finish(&workers.jobs, error);
}
