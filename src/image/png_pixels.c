#include "image/png_pixels.h"

#include "image/deflate.h"
#include "image/png_chunk.h"
#include "image/relay.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    FILTER_SUB = 1,        /* each sample less the one to its left */
    FILTER_UP = 2,         /* and less the one above it */
    CHUNK_BYTES = 1 << 16, /* of data, in every chunk but the last */
    SAMPLE_BYTES = 1 << 16,
    WIDEST_SAMPLE_STEP = 31,
    BAND_BYTES = 1 << 17, /* of filtered rows, that a thread codes at a time */
    BYTES_WORTH_A_THREAD = 1 << 19,
};

typedef struct encoder {
    const raster *raster;
    size_t row_bytes; /* with the filter's byte */
    uint8_t *row;
    deflater deflater;
    uint8_t *data, *end; /* what has been coded, and not yet written */
    uint32_t adler;
} encoder;

/* The encoder whose data goes to the file. */
typedef struct stream {
    encoder encoder;
    FILE *file;
} stream;

/* Some rows, coded on any thread. */
typedef struct band {
    encoder encoder;
    size_t filtered_bytes;
    uint8_t room[];
} band;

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

static void code_row(encoder *encoder, int y)
{
    const uint8_t *row = filter_row(encoder, y);
    encoder->adler = libdeflate_adler32(encoder->adler, row, encoder->row_bytes);
    encoder->end = deflate_row(&encoder->deflater, row, encoder->row_bytes, encoder->end);
}

/* The chunk is framed where it lies: its head replaces bytes that have been written already. */
static void write_chunk(uint8_t *data, size_t size, FILE *file)
{
    uint8_t *start = data - CHUNK_HEAD_BYTES, *type = put_number(start, (uint32_t)size);
    uint8_t following[CHUNK_CRC_BYTES];
    memcpy(type, (const uint8_t[]){'I', 'D', 'A', 'T'}, CHUNK_TYPE_BYTES);
    memcpy(following, data + size, sizeof following);
    put_number(data + size, libdeflate_crc32(0, type, CHUNK_TYPE_BYTES + size));
    fwrite(start, 1, CHUNK_HEAD_BYTES + size + CHUNK_CRC_BYTES, file);
    memcpy(data + size, following, sizeof following);
}

/* Chunks are cut by their size alone, so it does not show how the data came. */
static bool write_full_chunks(stream *stream)
{
    encoder *encoder = &stream->encoder;
    uint8_t *rest = encoder->data;
    for (; encoder->end - rest >= CHUNK_BYTES; rest += CHUNK_BYTES)
        write_chunk(rest, CHUNK_BYTES, stream->file);
    if (rest == encoder->data)
        return true;
    encoder->end = mempcpy(encoder->data, rest, (size_t)(encoder->end - rest));
    return !ferror(stream->file);
}

static size_t band_rows(size_t row_bytes)
{
    return EP_MAX(BAND_BYTES / row_bytes, 1);
}

/* For a working row, and after it a chunk's frame around `coded` bytes. */
static size_t room_for(size_t row_bytes, size_t coded)
{
    return row_bytes + DEFLATE_ROW_SLACK + CHUNK_HEAD_BYTES + coded + CHUNK_CRC_BYTES;
}

static void start_encoder(encoder *encoder, const raster *raster, uint8_t *room)
{
    encoder->raster = raster;
    encoder->row_bytes = 1 + raster_row_bytes(raster);
    encoder->row = room;
    memset(room + encoder->row_bytes, 0, DEFLATE_ROW_SLACK);
    encoder->data = encoder->end = room + encoder->row_bytes + DEFLATE_ROW_SLACK + CHUNK_HEAD_BYTES;
    encoder->adler = 1;
}

static void code_band(const void *source, size_t number, void *piece)
{
    const encoder *model = source;
    band *band = piece;
    const int rows = (int)band_rows(model->row_bytes), top = (int)number * rows;
    const int bottom = EP_MIN(top + rows, model->raster->height);
    start_encoder(&band->encoder, model->raster, band->room);
    band->encoder.row[0] = model->row[0];
    deflate_branch(&model->deflater, &band->encoder.deflater);
    for (int y = top; y < bottom; y++)
        code_row(&band->encoder, y);
    band->filtered_bytes = (size_t)(bottom - top) * model->row_bytes;
}

static bool append_band(void *sink, const void *piece)
{
    stream *stream = sink;
    const band *band = piece;
    const encoder *from = &band->encoder;
    encoder *to = &stream->encoder;
    to->adler = (uint32_t)adler32_combine(to->adler, from->adler, (z_off_t)band->filtered_bytes);
    to->end = deflate_append(&to->deflater, &from->deflater, from->data,
                             (size_t)(from->end - from->data), to->end);
    return write_full_chunks(stream);
}

static size_t band_bound(size_t row_bytes)
{
    return deflate_row_bound(band_rows(row_bytes) * row_bytes);
}

/* False, with nothing done, if memory is short. */
static bool write_bands(stream *stream, size_t threads)
{
    const encoder model = stream->encoder; /* which changes while the bands are coded */
    const relay bands = {
        .count = ep_divide_up((size_t)model.raster->height, band_rows(model.row_bytes)),
        .piece_bytes = sizeof(band) + room_for(model.row_bytes, band_bound(model.row_bytes)),
        .make = code_band,
        .source = &model,
        .take = append_band,
        .sink = stream};
    return relay_run(&bands, threads);
}

static void write_rows(stream *stream)
{
    for (int y = 0; y < stream->encoder.raster->height && write_full_chunks(stream); y++)
        code_row(&stream->encoder, y);
}

static void write_stream(stream *stream, size_t threads)
{
    static const uint8_t ZLIB_HEADER[] = {0x78, 0x01};
    encoder *encoder = &stream->encoder;
    encoder->end = mempcpy(encoder->data, ZLIB_HEADER, sizeof ZLIB_HEADER);
    encoder->end = deflate_begin(&encoder->deflater, encoder->end);
    if (threads < 2 || !write_bands(stream, threads))
        write_rows(stream);
    write_full_chunks(stream);
    const uint8_t *end = put_number(deflate_end(&encoder->deflater, encoder->end), encoder->adler);
    write_chunk(encoder->data, (size_t)(end - encoder->data), stream->file);
}

ep_status png_write_pixels(FILE *file, const raster *raster, int threads, ep_error *error)
{
    const size_t row_bytes = 1 + raster_row_bytes(raster);
    const size_t sharing =
        EP_MIN((size_t)threads, row_bytes * (size_t)raster->height / BYTES_WORTH_A_THREAD);
    const size_t at_once = sharing < 2 ? deflate_row_bound(row_bytes) : band_bound(row_bytes);
    uint8_t *room = malloc(room_for(row_bytes, CHUNK_BYTES + DEFLATE_HEADER_BYTES + at_once));
    if (!room)
        return ep_out_of_memory(error);
    stream stream = {.file = file};
    start_encoder(&stream.encoder, raster, room);
    fit_to_picture(&stream.encoder);
    write_stream(&stream, sharing);
    free(room);
    return EP_OK;
}
