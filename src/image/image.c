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
    MISSING_GREY = 128,          /* for pixels that a damaged file lacks, as libjpeg has it */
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
    reader->channels = (has_colour && reader->rules.keeps_colour ? RGB_CHANNELS : 1) +
                       (has_alpha && reader->rules.keeps_alpha);
}

ep_status image_set_profile(image_reader *reader, const uint8_t *profile, size_t size,
                            ep_error *error)
{
    return reader->rules.keeps_colour
               ? metadata_set_profile(&reader->metadata, profile, size, reader->has_colour, error)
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

static size_t stored_row_bytes(const image_reader *reader)
{
    return (size_t)reader->stored_width * (size_t)reader->channels;
}

static size_t stored_bytes(const image_reader *reader)
{
    return stored_row_bytes(reader) * (size_t)reader->stored_height;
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
                             .orientation = UPRIGHT};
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

ep_status image_turn_to(image_reader *reader, int page, ep_error *error)
{
    leave_page(reader);
    rewind(reader->file);
    reader->page = page;
    EP_TRY(check_page(reader, page, error));
    EP_TRY(reader->decoder->read_header(reader, error));
    EP_TRY(judge(reader, error));

    const bool is_sideways = orientation_is_sideways(reader->orientation);
    reader->width = is_sideways ? reader->stored_height : reader->stored_width;
    reader->height = is_sideways ? reader->stored_width : reader->stored_height;
    if (reader->orientation != UPRIGHT)
        reader->scratch_bytes += stored_bytes(reader);
    reader->scratch_bytes +=
        (reader->deep.bits ? sizeof(levels) : 0) + reader->metadata.profile_size;
    return EP_OK;
}

static void fill_with_grey(const raster *raster)
{
    for (int y = 0; y < raster->height; y++) {
        uint8_t *row = memset(raster_row(raster, y), MISSING_GREY, raster_row_bytes(raster));
        for (int x = 1; channels_have_alpha(raster->channels) && x <= raster->width; x++)
            row[x * raster->channels - 1] = UINT8_MAX;
    }
}

static ep_status decode_once(image_reader *reader, const raster *stored, ep_error *error)
{
    if (reader->rules.is_lenient)
        fill_with_grey(stored);
    ep_error failure;
    const ep_status status = reader->decoder->read_pixels(reader, stored, &failure);
    if (status == EP_ERROR_IO && reader->has_pixels)
        image_note_damage(reader, "%s", failure.message);
    else if (status != EP_OK)
        return ep_pass_on(error, &failure);
    return judge(reader, error);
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
        reader->orientation == before.orientation &&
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
static ep_status decode_stored(image_reader *reader, const raster *stored, ep_error *error)
{
    if (reader->deep.bits && !(reader->levels = malloc(sizeof *reader->levels)))
        return ep_out_of_memory(error);
    if (reader->levels)
        levels_start(reader->levels, reader->deep, reader->rules.window);
    EP_TRY(decode_once(reader, stored, error));
    while (needs_another_pass(reader)) {
        EP_TRY(reopen(reader, error));
        EP_TRY(decode_once(reader, stored, error));
    }
    return reader->levels ? levels_judge(reader->levels, error) : EP_OK;
}

ep_status image_decode(image_reader *reader, const raster *upright, ep_error *error)
{
    if (reader->orientation == UPRIGHT)
        return decode_stored(reader, upright, error);
    const raster stored = {malloc(stored_bytes(reader)), stored_row_bytes(reader),
                           reader->stored_width, reader->stored_height, reader->channels};
    if (!stored.pixels)
        return ep_out_of_memory(error);
    const ep_status status = decode_stored(reader, &stored, error);
    if (status == EP_OK)
        orientation_apply(reader->orientation, &stored, upright);
    resolution *density = &reader->metadata.resolution;
    if (orientation_is_sideways(reader->orientation))
        *density = (resolution){density->down, density->across, density->is_relative};
    free(stored.pixels);
    return status;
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
