/* libpng writes the chunks. ISA-L deflates, unless smaller files are worth zlib's time. */
#include "image/png_errors.h"

#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <stdlib.h>
#include <zlib.h>

enum {
    ROWS_BYTES = 1 << 17, /* of filtered rows: at least one of the widest, and within the cache */
    CHUNK_BYTES = 1 << 16,
};

typedef struct deflater {
    struct isal_zstream stream;
    uint8_t tables[ISAL_DEF_LVL1_DEFAULT];
    uint8_t rows[ROWS_BYTES];
    uint8_t chunk[CHUNK_BYTES];
} deflater;

static pthread_key_t deflater_key;

static void create_deflater_key(void)
{
    pthread_key_create(&deflater_key, free);
}

/* Each thread keeps its deflater, since faulting in a new one takes longer than a small image. */
static deflater *own_deflater(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_deflater_key);
    deflater *own = pthread_getspecific(deflater_key);
    if (!own && (own = malloc(sizeof *own)))
        pthread_setspecific(deflater_key, own);
    return own;
}

/* Each pixel less the one above it: of PNG's cheap filters, the best on edge maps. */
static void filter_row(const plane *plane, int y, uint8_t *restrict to)
{
    const uint8_t *row = plane_row(plane, y), *above = y > 0 ? row - plane->stride : NULL;
    const size_t size = plane_row_bytes(plane);
    *to++ = PNG_FILTER_VALUE_UP;
    for (size_t x = 0; x < size; x++)
        to[x] = (uint8_t)(row[x] - (above ? above[x] : 0));
}

static void deflate_rows(png_structp png, deflater *deflater, size_t size, bool is_last)
{
    struct isal_zstream *stream = &deflater->stream;
    stream->next_in = deflater->rows;
    stream->avail_in = (uint32_t)size;
    stream->end_of_stream = is_last;
    do {
        stream->next_out = deflater->chunk;
        stream->avail_out = CHUNK_BYTES;
        if (isal_deflate(stream) != COMP_OK)
            png_error(png, "compression failed");
        if (stream->avail_out < CHUNK_BYTES)
            png_write_chunk(png, (png_const_bytep) "IDAT", deflater->chunk,
                            CHUNK_BYTES - stream->avail_out);
    } while (is_last ? stream->internal_state.state != ZSTATE_END : stream->avail_in > 0);
}

static void write_fast(png_structp png, const plane *plane, deflater *deflater)
{
    isal_deflate_init(&deflater->stream);
    deflater->stream.gzip_flag = IGZIP_ZLIB;
    deflater->stream.level = 1;
    /* Match only runs of bytes. In a noisy edge map, distant matches cost time and save nothing. */
    deflater->stream.hist_bits = 1;
    deflater->stream.level_buf = deflater->tables;
    deflater->stream.level_buf_size = sizeof deflater->tables;
    const size_t row_bytes = plane_row_bytes(plane) + 1;
    for (int y = 0; y < plane->height;) {
        size_t size = 0;
        for (; y < plane->height && size + row_bytes <= ROWS_BYTES; size += row_bytes)
            filter_row(plane, y++, deflater->rows + size);
        deflate_rows(png, deflater, size, y == plane->height);
    }
    png_write_chunk(png, (png_const_bytep) "IEND", NULL, 0);
}

static void write_small(png_structp png, const plane *plane)
{
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP | PNG_FILTER_PAETH);
    png_set_compression_strategy(png, Z_RLE);
    for (int y = 0; y < plane->height; y++)
        png_write_row(png, plane_row(plane, y));
    png_write_end(png, NULL);
}

static ep_status write_chunks(png_structp png, png_infop info, FILE *file, const plane *plane,
                              const image_settings *settings, deflater *deflater)
{
    if (setjmp(png_jmpbuf(png)))
        return ferror(file) ? EP_OK : EP_ERROR_IO;
    png_init_io(png, file);
    png_set_IHDR(png, info, (png_uint_32)plane->width, (png_uint_32)plane->height, 8,
                 plane->channels == 1 ? PNG_COLOR_TYPE_GRAY : PNG_COLOR_TYPE_RGB,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    const png_text note = {
        .compression = PNG_TEXT_COMPRESSION_NONE, .key = "Comment", .text = (char *)settings->note};
    png_set_text(png, info, &note, 1);
    png_write_info(png, info);
    if (settings->is_small)
        write_small(png, plane);
    else
        write_fast(png, plane, deflater);
    return EP_OK;
}

static ep_status write_png(FILE *file, const plane *plane, const image_settings *settings,
                           ep_error *error)
{
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, &error, escape_png, judge_png_warning);
    png_infop info = png_create_info_struct(png);
    deflater *deflater = own_deflater();
    const ep_status status = info && deflater
                                 ? write_chunks(png, info, file, plane, settings, deflater)
                                 : ep_out_of_memory(error);
    png_destroy_write_struct(&png, &info);
    return status;
}

static bool is_whole(FILE *file)
{
    return file_ends_with(file, "\0\0\0\0IEND\xae\x42\x60\x82", 12);
}

const image_encoder PNG_ENCODER = {"png", "png", write_png, is_whole};
