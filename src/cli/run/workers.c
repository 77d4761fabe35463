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
#include "cli/run/progress.h"
#include "cli/signals.h"

#include <stdlib.h>
#include <string.h>

/* A worker that waits for a frame holds its input open, and writes an output meanwhile. */
enum {
    DESCRIPTORS_PER_WORKER = 4,
    SPARE_DESCRIPTORS = 4, /* for the sensors, the clocks and the report */
};

typedef struct item {
    bool is_settled; /* done, skipped or failed */
    alpha_step alpha;
    origin origin;
} item;

typedef struct workers {
    const options *options;
    const file_pairs *pairs;
    outputs *outputs;
    ep_context *context;

    pthread_mutex_t mutex; /* guards the rest */
    item *items;           /* one for each pair. A frame's tag points to its own */
    size_t next;
    size_t unclaimed; /* submitted frames that no worker has set out to receive */
    ep_error stop;    /* why no more files are started */
    progress progress;
    bool has_dropped_colour;
} workers;

/* Gives a failure or a warning to the report, with its page if there are several. */
static void tell(void (*report)(const char *, const char *), const workers *workers, size_t index,
                 const char *reason)
{
    const file_pair *pair = &workers->pairs->at[index];
    ep_error with_page;
    ep_describe(&with_page, EP_ERROR_IO, "page %d: %s", pair->page, reason);
    report(is_piped(pair->input) ? "standard input" : pair->input,
           pair->page == workers->options->page ? reason : with_page.message);
}

static bool is_stopping(workers *workers)
{
    pthread_mutex_lock(&workers->mutex);
    const bool result = workers->stop.status != EP_OK || signals_caught();
    pthread_mutex_unlock(&workers->mutex);
    return result;
}

/* One worker takes all of a file's pages, so that the file is listed and summed once. */
static bool take_file(workers *workers, size_t *first, size_t *end)
{
    const file_pairs *pairs = workers->pairs;
    pthread_mutex_lock(&workers->mutex);
    while (workers->next < pairs->count && workers->items[workers->next].is_settled)
        workers->next++;
    *first = workers->next;
    while (workers->next < pairs->count &&
           strcmp(pairs->at[workers->next].input, pairs->at[*first].input) == 0)
        workers->next++;
    *end = workers->next;
    pthread_mutex_unlock(&workers->mutex);
    return *first < *end && !is_stopping(workers);
}

static void settle(workers *workers, size_t index, bool was_work)
{
    pthread_mutex_lock(&workers->mutex);
    workers->items[index].is_settled = true;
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
        tell(report_failure, workers, index, error->message);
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

static ep_status write_frame(workers *workers, size_t index, const ep_frame *frame, ep_error *error)
{
    const item *item = &workers->items[index];
    raster result = raster_of(frame->output_image);
    void *copy;
    EP_TRY(alpha_finish(item->alpha, &result, &copy, error));
    const ep_status status =
        outputs_write(workers->outputs, &workers->pairs->at[index], &item->origin, &result, error);
    free(copy);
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
    const size_t index = (size_t)(item - workers->items);
    if (status == EP_OK)
        status = write_frame(workers, index, frame, &error);
    metadata_free(&item->origin.metadata);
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
        image->rules.keeps_colour)
        return;
    pthread_mutex_lock(&workers->mutex);
    const bool is_first = !workers->has_dropped_colour;
    workers->has_dropped_colour = true;
    pthread_mutex_unlock(&workers->mutex);
    if (is_first)
        say(NORMAL, "colour inputs become grey; --color keeps their colours");
}

static ep_status decode(workers *workers, size_t index, input *input, size_t extra_bytes,
                        ep_frame **frame, ep_error *error)
{
    image_reader *image = &input->image;
    EP_TRY(
        turn_to_page_for(workers->outputs->encoder, image, workers->pairs->at[index].page, error));
    EP_TRY(input_sum(input, error));
    image->scratch_bytes += extra_bytes * (size_t)image->width * (size_t)image->height;
    EP_TRY(acquire(workers, image, frame, error));
    const ep_status status = decode_into_frame(image, *frame, &workers->items[index].alpha, error);
    EP_TRY(input_check_unchanged(input, error));
    return status;
}

