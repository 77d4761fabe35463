#include "image/image.h"

#include "base/text.h"
#include "image/orientation.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEAD_SIZE = 32,
    MISSING_GREY = 128, /* for pixels that a damaged file lacks, as libjpeg has it */
};

typedef struct format {
    const char *name;
    const char *signature; /* ? is any byte; a final _ is white space before a number or comment */
    size_t size;
    const image_decoder *decoder; /* NULL: recognised, so that it can be refused by name */
} format;

#define SIGNATURE(bytes) bytes, sizeof(bytes) - 1

static const format FORMATS[] = {
    {"JPEG", SIGNATURE("\xff\xd8\xff"), &JPEG_DECODER},
    {"PNG", SIGNATURE("\x89PNG"), &PNG_DECODER},
    {"PGM", SIGNATURE("P5_"), &PNM_DECODER},
    {"PPM", SIGNATURE("P6_"), &PNM_DECODER},
    {"plain-text PBM", SIGNATURE("P1_"), NULL},
    {"plain-text PGM", SIGNATURE("P2_"), NULL},
    {"plain-text PPM", SIGNATURE("P3_"), NULL},
    {"PBM", SIGNATURE("P4_"), NULL},
    {"PAM", SIGNATURE("P7_"), NULL},
    {"WebP", SIGNATURE("RIFF????WEBP"), NULL},
    {"HEIC", SIGNATURE("????ftyphei"), NULL},
    {"HEIC", SIGNATURE("????ftyphev"), NULL},
    {"HEIC", SIGNATURE("????ftypmif1"), NULL},
    {"HEIC", SIGNATURE("????ftypmsf1"), NULL},
    {"AVIF", SIGNATURE("????ftypavi"), NULL},
    {"TIFF", SIGNATURE("II*\0"), NULL},
    {"TIFF", SIGNATURE("MM\0*"), NULL},
    {"TIFF", SIGNATURE("II+\0"), NULL},
    {"TIFF", SIGNATURE("MM\0+"), NULL},
    {"BMP", SIGNATURE("BM????\0\0\0\0"), NULL},
    {"GIF", SIGNATURE("GIF8?a"), NULL},
    {"JPEG XL", SIGNATURE("\0\0\0\x0cJXL "), NULL},
    {"JPEG 2000", SIGNATURE("\0\0\0\x0cjP  "), NULL},
};

static bool leads_to_number(const uint8_t *text, size_t size)
{
    size_t at = 0;
    while (at < size && isspace(text[at]))
        at++;
    return at == size || text[at] == '#' || (at > 0 && isdigit(text[at]));
}

static bool matches(const format *format, const uint8_t *head, size_t size)
{
    for (size_t i = 0; i < format->size; i++) {
        const uint8_t wanted = (uint8_t)format->signature[i];
        if (i == size || (wanted != '?' && wanted != '_' && head[i] != wanted))
            return false;
        if (wanted == '_')
            return leads_to_number(head + i, size - i);
    }
    return true;
}

static ep_status identify(FILE *file, const format **found, ep_error *error)
{
    uint8_t head[HEAD_SIZE];
    const size_t size = fread(head, 1, sizeof head, file);
    if (ferror(file) || fseek(file, 0, SEEK_SET) != 0)
        return ep_fail(error, EP_ERROR_IO, "cannot read it: %s", strerror(errno));
    for (*found = FORMATS; *found < FORMATS + EP_COUNT(FORMATS); ++*found)
        if (matches(*found, head, size))
            return EP_OK;
    return ep_fail(error, EP_ERROR_IO, size ? "not a PNG, JPEG, PGM or PPM image" : "empty file");
}

bool image_has_signature(FILE *file)
{
    const format *format;
    return identify(file, &format, NULL) == EP_OK;
}

bool image_has_extension(const char *name)
{
    static const char *const EXTENSIONS[] = {".jpg",  ".jpeg", ".jpe",  ".jfif", ".mpo",  ".png",
                                             ".apng", ".pgm",  ".ppm",  ".pnm",  ".pbm",  ".webp",
                                             ".heic", ".heif", ".avif", ".tif",  ".tiff", ".bmp",
                                             ".gif",  ".jxl",  ".jp2"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && i < EP_COUNT(EXTENSIONS); i++)
        if (strcasecmp(dot, EXTENSIONS[i]) == 0)
            return true;
    return false;
}

