#include "cli/bench/stages.h"

#include "base/files.h"
#include "base/wait.h"
#include "cli/report.h"
#include "cli/run/image_frames.h"
#include "cli/run/outputs.h"
#include "cli/signals.h"

#include <stdlib.h>

enum {
    READ,
    DECODE,
    FILTER,
    ENCODE,
    WRITE,
    STAGE_COUNT,
};

static const char *const STAGE_NAMES[] = {"read", "decode", "filter", "encode", "write"};

/* One image on its way. Each stage leaves its result in memory for the next. */
typedef struct trip {
    ep_context *context;
    const options *options;
    const outputs *outputs;
    spares *spares;
    const char *path;
    int page;
    char *original, *encoded;
    void *copy;
    size_t original_size, encoded_size;
    ep_frame *frame;
    alpha_step alpha;
} trip;

static ep_status read_file(trip *trip, ep_error *error)
{
    struct stat status;
    FILE *file = ep_open_regular_stream(trip->path, &status);
    if (!file)
        return ep_fail_io(error, "read", "it");
    if ((trip->original = malloc((size_t)status.st_size + 1)))
        trip->original_size = fread(trip->original, 1, (size_t)status.st_size, file);
    fclose(file);
    return trip->original ? EP_OK : ep_out_of_memory(error);
}

static ep_status decode(trip *trip, ep_error *error)
{
    FILE *file = fmemopen(trip->original, trip->original_size, "rb");
    if (!file)
        return ep_fail_io(error, "read", "it");
    image_reader image;
    ep_status status =
        image_open(&image, file, reading_rules(trip->options, trip->outputs->encoder), error);
    if (status == EP_OK)
        status = turn_to_page_for(trip->outputs->encoder, &image, trip->page, error);
    if (status == EP_OK)
        status = acquire_for_image(trip->context, trip->spares, &image, 0, &trip->frame, error);
    if (status == EP_OK)
        status = decode_into_frame(&image, trip->spares, trip->frame, &trip->alpha, error);
    image_close(&image);
    fclose(file);
    return status;
}

static ep_status filter(trip *trip, ep_error *error)
{
    EP_TRY(ep_submit(trip->context, trip->frame, error));
    return ep_receive(trip->context, EP_FOREVER, &trip->frame, error);
}

static ep_status encode(trip *trip, ep_error *error)
{
    raster result = raster_of(trip->frame->output_image);
    EP_TRY(alpha_finish(trip->alpha, &result, &trip->copy, error));
    FILE *file = open_memstream(&trip->encoded, &trip->encoded_size);
    if (!file)
        return ep_out_of_memory(error);
    image_settings settings = trip->options->settings;
    settings.note = trip->outputs->note.options;
    const ep_status status = trip->outputs->encoder->write(file, &result, &settings, error);
    return fclose(file) == 0 ? status : ep_out_of_memory(error);
}

static ep_status write_file(trip *trip, ep_error *error)
{
    FILE *file;
    EP_TRY(ep_open_scratch(&file, error));
    const bool is_written =
        fwrite(trip->encoded, 1, trip->encoded_size, file) == trip->encoded_size;
    return fclose(file) == 0 && is_written ? EP_OK : ep_fail_io(error, "write", "a temporary file");
}

/* Adds to `totals` only if every stage succeeds. */
static ep_status time_trip(trip *trip, double totals[STAGE_COUNT], ep_error *error)
{
    static ep_status (*const STAGES[])(struct trip *, ep_error *) = {read_file, decode, filter,
                                                                     encode, write_file};
    double marks[STAGE_COUNT + 1] = {ep_now()};
    ep_status status = EP_OK;
    for (int stage = 0; stage < STAGE_COUNT && status == EP_OK; stage++) {
        status = STAGES[stage](trip, error);
        marks[stage + 1] = ep_now();
    }
    for (int stage = 0; stage < STAGE_COUNT && status == EP_OK; stage++)
        totals[stage] += marks[stage + 1] - marks[stage];
    ep_release(trip->context, trip->frame);
    free(trip->original);
    free(trip->encoded);
    free(trip->copy);
    return status;
}

static void add_stages(const double totals[STAGE_COUNT], int images, json_t *results)
{
    json_t *folder = json_pack("{s:i}", "images", images);
    for (int stage = 0; stage < STAGE_COUNT; stage++)
        json_object_set_new(folder, STAGE_NAMES[stage],
                            json_pack("{s:f}", "ms_per_frame", 1e3 * totals[stage] / images));
    json_object_set_new(results, "folder", folder);
}

static ep_status time_files(const trip *common, const file_pairs *pairs, json_t *results,
                            ep_error *error)
{
    double totals[STAGE_COUNT] = {0};
    int images = 0;
    for (size_t i = 0; i < pairs->count && !signals_caught(); i++) {
        trip trip = *common;
        trip.path = pairs->at[i].input;
        trip.page = pairs->at[i].page;
        const ep_status status = time_trip(&trip, totals, error);
        if (status == EP_ERROR_IO || status == EP_ERROR_MEMORY)
            report_failure(trip.path, error->message);
        else
            EP_TRY(status);
        images += status == EP_OK;
    }
    if (images == 0)
        return ep_fail(error, EP_ERROR_IO, "no image in %s could be timed",
                       common->options->operands[0]);
    add_stages(totals, images, results);
    return EP_OK;
}

ep_status time_folder_stages(ep_context *context, const options *options, json_t *results,
                             ep_error *error)
{
    file_pairs pairs = {0};
    outputs outputs;
    outputs_init(&outputs, options, folder_encoder(options));
    ep_info info;
    ep_get_info(context, &info);
    spares spares = spares_within(info.memory_bytes, 1);
    const trip common = {
        .context = context, .options = options, .outputs = &outputs, .spares = &spares};
    ep_status status = file_pairs_add_tree(&pairs, options, options->operands[0], "", NULL, error);
    if (status == EP_OK)
        status = time_files(&common, &pairs, results, error);
    spares_stop_keeping(&spares);
    file_pairs_free(&pairs);
    return status;
}
