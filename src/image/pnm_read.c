/* PBM, PGM and PPM, binary and in plain text. */
#include "image/image.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct pnm_reader {
    uint64_t width, height, maxval;
    int channels;
    bool is_text, is_bitmap; /* in a bitmap, 1 is black */
    uint8_t *bytes;          /* a row as it is stored, and then at 8 bits */
    uint16_t *samples;
} pnm_reader;

/* The next character, with a comment read as the line end that closes it. */
static int next_character(FILE *file)
{
    int c = getc_unlocked(file);
    if (c == '#')
        while ((c = getc_unlocked(file)) != EOF && c != '\n' && c != '\r')
            continue;
    return c;
}

static int next_visible_character(FILE *file)
{
    int c = next_character(file);
    while (isspace(c))
        c = next_character(file);
    return c;
}

/* Takes the one white space after the number too, and leaves it in *delimiter. */
static bool read_number(FILE *file, uint64_t *number, int *delimiter)
{
    int c = next_visible_character(file);
    if (!isdigit(c))
        return false;
    for (*number = 0; isdigit(c); c = next_character(file))
        *number = EP_MIN(*number * 10 + (uint64_t)(c - '0'), UINT32_MAX);
    *delimiter = c;
    return isspace(c) || c == EOF;
}

static size_t row_samples(const pnm_reader *reader)
{
    return reader->width * (size_t)reader->channels;
}

/* For plain text, the fewest that a row can take. */
static size_t row_bytes(const pnm_reader *reader)
{
    if (reader->is_text)
        return row_samples(reader);
    return reader->is_bitmap ? ep_divide_up(reader->width, 8)
                             : row_samples(reader) * (reader->maxval > 255 ? 2 : 1);
}

/* Checks the file's length, and leaves the file at the first pixel. */
static ep_status find_pixels(image_reader *image, int delimiter, ep_error *error)
{
    const pnm_reader *reader = image->state;
    FILE *file = image->file;
    const long start = ftell(file), needed = (long)(row_bytes(reader) * reader->height);
    const long present = file_bytes_left(file);
    const bool has_line_feed = getc(file) == '\n';
    if (present < (long)row_bytes(reader))
        return ep_fail(error, EP_ERROR_IO, "truncated PNM: it ends within its first row");
    if (present < needed && !reader->is_text)
        image_note_damage(image, "truncated PNM: it holds %ld of %ld bytes of pixels", present,
                          needed);
    EP_TRY(image_weigh_claim(image, (double)needed, (double)present, error));
    /*
     * A header from Windows ends in CR LF. An LF after CR could also be a first pixel of 10, so it
     * counts as part of the header only if the file has a byte too many.
     */
    const bool has_crlf =
        !reader->is_text && delimiter == '\r' && has_line_feed && present > needed;
    if (has_crlf && present > needed + 3)
        return ep_fail(error, EP_ERROR_IO, "damaged PNM: it was copied as text, with CR LF for LF");
    return fseek(file, start + has_crlf, SEEK_SET) == 0
               ? EP_OK
               : ep_fail(error, EP_ERROR_IO, "cannot seek");
}

/* Gives the digit after the P, which a byte order mark may come before. */
static int read_kind(FILE *file)
{
    for (int c = 0; c != 'P' && c != EOF;)
        c = getc(file);
    return getc(file) - '0';
}

