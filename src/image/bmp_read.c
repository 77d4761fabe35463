#include "image/bmp_header.h"
#include "image/image.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_PIXEL_BYTES = 4,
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
    uint8_t *stored;  /* a row as it is in the file, or with its runs expanded to a byte a pixel */
    uint8_t *pixels;  /* the same as RGB, with any alpha */
    size_t rows_down; /* to go before the runs go on, after a row's end or a jump */
    size_t column;    /* where the runs go on */
} bmp_reader;

static int decoded_channels(const bmp_header *header)
{
    return header->masks[3] ? RGB_CHANNELS + 1 : RGB_CHANNELS;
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
    image->scratch_bytes = 2 * header->width * MOST_PIXEL_BYTES;
    image->is_bottom_up = !header->is_top_down;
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

/* Pixels that the runs pass over get the first colour. */
static bool expand_row(bmp_reader *reader, FILE *file, uint8_t *row)
{
    memset(row, 0, reader->header.width);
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

static void look_up_colours(const bmp_header *header, const uint8_t *row, uint8_t *to)
{
    const size_t bits = header->has_runs ? 8 : header->bits;
    for (size_t at = 0; at < header->width * bits; at += bits) {
        const uint8_t *colour =
            header->palette[row[at / 8] >> (8 - bits - at % 8) & ((1 << bits) - 1)];
        for (int i = RGB_CHANNELS; i-- > 0;)
            *to++ = colour[i];
    }
}

/* Takes one channel out of each pixel. One of fewer than 8 bits is widened by repeating them. */
static void apply_mask(const bmp_header *header, const uint8_t *row, uint32_t mask, uint8_t *to)
{
    const size_t pixel_bytes = header->bits / 8, step = (size_t)decoded_channels(header);
    const int above = __builtin_clz(mask), bits = __builtin_popcount(mask);
    if (bits == 8 && above % 8 == 0) {
        for (size_t x = 0; x < header->width; x++)
            to[x * step] = row[x * pixel_bytes + 3 - (size_t)above / 8];
        return;
    }
    for (size_t x = 0; x < header->width; x++) {
        uint32_t pixel = 0;
        for (size_t byte = pixel_bytes; byte-- > 0;)
            pixel = pixel << 8 | row[x * pixel_bytes + byte];
        uint32_t value = (pixel & mask) << above;
        for (int filled = bits; filled < 8; filled *= 2)
            value |= value >> filled;
        to[x * step] = (uint8_t)(value >> 24);
    }
}

static ep_status read_pixels(image_reader *image, canvas *canvas, ep_error *error)
{
    bmp_reader *reader = image->state;
    const bmp_header *header = &reader->header;
    const int channels = decoded_channels(header);
    if (!(reader->stored = calloc(header->width, MOST_PIXEL_BYTES)) ||
        !(reader->pixels = calloc(header->width, MOST_PIXEL_BYTES)))
        return ep_out_of_memory(error);
    for (int y = 0; y < canvas->height; y++) {
        if (!read_row(reader, image->file, reader->stored))
            return ep_fail(error, EP_ERROR_IO, "truncated BMP: it holds %d of %d rows", y,
                           canvas->height);
        if (header->bits <= 8)
            look_up_colours(header, reader->stored, reader->pixels);
        for (int i = 0; header->bits > 8 && i < channels; i++)
            apply_mask(header, reader->stored, header->masks[i], reader->pixels + i);
        image_convert_row(image, reader->pixels, channels,
                          canvas_row(canvas, header->is_top_down ? y : canvas->height - 1 - y), 1,
                          canvas->width);
        image->has_pixels = true;
    }
    return EP_OK;
}

static void close_reader(image_reader *image)
{
    bmp_reader *reader = image->state;
    free(reader->stored);
    free(reader->pixels);
    free(reader);
}

const image_decoder BMP_DECODER = {read_header, read_pixels, close_reader, NULL};