void image_note_damage(image_reader *reader, const char *format, ...)
{
    if (reader->damage[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reader->damage, sizeof reader->damage, format, arguments);
    va_end(arguments);
}

void image_warn(image_reader *reader, const char *text)
{
    ep_append(reader->warning, sizeof reader->warning, "%s%s", reader->warning[0] ? "; " : "",
              text);
}

static ep_status judge_damage(const image_reader *reader, ep_error *error)
{
    if (!reader->damage[0] || reader->rules.is_lenient)
        return EP_OK;
    return ep_fail(error, EP_ERROR_IO, "%s; --lenient filters what can be read", reader->damage);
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

void image_set_colour(image_reader *reader, bool has_colour)
{
    reader->has_colour = has_colour;
    reader->channels = has_colour && reader->rules.keeps_colour ? RGB_CHANNELS : 1;
}

void image_convert_row(const image_reader *reader, const uint8_t *from, int channels, uint8_t *to,
                       int step, int count)
{
    if (reader->channels == RGB_CHANNELS)
        rgb_from_channels(from, channels, reader->rules.background, to, step, count);
    else
        grey_from_channels(from, channels, reader->rules.background, to, step, count);
}

static size_t stored_row_bytes(const image_reader *reader)
{
    return (size_t)reader->stored_width * (size_t)reader->channels;
}

static size_t stored_bytes(const image_reader *reader)
{
    return stored_row_bytes(reader) * (size_t)reader->stored_height;
}

ep_status image_open(image_reader *reader, FILE *file, image_rules rules, ep_error *error)
{
    const format *format;
    *reader = (image_reader){.file = file, .rules = rules, .orientation = UPRIGHT};
    EP_TRY(identify(file, &format, error));
    if (!format->decoder)
        return ep_fail(error, EP_ERROR_IO, "%s is not supported; convert it to PNG or JPEG",
                       format->name);
    reader->format = format->name;
    reader->decoder = format->decoder;
    EP_TRY(reader->decoder->read_header(reader, error));
    EP_TRY(judge_damage(reader, error));

    const bool is_sideways = orientation_is_sideways(reader->orientation);
    reader->width = is_sideways ? reader->stored_height : reader->stored_width;
    reader->height = is_sideways ? reader->stored_width : reader->stored_height;
    if (reader->orientation != UPRIGHT)
        reader->scratch_bytes += stored_bytes(reader);
    return EP_OK;
}

static ep_status decode_stored(image_reader *reader, const plane *stored, ep_error *error)
{
    for (int y = 0; reader->rules.is_lenient && y < stored->height; y++)
        memset(plane_row(stored, y), MISSING_GREY, plane_row_bytes(stored));
    ep_error failure;
    const ep_status status = reader->decoder->read_pixels(reader, stored, &failure);
    if (status == EP_ERROR_IO && reader->has_pixels)
        image_note_damage(reader, "%s", failure.message);
    else if (status != EP_OK)
        return ep_pass_on(error, &failure);
    if (reader->damage[0])
        image_warn(reader, reader->damage);
    return judge_damage(reader, error);
}

ep_status image_decode(image_reader *reader, const plane *upright, ep_error *error)
{
    if (reader->orientation == UPRIGHT)
        return decode_stored(reader, upright, error);
    const plane stored = {malloc(stored_bytes(reader)), stored_row_bytes(reader),
                          reader->stored_width, reader->stored_height, reader->channels};
    if (!stored.pixels)
        return ep_out_of_memory(error);
    const ep_status status = decode_stored(reader, &stored, error);
    if (status == EP_OK)
        orientation_apply(reader->orientation, &stored, upright);
    free(stored.pixels);
    return status;
}

void image_close(image_reader *reader)
{
    if (reader->state)
        reader->decoder->close(reader);
    reader->state = NULL;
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

bool file_ends_with(FILE *file, const void *ending, size_t size)
{
    uint8_t tail[HEAD_SIZE];
    return fseek(file, -(long)size, SEEK_END) == 0 && fread(tail, 1, size, file) == size &&
           memcmp(tail, ending, size) == 0;
}