static ep_status read_header(image_reader *image, ep_error *error)
{
    pnm_reader *reader = image->state = malloc(sizeof *reader);
    if (!reader)
        return ep_out_of_memory(error);
    const int kind = read_kind(image->file);
    *reader = (pnm_reader){.maxval = 1,
                           .channels = kind == 3 || kind == 6 ? RGB_CHANNELS : 1,
                           .is_text = kind <= 3,
                           .is_bitmap = kind == 1 || kind == 4};
    int delimiter = 0;
    if (!read_number(image->file, &reader->width, &delimiter) ||
        !read_number(image->file, &reader->height, &delimiter) ||
        (!reader->is_bitmap && !read_number(image->file, &reader->maxval, &delimiter)))
        return ep_fail(error, EP_ERROR_IO, "its PNM header is damaged or cut short");
    EP_TRY(image_set_size(image, reader->width, reader->height, error));
    if (reader->maxval < 1 || reader->maxval > UINT16_MAX)
        return ep_fail(error, EP_ERROR_IO, "its PNM maxval is not from 1 to 65535");
    image_set_channels(image, reader->channels == RGB_CHANNELS, false);
    const unsigned white = reader->maxval < UINT16_MAX ? (unsigned)reader->maxval : 0;
    image->deep = (sample_type){.bits = reader->maxval > UINT8_MAX ? 16 : 0, .white = white};
    image->scratch_bytes = 4 * row_samples(reader);
    return find_pixels(image, delimiter, error);
}

/* A bitmap's digits need no space between them. */
static bool read_text_sample(const pnm_reader *reader, FILE *file, uint64_t *sample)
{
    int delimiter;
    if (!reader->is_bitmap)
        return read_number(file, sample, &delimiter);
    const int c = next_visible_character(file);
    *sample = (uint64_t)(c - '0');
    return isdigit(c);
}

static uint64_t binary_sample(const pnm_reader *reader, size_t index)
{
    const uint8_t *bytes = reader->bytes;
    if (reader->is_bitmap)
        return bytes[index / 8] >> (7 - index % 8) & 1;
    return reader->maxval > 255 ? bytes[2 * index] * 256U + bytes[2 * index + 1] : bytes[index];
}

static void scale_samples(image_reader *image)
{
    const pnm_reader *reader = image->state;
    if (image->levels) {
        levels_take_row(image->levels, reader->samples, reader->channels, false, reader->bytes,
                        reader->width);
        return;
    }
    for (size_t i = 0; i < row_samples(reader); i++)
        reader->bytes[i] =
            scale_to_byte(reader->samples[i] ^ reader->is_bitmap, (unsigned)reader->maxval);
}

/* Leaves the row in `bytes`, at 8 bits. */
static bool read_row(image_reader *image, int y)
{
    const pnm_reader *reader = image->state;
    if (!reader->is_text && fread(reader->bytes, row_bytes(reader), 1, image->file) != 1)
        return false;
    if (!reader->is_text && reader->maxval == 255)
        return true;
    for (size_t i = 0; i < row_samples(reader); i++) {
        uint64_t sample;
        if (!reader->is_text)
            sample = binary_sample(reader, i);
        else if (!read_text_sample(reader, image->file, &sample))
            return false;
        if (sample > reader->maxval)
            image_note_damage(image, "damaged PNM: row %d exceeds its maxval", y);
        reader->samples[i] = (uint16_t)EP_MIN(sample, reader->maxval);
    }
    scale_samples(image);
    return true;
}

static ep_status read_pixels(image_reader *image, canvas *canvas, ep_error *error)
{
    pnm_reader *reader = image->state;
    if (!(reader->bytes = malloc(2 * row_samples(reader))) ||
        !(reader->samples = malloc(2 * row_samples(reader))))
        return ep_out_of_memory(error);
    for (int y = 0; y < canvas->height; y++) {
        if (!read_row(image, y))
            return ep_fail(error, EP_ERROR_IO, "%s PNM: row %d cannot be read",
                           feof(image->file) ? "truncated" : "damaged", y);
        image_convert_row(image, reader->bytes, reader->channels, canvas_row(canvas, y), 1,
                          canvas->width);
        image->has_pixels = true;
    }
    image->is_followed = next_visible_character(image->file) == 'P' && isdigit(getc(image->file));
    return EP_OK;
}

static void close_reader(image_reader *image)
{
    pnm_reader *reader = image->state;
    free(reader->bytes);
    free(reader->samples);
    free(reader);
}

const image_decoder PNM_DECODER = {read_header, read_pixels, close_reader, NULL};
