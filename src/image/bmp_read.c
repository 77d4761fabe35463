#include "image/bmp_header.h"
#include "image/image.h"

#include <stb/stb_image.h>
#include <stdlib.h>
#include <string.h>

enum {
    ROWS_AT_ONCE = 16,
    MOST_PADDING = 3, /* after a row */
};

/* What a count of 0 is followed by, in compressed rows. A larger code counts literal pixels. */
enum {
    END_OF_ROW = 0,
    END_OF_IMAGE = 1,
    JUMP = 2,
};

typedef struct bmp_reader {
    bmp_header header;
    uint8_t *strip;   /* a header, and then rows */
    size_t rows_down; /* to go before the runs go on, after a row's end or a jump */
    size_t column;    /* where the runs go on */
} bmp_reader;

static int decoded_channels(const bmp_header *header)
{
    return header->masks[3] ? RGB_CHANNELS + 1 : RGB_CHANNELS;
}

static size_t strip_bytes(const bmp_header *header)
{
    return BMP_MOST_HEADER_BYTES + ROWS_AT_ONCE * bmp_row_bytes(header);
}

static ep_status read_profile(image_reader *image, const bmp_header *header, ep_error *error)
{
    const size_t size = header->profile_size;
    if (!image->rules.keeps_colour || size == 0 || size > MOST_PROFILE_BYTES)
        return EP_OK;
    uint8_t *profile = malloc(size);
    if (!profile)
        return ep_out_of_memory(error);
    const long pixels = ftell(image->file);
    const bool is_read = fseek(image->file, header->profile_start, SEEK_SET) == 0 &&
                         fread(profile, size, 1, image->file) == 1;
    const ep_status status = is_read ? image_set_profile(image, profile, size, error) : EP_OK;
    fseek(image->file, pixels, SEEK_SET);
    free(profile);
    return status;
}

static ep_status read_header(image_reader *image, ep_error *error)
{
    bmp_reader *reader = image->state = calloc(1, sizeof *reader);
    if (!reader)
        return ep_out_of_memory(error);
    const bmp_header *header = &reader->header;
    EP_TRY(bmp_header_read(&reader->header, image->file, error));
    EP_TRY(image_set_size(image, header->width, header->height, error));
    image_set_channels(image, bmp_has_colour(header), header->masks[3] != 0);
    metadata_set_resolution(&image->metadata, header->across, header->down, INCHES_IN_A_METRE);
    EP_TRY(read_profile(image, header, error));
    image->scratch_bytes =
        strip_bytes(header) + ROWS_AT_ONCE * header->width * (size_t)decoded_channels(header);
    image->doubts_alpha = header->masks[3] != 0;
    /* Runs can end a whole image in two bytes. */
    if (header->has_runs)
        return EP_OK;
    return image_weigh_claim(image, (double)(bmp_row_bytes(header) * header->height - MOST_PADDING),
                             (double)file_bytes_left(image->file), error);
}

/* Adds a run of one byte's pixels. At 4 bits, its two halves take turns. */
static void add_run(bmp_reader *reader, uint8_t *row, int byte, int count)
{
    for (int i = 0; i < count; i++, reader->column++)
        if (reader->column < reader->header.width)
            row[reader->column] = (uint8_t)(reader->header.bits == 8 ? byte
                                            : i % 2                  ? byte & 0xf
                                                                     : byte >> 4);
}

static void add_literals(bmp_reader *reader, FILE *file, uint8_t *row, int count)
{
    const int in_a_byte = reader->header.bits == 8 ? 1 : 2;
    bool needs_padding = false;
    for (; count > 0; count -= in_a_byte, needs_padding = !needs_padding)
        add_run(reader, row, getc_unlocked(file) & 0xff, EP_MIN(count, in_a_byte));
    if (needs_padding)
        getc_unlocked(file);
}

/* stb_image has no run-length decoder. Pixels that the runs pass over get the first colour. */
static bool expand_row(bmp_reader *reader, FILE *file, uint8_t *row)
{
    memset(row, 0, bmp_row_bytes(&reader->header));
    while (reader->rows_down == 0) {
        const int count = getc_unlocked(file), code = getc_unlocked(file);
        if (code == EOF)
            return false;
        if (count > 0) {
            add_run(reader, row, code, count);
        } else if (code == JUMP) {
            reader->column += (uint8_t)getc_unlocked(file);
            reader->rows_down = (uint8_t)getc_unlocked(file);
        } else if (code > JUMP) {
            add_literals(reader, file, row, code);
        } else {
            reader->column = 0;
            reader->rows_down = code == END_OF_ROW ? 1 : SIZE_MAX;
        }
    }
    reader->rows_down--;
    return !feof(file);
}

/* Some writers leave out the last row's padding. */
static bool read_row(bmp_reader *reader, FILE *file, uint8_t *row)
{
    const bmp_header *header = &reader->header;
    if (header->has_runs)
        return expand_row(reader, file, row);
    return 8 * fread(row, 1, bmp_row_bytes(header), file) >= header->width * header->bits;
}

/* Decodes the strip's rows, the first of which is the file's row `first`. */
static ep_status decode_strip(image_reader *image, const plane *plane, int first, int rows,
                              ep_error *error)
{
    const bmp_reader *reader = image->state;
    const bmp_header *header = &reader->header;
    const int channels = decoded_channels(header);
    int width, height, stored_channels;
    bmp_header_write(header, rows, reader->strip);
    uint8_t *pixels = stbi_load_from_memory(reader->strip, (int)strip_bytes(header), &width,
                                            &height, &stored_channels, channels);
    if (!pixels && strcmp(stbi_failure_reason(), "outofmem") == 0)
        return ep_out_of_memory(error);
    if (!pixels)
        return ep_fail(error, EP_ERROR_IO, "this BMP is not supported: %s", stbi_failure_reason());
    for (int y = first; y < first + rows; y++)
        image_convert_row(image, pixels + (size_t)((y - first) * width * channels), channels,
                          plane_row(plane, header->is_top_down ? y : plane->height - 1 - y), 1,
                          width);
    stbi_image_free(pixels);
    image->has_pixels = true;
    return EP_OK;
}

static ep_status read_pixels(image_reader *image, const plane *plane, ep_error *error)
{
    bmp_reader *reader = image->state;
    const bmp_header *header = &reader->header;
    if (!(reader->strip = calloc(1, strip_bytes(header))))
        return ep_out_of_memory(error);
    uint8_t *rows = reader->strip + bmp_header_write(header, 0, reader->strip);
    for (int first = 0; first < plane->height; first += ROWS_AT_ONCE) {
        const int wanted = EP_MIN(ROWS_AT_ONCE, plane->height - first);
        int count = 0;
        while (count < wanted &&
               read_row(reader, image->file, rows + (size_t)count * bmp_row_bytes(header)))
            count++;
        if (count > 0)
            EP_TRY(decode_strip(image, plane, first, count, error));
        if (count < wanted)
            return ep_fail(error, EP_ERROR_IO, "truncated BMP: it holds %d of %d rows",
                           first + count, plane->height);
    }
    return EP_OK;
}

static void close_reader(image_reader *image)
{
    bmp_reader *reader = image->state;
    free(reader->strip);
    free(reader);
}

const image_decoder BMP_DECODER = {read_header, read_pixels, close_reader, NULL};
