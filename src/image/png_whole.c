#include "image/png_whole.h"

#include "image/png_chunk.h"
#include "image/png_unfilter.h"

#include <libdeflate.h>
#include <png.h>
#include <string.h>

static size_t row_bytes(const image_reader *image, png_chunks chunks)
{
    return (size_t)image->stored_width * (size_t)chunks.channels;
}

static size_t inflated_bytes(const image_reader *image, png_chunks chunks)
{
    return (1 + row_bytes(image, chunks)) * (size_t)image->stored_height;
}

/* For the inflated rows, and after them the chunks, whose place the strip then takes. */
size_t png_whole_bytes(const image_reader *image, png_chunks chunks)
{
    const size_t inflated = inflated_bytes(image, chunks);
    if (chunks.size / 2 > inflated)
        return 0;
    return inflated + EP_MAX(chunks.size, png_strip_bytes(row_bytes(image, chunks)));
}

/* Moves the chunks' data together, and gives its size; or 0 unless all are sound IDAT chunks. */
static size_t join_chunks(uint8_t *bytes, size_t size, size_t longest)
{
    size_t joined = 0;
    for (size_t at = 0, length; at < size; at += CHUNK_HEAD_BYTES + length + CHUNK_CRC_BYTES) {
        if (size - at < CHUNK_HEAD_BYTES + CHUNK_CRC_BYTES)
            return 0;
        const uint8_t *data = bytes + at + CHUNK_HEAD_BYTES, *type = data - CHUNK_TYPE_BYTES;
        length = png_get_uint_32(bytes + at);
        if (length > EP_MIN(longest, size - at - CHUNK_HEAD_BYTES - CHUNK_CRC_BYTES) ||
            memcmp(type, "IDAT", CHUNK_TYPE_BYTES) != 0 ||
            libdeflate_crc32(0, type, CHUNK_TYPE_BYTES + length) != png_get_uint_32(data + length))
            return 0;
        memmove(bytes + joined, data, length);
        joined += length;
    }
    return joined;
}

/* The stream must have the right Adler-32, use all of its bytes, and fill the rows exactly. */
static bool inflate_exactly(const uint8_t *stream, size_t size, uint8_t *rows, size_t rows_size)
{
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    size_t used = 0;
    const bool is_sound =
        inflater && libdeflate_zlib_decompress_ex(inflater, stream, size, rows, rows_size, &used,
                                                  NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_sound && used == size;
}

static bool load_rows(const image_reader *image, png_chunks chunks, uint8_t *rows)
{
    const size_t size = inflated_bytes(image, chunks);
    uint8_t *stream = rows + size;
    if (fseek(image->file, chunks.start, SEEK_SET) != 0 ||
        fread(stream, 1, chunks.size, image->file) != chunks.size)
        return false;
    /* libpng objects to a chunk that is much longer than both of these. */
    const size_t longest = EP_MAX(size, PNG_USER_CHUNK_MALLOC_MAX);
    if (!inflate_exactly(stream, join_chunks(stream, chunks.size, longest), rows, size))
        return false;
    for (size_t at = 0; at < size; at += 1 + row_bytes(image, chunks))
        if (rows[at] >= PNG_FILTER_KINDS)
            return false;
    return true;
}

static void give_rows(image_reader *image, png_chunks chunks, uint8_t *rows, canvas *canvas)
{
    const png_strip strip = {row_bytes(image, chunks), (size_t)chunks.channels,
                             rows + inflated_bytes(image, chunks)};
    memset(strip.memory, 0, png_strip_bytes(strip.row_bytes));
    for (int top = 0; top < canvas->height; top += PNG_STRIP_ROWS) {
        const int count = EP_MIN(PNG_STRIP_ROWS, canvas->height - top);
        png_strip_unfilter(&strip, rows + (size_t)top * (1 + strip.row_bytes), count);
        for (int y = 0; y < count; y++)
            image_convert_row(image, png_strip_row(&strip, y), chunks.channels,
                              canvas_row(canvas, top + y), 1, canvas->width);
    }
}

bool png_whole_read(image_reader *image, png_chunks chunks, canvas *canvas)
{
    if (!load_rows(image, chunks, image->optional_memory))
        return false;
    give_rows(image, chunks, image->optional_memory, canvas);
    return true;
}
