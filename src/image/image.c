#include "image/image.h"

#include "image/orientation.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_ENDING = 32,
    SMALL_CLAIM_BYTES = 1 << 22, /* it costs little to let the decoder find the fault in these */
    LEAST_PART_TO_SALVAGE = 16,  /* a sixteenth */
    MOST_REDUCTION = 8,
};

void image_note_damage(image_reader *reader, const char *format, ...)
{
    if (reader->damage[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->damage, sizeof reader->damage, format, arguments);
    va_end(arguments);
}

/* What has been found so far. */
static ep_status judge(const image_reader *reader, ep_error *error)
{
    if (reader->damage[0] && !reader->rules.is_lenient)
        return ep_fail(error, EP_ERROR_IO, "%s; --lenient filters what can be read",
                       reader->damage);
    if (reader->is_followed && reader->page == ONLY_PAGE)
        return ep_fail(error, EP_ERROR_IO,
                       "it holds several pictures in a row; --page 1 takes the first, and ffmpeg "
                       "can feed them all to edgepipe stream");
    return EP_OK;
}

ep_status image_set_size(image_reader *reader, uint64_t width, uint64_t height, ep_error *error)
{
    if (width == 0 || height == 0)
        return ep_fail(error, EP_ERROR_IO, "its width or height is 0");
    if (width > EP_MAX_SIDE || height > EP_MAX_SIDE)
        return ep_fail(error, EP_ERROR_IO,
                       "too large: %" PRIu64 "x%" PRIu64 " is past the limit of %d pixels a side",
                       width, height, EP_MAX_SIDE);
    if (width * height > EP_MAX_PIXELS)
        return ep_fail(error, EP_ERROR_IO,
                       "too large: %" PRIu64 "x%" PRIu64 " is past the limit of 2^28 (%d) pixels",
                       width, height, EP_MAX_PIXELS);
    reader->stored_width = (int)width;
    reader->stored_height = (int)height;
    return EP_OK;
}

ep_status image_weigh_claim(image_reader *reader, double claimed, double possible, ep_error *error)
{
    if (claimed <= EP_MAX(possible, SMALL_CLAIM_BYTES))
        return EP_OK;
    image_note_damage(reader, "truncated %s: it is too short to hold the %.0f MiB that it claims",
                      reader->format, claimed / EP_MIB);
    return claimed <= possible * LEAST_PART_TO_SALVAGE
               ? EP_OK
               : ep_fail(error, EP_ERROR_IO, "%s", reader->damage);
}

void image_set_channels(image_reader *reader, bool has_colour, bool has_alpha)
{
    reader->has_colour = has_colour;
    const bool gives_rgb = reader->rules.keeps_colour && (has_colour || reader->rules.widens_grey);
    reader->channels = (gives_rgb ? RGB_CHANNELS : 1) + (has_alpha && reader->rules.keeps_alpha);
}

ep_status image_set_profile(image_reader *reader, const uint8_t *profile, size_t size,
                            ep_error *error)
{
    return reader->rules.keeps_colour
               ? metadata_set_profile(&reader->metadata, profile, size,
                                      reader->channels >= RGB_CHANNELS, error)
               : EP_OK;
}

void image_convert_row(image_reader *reader, const uint8_t *from, int channels, uint8_t *to,
                       int step, int count)
{
    const int background = reader->ignores_alpha ? NO_BACKGROUND : reader->rules.background;
    for (ptrdiff_t x = 1; x <= count && reader->doubts_alpha; x++)
        reader->doubts_alpha = from[x * channels - 1] == 0;
    convert_channels(from, channels, background, to, reader->channels, step, count);
}

static void close_decoder(image_reader *reader)
{
    if (reader->state)
        reader->decoder->close(reader);
    reader->state = NULL;
}

ep_status image_open(image_reader *reader, FILE *file, image_rules rules, ep_error *error)
{
    const image_format *format;
    *reader = (image_reader){.file = file, .rules = rules};
    EP_TRY(image_identify(file, &format, error));
    if (!format->decoder)
        return ep_fail(error, EP_ERROR_IO, "%s " NOT_SUPPORTED, format->name);
    reader->format = format->name;
    reader->decoder = format->decoder;
    if (reader->decoder->list_pages)
        return reader->decoder->list_pages(&reader->pages, file, error);
    reader->pages.count = 1;
    return EP_OK;
}

static void leave_page(image_reader *reader)
{
    close_decoder(reader);
    free(reader->levels);
    metadata_free(&reader->metadata);
    *reader = (image_reader){.file = reader->file,
                             .format = reader->format,
                             .rules = reader->rules,
                             .decoder = reader->decoder,
                             .pages = reader->pages,
                             .orientation = UPRIGHT,
                             .band_rows = 1};
}

static ep_status check_page(image_reader *reader, int page, ep_error *error)
{
    const int count = reader->pages.count;
    if (page == ONLY_PAGE && count > 1)
        return ep_fail(error, EP_ERROR_IO, "it holds %d pages; choose one with --page N", count);
    if (page > count)
        return ep_fail(error, EP_ERROR_IO, "it has no page %d, as %d can be read", page, count);
    if (reader->pages.break_off && EP_MAX(page, 1) == count)
        image_note_damage(reader, "truncated or damaged %s: its pages break off after page %d",
                          reader->format, count);
    return EP_OK;
}

/* The length of one side once another has gone from `before` to `after`. */
static int in_proportion(int side, int before, int after)
{
    return (int)EP_MAX((2 * (int64_t)side * after + before) / (2 * (int64_t)before), 1);
}

static void fit_in_box(image_reader *reader, int width, int height)
{
    const int most_width = reader->rules.most_width, most_height = reader->rules.most_height;
    reader->width = width;
    reader->height = height;
    if (!most_width || (width <= most_width && height <= most_height))
        return;
    const bool is_wider = (int64_t)width * most_height > (int64_t)height * most_width;
    reader->width = is_wider ? most_width : in_proportion(width, height, most_height);
    reader->height = is_wider ? in_proportion(height, width, most_width) : most_height;
}

/*
 * A reduced pixel that two of the result's share blurs them. So each of those must span about as
 * many reduced pixels as one of these spans full ones. The slack lets 4000 be halved for 1024.
 * The worst case is that ratio of 3.8, where the 15 photographs of Debian's lomiri-wallpapers-16.04
 * lie 0.4 levels from INTER_AREA on average, and the most detailed one 1.3.
 */
static bool bears_reduction(const shrink_plan *plan, int reduction)
{
    const double least_ratio = 0.95 * reduction * reduction;
    return plan->region.width >= plan->width * least_ratio &&
           plan->region.height >= plan->height * least_ratio;
}

static ep_status plan_result(image_reader *reader, ep_error *error)
{
    const bool is_sideways = orientation_is_sideways(reader->orientation);
    const int width = is_sideways ? reader->stored_height : reader->stored_width;
    const int height = is_sideways ? reader->stored_width : reader->stored_height;
    const region crop =
        reader->rules.crop.width ? reader->rules.crop : (region){0, 0, width, height};
    if (crop.left + crop.width > width || crop.top + crop.height > height)
        return ep_fail(error, EP_ERROR_IO, "it is %dx%d, and does not hold the crop %dx%d+%d+%d",
                       width, height, crop.width, crop.height, crop.left, crop.top);
    fit_in_box(reader, crop.width, crop.height);
    shrink_plan *plan = &reader->plan;
    *plan = (shrink_plan){
        .region = orientation_find(reader->orientation, crop, reader->stored_width,
                                   reader->stored_height),
        .reduction = reader->can_reduce && !reader->rules.keeps_detail ? MOST_REDUCTION : 1,
        .width = is_sideways ? reader->height : reader->width,
        .height = is_sideways ? reader->width : reader->height,
        .channels = reader->channels,
        .is_bottom_up = reader->is_bottom_up};
    while (plan->reduction > 1 && !bears_reduction(plan, plan->reduction))
        plan->reduction /= 2;
    return EP_OK;
}

static bool keeps_size(const image_reader *reader)
{
    return reader->plan.width == reader->stored_width &&
           reader->plan.height == reader->stored_height;
}

static int reduced(const image_reader *reader, int side)
{
    return (side - 1) / reader->plan.reduction + 1;
}

/* It has no pixels yet. */
static raster packed(const image_reader *reader, int width, int height)
{
    return (raster){NULL, (size_t)width * (size_t)reader->channels, width, height,
                    reader->channels};
}

static raster band_of(const image_reader *reader)
{
    return packed(reader, reduced(reader, reader->stored_width),
                  EP_MIN(reader->band_rows, reader->stored_height));
}

/* For the shrinker, and after it the band. */
static size_t shrinking_bytes(const image_reader *reader)
{
    const raster band = band_of(reader);
    return keeps_size(reader) ? 0 : shrink_bytes(&reader->plan) + band.stride * (size_t)band.height;
}

static size_t turning_bytes(const image_reader *reader)
{
    const size_t pixels = (size_t)reader->width * (size_t)reader->height;
    return reader->orientation == UPRIGHT ? 0 : pixels * (size_t)reader->channels;
}

ep_status image_turn_to(image_reader *reader, int page, ep_error *error)
{
    leave_page(reader);
    rewind(reader->file);
    reader->page = page;
    EP_TRY(check_page(reader, page, error));
    EP_TRY(reader->decoder->read_header(reader, error));
    EP_TRY(judge(reader, error));
    EP_TRY(plan_result(reader, error));
    reader->scratch_bytes += shrinking_bytes(reader) + turning_bytes(reader) +
                             (reader->deep.bits ? sizeof(levels) : 0) +
                             reader->metadata.profile_size;
    return EP_OK;
}

/* `memory` is for shrinking, and NULL if there is none to do. */
static canvas start_canvas(const image_reader *reader, const raster *result, uint8_t *memory)
{
    canvas canvas = {.width = reduced(reader, reader->stored_width),
                     .height = reduced(reader, reader->stored_height),
                     .channels = reader->channels,
                     .band = *result,
                     .is_bottom_up = reader->is_bottom_up,
                     .is_primed = reader->rules.is_lenient};
    if (memory) {
        canvas.shrinker = shrink_start(memory, &reader->plan, result);
        canvas.band = band_of(reader);
        canvas.band.pixels = memory + shrink_bytes(&reader->plan);
    }
    canvas_start(&canvas);
    return canvas;
}

static ep_status decode_once(image_reader *reader, const raster *result, uint8_t *memory,
                             ep_error *error)
{
    canvas canvas = start_canvas(reader, result, memory);
    ep_error failure;
    const ep_status status = reader->decoder->read_pixels(reader, &canvas, &failure);
    if (status == EP_ERROR_IO && reader->has_pixels)
        image_note_damage(reader, "%s", failure.message);
    else if (status != EP_OK)
        return ep_pass_on(error, &failure);
    EP_TRY(judge(reader, error));
    canvas_finish(&canvas);
    return EP_OK;
}

/* The rasters were made for the first header, and a file that is being written may have another. */
static ep_status reopen(image_reader *reader, ep_error *error)
{
    const image_reader before = *reader;
    close_decoder(reader);
    rewind(reader->file);
    EP_TRY(reader->decoder->read_header(reader, error));
    if (reader->stored_width == before.stored_width &&
        reader->stored_height == before.stored_height && reader->channels == before.channels &&
        reader->orientation == before.orientation && reader->band_rows == before.band_rows &&
        reader->is_bottom_up == before.is_bottom_up &&
        memcmp(&reader->deep, &before.deep, sizeof before.deep) == 0)
        return EP_OK;
    return ep_fail(error, EP_ERROR_IO, CHANGED_MEANWHILE);
}

static bool needs_another_pass(image_reader *reader)
{
    const bool finds_no_alpha = reader->doubts_alpha && !reader->ignores_alpha;
    reader->ignores_alpha |= finds_no_alpha;
    return (reader->levels && levels_need_another_pass(reader->levels)) || finds_no_alpha;
}

/* Where the pixels show how they should have been read, they are read again. */
static ep_status decode_passes(image_reader *reader, const raster *result, uint8_t *memory,
                               ep_error *error)
{
    if (reader->deep.bits && !(reader->levels = malloc(sizeof *reader->levels)))
        return ep_out_of_memory(error);
    if (reader->levels)
        levels_start(reader->levels, reader->deep, reader->rules.window);
    EP_TRY(decode_once(reader, result, memory, error));
    while (needs_another_pass(reader)) {
        EP_TRY(reopen(reader, error));
        EP_TRY(decode_once(reader, result, memory, error));
    }
    return reader->levels ? levels_judge(reader->levels, error) : EP_OK;
}

static ep_status decode_unturned(image_reader *reader, const raster *result, ep_error *error)
{
    uint8_t *memory = NULL;
    if (!keeps_size(reader) && !(memory = calloc(1, shrinking_bytes(reader))))
        return ep_out_of_memory(error);
    const ep_status status = decode_passes(reader, result, memory, error);
    free(memory);
    return status;
}

static ep_status decode_and_turn(image_reader *reader, const raster *upright, ep_error *error)
{
    raster unturned = packed(reader, reader->plan.width, reader->plan.height);
    if (!(unturned.pixels = malloc(unturned.stride * (size_t)unturned.height)))
        return ep_out_of_memory(error);
    const ep_status status = decode_unturned(reader, &unturned, error);
    if (status == EP_OK)
        orientation_apply(reader->orientation, &unturned, upright);
    free(unturned.pixels);
    return status;
}

/* The picture keeps its size on paper. */
static void carry_resolution(image_reader *reader)
{
    const shrink_plan *plan = &reader->plan;
    resolution *density = &reader->metadata.resolution;
    if (!density->is_relative) {
        density->across *= (double)plan->width / plan->region.width;
        density->down *= (double)plan->height / plan->region.height;
    }
    if (orientation_is_sideways(reader->orientation))
        *density = (resolution){density->down, density->across, density->is_relative};
}

ep_status image_decode(image_reader *reader, const raster *upright, ep_error *error)
{
    EP_TRY(reader->orientation == UPRIGHT ? decode_unturned(reader, upright, error)
                                          : decode_and_turn(reader, upright, error));
    carry_resolution(reader);
    return EP_OK;
}

void image_close(image_reader *reader)
{
    leave_page(reader);
    free(reader->pages.at);
    reader->pages = (image_pages){0};
}

const image_encoder *image_encoder_named(const char *name)
{
    static const image_encoder *const ENCODERS[] = {&PNG_ENCODER, &JPEG_ENCODER, &PGM_ENCODER,
                                                    &PPM_ENCODER, NULL};
    for (const image_encoder *const *encoder = ENCODERS; *encoder; encoder++)
        if (!strcasecmp(name, (*encoder)->name) || !strcasecmp(name, (*encoder)->extension))
            return *encoder;
    return NULL;
}

long file_bytes_left(FILE *file)
{
    const long place = ftell(file), end = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : place;
    return fseek(file, place, SEEK_SET) == 0 ? EP_MAX(end - place, 0) : 0;
}

bool file_ends_with(FILE *file, const void *ending, size_t size)
{
    uint8_t tail[LONGEST_ENDING];
    return fseek(file, -(long)size, SEEK_END) == 0 && fread(tail, 1, size, file) == size &&
           memcmp(tail, ending, size) == 0;
}