static ep_status submit(workers *workers, size_t index, input *input, ep_frame *frame,
                        ep_error *error)
{
    if (input->image.damage[0])
        tell(report_warning, workers, index, input->image.damage);
    mention_dropped_colour(workers, &input->image);
    workers->items[index].origin = input_origin(input);
    frame->tag = &workers->items[index];
    const ep_status status = ep_submit(workers->context, frame, error);
    if (status == EP_OK)
        offer_frame(workers);
    else
        metadata_free(&workers->items[index].origin.metadata);
    return status;
}

static ep_status start_output(workers *workers, size_t index, input *input, ep_error *error)
{
    const file_pair *pair = &workers->pairs->at[index];
    const earlier_output earlier = outputs_look_back(workers->outputs, pair, input);
    if (earlier == UP_TO_DATE) {
        report_skipped(input->path, "up to date");
        settle(workers, index, false);
        return EP_OK;
    }
    ep_frame *frame = NULL;
    ep_status status =
        decode(workers, index, input, earlier == TO_BE_COMPARED ? RGB_CHANNELS : 0, &frame, error);
    if (status == EP_OK)
        status = submit(workers, index, input, frame, error);
    if (status != EP_OK)
        ep_release(workers->context, frame);
    return status;
}

static void work_on_file(workers *workers, size_t first, size_t end)
{
    input input;
    ep_error error;
    const ep_status opening =
        input_open(&input, workers->pairs->at[first].input,
                   reading_rules(workers->options, workers->outputs->encoder), &error);
    for (size_t index = first; index < end && !is_stopping(workers); index++) {
        if (!workers->items[index].is_settled &&
            (opening != EP_OK || start_output(workers, index, &input, &error) != EP_OK))
            fail(workers, index, &error);
        while (encode_one(workers, 0))
            continue;
    }
    input_close(&input);
}

static void *work(void *argument)
{
    workers *workers = argument;
    for (size_t first, end; take_file(workers, &first, &end);)
        work_on_file(workers, first, end);
    while (encode_one(workers, EP_FOREVER))
        continue;
    return NULL;
}

static size_t count_workers(const workers *workers, int threads)
{
    const int wanted = (int)EP_MIN((size_t)threads, workers->pairs->count);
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

static ep_status work_on_device(workers *workers, ep_error *error)
{
    ep_params params = workers->options->params;
    params.ways = 1 << EP_WAY_QUEUE;
    EP_TRY(open_context(&params, &workers->context, error));
    ep_info info;
    ep_get_info(workers->context, &info);
    work_on_all_cores(workers, info.threads);
    /* A GPU has taken frames with it. Their files are read again, for native code. */
    if (workers->stop.status == EP_ERROR_DEVICE && params.device == EP_DEVICE_AUTO) {
        workers->next = 0;
        workers->stop.status = EP_OK;
        work_on_all_cores(workers, info.threads);
    }
    close_context();
    return ep_pass_on(error, &workers->stop);
}

ep_status workers_run(const options *options, const file_pairs *pairs, outputs *outputs,
                      ep_error *error)
{
    workers workers = {.options = options,
                       .pairs = pairs,
                       .outputs = outputs,
                       .items = calloc(pairs->count + 1, sizeof(item)),
                       .progress = progress_start(pairs->count)};
    if (!workers.items)
        return ep_out_of_memory(error);
    pthread_mutex_init(&workers.mutex, NULL);
    const ep_status status = work_on_device(&workers, error);
    progress_end(&workers.progress);
    pthread_mutex_destroy(&workers.mutex);
    free(workers.items);
    return status;
}
