#include "image/png_pixels.h"

#include "image/deflate.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum {
    FILTER_SUB = 1,        /* each sample less the one to its left */
    FILTER_UP = 2,         /* and less the one above it */
    CHUNK_BYTES = 1 << 16, /* a chunk is written once it has this much */
    LENGTH_BYTES = 4,
    TYPE_BYTES = 4,
    CHECKSUM_BYTES = 4,
    SAMPLE_BYTES = 1 << 16,
    WIDEST_SAMPLE_STEP = 31,
};

typedef struct encoder {
    const raster *raster;
    size_t row_bytes; /* with the filter's byte */
    uint8_t *row;
    uint8_t *chunk, *data; /* the chunk's start, and that of its data */
    deflater deflater;
} encoder;

/* The filter is the one that the working row's first byte names. */
static const uint8_t *filter_row(const encoder *encoder, int y)
{
    const uint8_t *row = raster_row(encoder->raster, y);
    const size_t samples = encoder->row_bytes - 1, pixel = samples / (size_t)encoder->raster->width;
    const bool is_up = encoder->row[0] == FILTER_UP;
    const size_t unfiltered = !is_up ? pixel : y == 0 ? samples : 0;
    const uint8_t *neighbours = is_up && y > 0 ? raster_row(encoder->raster, y - 1) : row;
    uint8_t *restrict to = mempcpy(encoder->row + 1, row, unfiltered);
    for (size_t x = 0; x < samples - unfiltered; x++)
        to[x] = (uint8_t)(row[unfiltered + x] - neighbours[x]);
    return encoder->row;
}

/*
 * Shows `take` one row from each stretch of rows. Its place in the stretch varies, so that the
 * sample does not fall in step with a pattern such as lines of text.
 */
static void sample_rows(encoder *encoder, void (*take)(deflater *, const uint8_t *, size_t))
{
    const int height = encoder->raster->height;
    const size_t samples_worth = encoder->row_bytes * (size_t)height / SAMPLE_BYTES;
    const int step = (int)EP_MIN(samples_worth | 1, WIDEST_SAMPLE_STEP);
    uint32_t noise = 1;
    for (int top = 0; top + step <= height; top += step) {
        noise = noise * 1664525 + 1013904223;
        const int y = top + (int)(noise >> 16) % step;
        take(&encoder->deflater, filter_row(encoder, y), encoder->row_bytes);
    }
}

static double fit_with(encoder *encoder, uint8_t filter)
{
    encoder->row[0] = filter;
    encoder->deflater = (deflater){0};
    sample_rows(encoder, deflate_survey);
    sample_rows(encoder, deflate_count);
    return deflate_counted_bits(&encoder->deflater);
}

/* One filter serves the whole picture: which does better depends on how its edges run. */
static void fit_to_picture(encoder *encoder)
{
    const double bits_with_up = fit_with(encoder, FILTER_UP);
    const deflater fitted_to_up = encoder->deflater;
    if (fit_with(encoder, FILTER_SUB) < bits_with_up)
        return;
    encoder->row[0] = FILTER_UP;
    encoder->deflater = fitted_to_up;
}

static uint8_t *put_number(uint8_t *at, uint32_t number)
{
    return mempcpy(at, &(uint32_t){htobe32(number)}, sizeof number);
}

static void write_chunk(const encoder *encoder, uint8_t *end, FILE *file)
{
    uint8_t *type = put_number(encoder->chunk, (uint32_t)(end - encoder->data));
    memcpy(type, (const uint8_t[]){'I', 'D', 'A', 'T'}, TYPE_BYTES);
    end = put_number(end, libdeflate_crc32(0, type, (size_t)(end - type)));
    fwrite(encoder->chunk, 1, (size_t)(end - encoder->chunk), file);
}

static void write_rows(encoder *encoder, FILE *file)
{
    static const uint8_t ZLIB_HEADER[] = {0x78, 0x01};
    uint8_t *end = mempcpy(encoder->data, ZLIB_HEADER, sizeof ZLIB_HEADER);
    end = deflate_begin(&encoder->deflater, end);
    uint32_t adler = 1;
    for (int y = 0; y < encoder->raster->height && !ferror(file); y++) {
        const uint8_t *row = filter_row(encoder, y);
        adler = libdeflate_adler32(adler, row, encoder->row_bytes);
        end = deflate_row(&encoder->deflater, row, encoder->row_bytes, end);
        if (end - encoder->data >= CHUNK_BYTES) {
            write_chunk(encoder, end, file);
            end = encoder->data;
        }
    }
    write_chunk(encoder, put_number(deflate_end(&encoder->deflater, end), adler), file);
}

ep_status png_write_pixels(FILE *file, const raster *raster, ep_error *error)
{
    const size_t row_bytes = 1 + raster_row_bytes(raster), row_room = row_bytes + DEFLATE_ROW_SLACK;
    const size_t chunk_room = LENGTH_BYTES + TYPE_BYTES + CHUNK_BYTES + DEFLATE_HEADER_BYTES +
                              deflate_row_bound(row_bytes) + CHECKSUM_BYTES;
    uint8_t *room = malloc(row_room + chunk_room);
    if (!room)
        return ep_out_of_memory(error);
    encoder encoder = {.raster = raster, .row_bytes = row_bytes, .row = room};
    memset(encoder.row + row_bytes, 0, DEFLATE_ROW_SLACK);
    encoder.chunk = encoder.row + row_room;
    encoder.data = encoder.chunk + LENGTH_BYTES + TYPE_BYTES;
    fit_to_picture(&encoder);
    write_rows(&encoder, file);
    free(room);
    return EP_OK;
}
