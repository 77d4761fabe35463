/* Binary PGM and PPM, in and out. */
#include "image/image.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum {
    PIXELS_AT_ONCE = 1024
};

typedef struct pnm_header {
    uint64_t width, height, maxval;
    int channels;
} pnm_header;

typedef struct pnm_reader {
    pnm_header header;
    uint8_t row[];
} pnm_reader;

/* The next character, with a comment read as the line end that closes it. */
static int next_character(FILE *file)
{
    int c = getc(file);
    if (c == '#')
        while ((c = getc(file)) != EOF && c != '\n' && c != '\r')
            continue;
    return c;
}

/* Takes the one white space after the number too, and leaves it in *delimiter. */
static bool read_number(FILE *file, uint64_t *number, int *delimiter)
{
    int c = next_character(file);
    while (isspace(c))
        c = next_character(file);
    if (!isdigit(c))
        return false;
    for (*number = 0; isdigit(c); c = next_character(file))
        *number = EP_MIN(*number * 10 + (uint64_t)(c - '0'), UINT32_MAX);
    *delimiter = c;
    return isspace(c);
}

static size_t row_bytes(const pnm_header *header)
{
    return header->width * (size_t)header->channels * (header->maxval > 255 ? 2 : 1);
}

/* Leaves the file at the first pixel. */
static ep_status parse_header(image_reader *image, pnm_header *header, ep_error *error)
{
    FILE *file = image->file;
    int delimiter = 0;
    if (getc(file) != 'P')
        return ep_fail(error, EP_ERROR_IO, "not a PGM or PPM image");
    header->channels = getc(file) == '6' ? 3 : 1;
    if (!read_number(file, &header->width, &delimiter) ||
        !read_number(file, &header->height, &delimiter) ||
        !read_number(file, &header->maxval, &delimiter))
        return ep_fail(error, EP_ERROR_IO, "its PNM header is damaged or cut short");
    EP_TRY(image_set_size(image, header->width, header->height, error));
    if (header->maxval < 1 || header->maxval > UINT16_MAX)
        return ep_fail(error, EP_ERROR_IO, "its PNM maxval is not from 1 to 65535");

    long start = ftell(file);
    const bool has_line_feed = getc(file) == '\n';
    const long needed = (long)(row_bytes(header) * header->height);
    const long present = fseek(file, 0, SEEK_END) == 0 ? ftell(file) - start : 0;
    if (present < needed)
        return ep_fail(error, EP_ERROR_IO, "truncated PNM: it holds %ld of %ld bytes of pixels",
                       present, needed);
    /*
     * A header from Windows ends in CR LF. An LF after CR could also be a first pixel of 10, so it
     * counts as part of the header only if the file has a byte too many.
     */
    const bool has_crlf = delimiter == '\r' && has_line_feed && present > needed;
    if (has_crlf && present > needed + 3)
        return ep_fail(error, EP_ERROR_IO, "damaged PNM: it was copied as text, with CR LF for LF");
    start += has_crlf;
    return fseek(file, start, SEEK_SET) == 0 ? EP_OK : ep_fail(error, EP_ERROR_IO, "cannot seek");
}

static ep_status read_header(image_reader *image, ep_error *error)
{
    pnm_header header;
    EP_TRY(parse_header(image, &header, error));
    image_set_colour(image, header.channels == RGB_CHANNELS);
    image->scratch_bytes = row_bytes(&header);
    pnm_reader *reader = image->state = malloc(sizeof *reader + image->scratch_bytes);
    if (!reader)
        return ep_out_of_memory(error);
    reader->header = header;
    return EP_OK;
}

/* Rewrites samples of any depth as 8 bits, in place. False if one is above maxval. */
static bool scale_samples(uint8_t *row, size_t count, unsigned maxval)
{
    for (size_t i = 0; i < count; i++) {
        const unsigned value = maxval > 255 ? row[2 * i] * 256U + row[2 * i + 1] : row[i];
        if (value > maxval)
            return false;
        row[i] = (uint8_t)(maxval == UINT16_MAX ? value >> 8 : (value * 255 + maxval / 2) / maxval);
    }
    return true;
}

static ep_status read_pixels(image_reader *image, const plane *plane, ep_error *error)
{
    pnm_reader *reader = image->state;
    const pnm_header *header = &reader->header;
    for (int y = 0; y < plane->height; y++) {
        if (fread(reader->row, row_bytes(header), 1, image->file) != 1)
            return ep_fail(error, EP_ERROR_IO, "truncated PNM: row %d cannot be read", y);
        if (header->maxval != 255 &&
            !scale_samples(reader->row, header->width * (size_t)header->channels,
                           (unsigned)header->maxval))
            return ep_fail(error, EP_ERROR_IO, "damaged PNM: row %d exceeds its maxval", y);
        image_convert_row(image, reader->row, header->channels, plane_row(plane, y), 1,
                          plane->width);
    }
    return EP_OK;
}

static void close_reader(image_reader *image)
{
    free(image->state);
}

const image_decoder PNM_DECODER = {read_header, read_pixels, close_reader};

static void write_grey_as_rgb(FILE *file, const uint8_t *row, size_t width)
{
    uint8_t pixels[PIXELS_AT_ONCE][RGB_CHANNELS];
    for (size_t left = 0; left < width; left += PIXELS_AT_ONCE) {
        const size_t count = EP_MIN(width - left, PIXELS_AT_ONCE);
        for (size_t x = 0; x < count; x++)
            memset(pixels[x], row[left + x], RGB_CHANNELS);
        fwrite(pixels, RGB_CHANNELS, count, file);
    }
}

static void write_pnm(FILE *file, const plane *plane, int channels, const char *note)
{
    fprintf(file, "P%d\n# %s\n%d %d\n255\n", channels == 1 ? 5 : 6, note, plane->width,
            plane->height);
    for (int y = 0; y < plane->height; y++)
        if (plane->channels == channels)
            fwrite(plane_row(plane, y), 1, plane_row_bytes(plane), file);
        else
            write_grey_as_rgb(file, plane_row(plane, y), (size_t)plane->width);
}

static ep_status write_pgm(FILE *file, const plane *plane, const image_settings *settings,
                           ep_error *error)
{
    (void)error;
    write_pnm(file, plane, 1, settings->note);
    return EP_OK;
}

static ep_status write_ppm(FILE *file, const plane *plane, const image_settings *settings,
                           ep_error *error)
{
    (void)error;
    write_pnm(file, plane, RGB_CHANNELS, settings->note);
    return EP_OK;
}

static bool is_whole(FILE *file)
{
    pnm_header header;
    rewind(file);
    return parse_header(&(image_reader){.file = file}, &header, NULL) == EP_OK;
}

const image_encoder PGM_ENCODER = {"pgm", "pgm", write_pgm, is_whole};
const image_encoder PPM_ENCODER = {"ppm", "ppm", write_ppm, is_whole};
