#include "image/tiff_deflate.h"

#include <endian.h>
#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    PIECE_BYTES = 1 << 16,
    SURPLUS_BYTES = 1 << 22, /* some writers fill a strip past the image's last row */
};

/* Unlike libdeflate, zlib can drop a surplus, and leaves what it inflated before any damage. */
static bool inflate_with_care(tiff_file *tiff, const uint8_t *stored, size_t stored_size,
                              uint8_t *to, size_t size)
{
    uint8_t surplus[PIECE_BYTES];
    z_stream stream = {.next_in = (Bytef *)stored,
                       .avail_in = (uInt)EP_MIN(stored_size, UINT32_MAX)};
    int status = inflateInit2(&stream, MAX_WBITS);
    while (status == Z_OK && stream.total_out <= 2 * size + SURPLUS_BYTES) {
        const size_t left = size - EP_MIN(size, stream.total_out);
        stream.next_out = left ? to + stream.total_out : surplus;
        stream.avail_out = (uInt)(left ? EP_MIN(left, PIECE_BYTES) : PIECE_BYTES);
        status = inflate(&stream, Z_NO_FLUSH);
    }
    inflateEnd(&stream);
    if (status == Z_MEM_ERROR)
        tiff_file_note_trouble(tiff, NULL);
    else if (status != Z_STREAM_END || stream.total_out < size)
        tiff_file_note_trouble(tiff, "its Deflate data fails its check");
    return stream.total_out >= size;
}

static bool inflate_stored(tiff_file *tiff, const uint8_t *stored, size_t stored_size, uint8_t *to,
                           size_t size)
{
    struct libdeflate_decompressor *fast = libdeflate_alloc_decompressor();
    const bool is_exact = fast && libdeflate_zlib_decompress(fast, stored, stored_size, to, size,
                                                             NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(fast);
    return is_exact || inflate_with_care(tiff, stored, stored_size, to, size);
}

bool tiff_inflate(tiff_file *tiff, uint32_t block, uint8_t *to, size_t size)
{
    uint16_t order = FILLORDER_MSB2LSB;
    TIFFGetField(tiff->tiff, TIFFTAG_FILLORDER, &order);
    const size_t claimed =
        EP_MIN(TIFFGetStrileByteCount(tiff->tiff, block), tiff_file_most_stored(tiff, size));
    uint8_t *stored = malloc(claimed + 1);
    if (!stored) {
        tiff_file_note_trouble(tiff, NULL);
        return false;
    }
    const size_t present =
        tiff_file_read(tiff, TIFFGetStrileOffset(tiff->tiff, block), stored, claimed);
    if (order == FILLORDER_LSB2MSB)
        TIFFReverseBits(stored, (tmsize_t)present);
    const bool is_there = inflate_stored(tiff, stored, present, to, size);
    free(stored);
    return is_there;
}

/* Adds to each sample the one that is `step` before it. */
#define ADD_UP(type, row, count, step)                                                             \
    for (size_t at = (step); at < (count); at++)                                                   \
    ((type *)(row))[at] += ((type *)(row))[at - (step)]

static void add_up(void *row, size_t sample_bytes, size_t count, size_t step)
{
    if (sample_bytes == 1)
        ADD_UP(uint8_t, row, count, step);
    else if (sample_bytes == 2)
        ADD_UP(uint16_t, row, count, step);
    else if (sample_bytes == 4)
        ADD_UP(uint32_t, row, count, step);
    else
        ADD_UP(uint64_t, row, count, step);
}

static void swap_bytes(void *row, size_t sample_bytes, size_t count)
{
    if (sample_bytes == 2)
        TIFFSwabArrayOfShort(row, (tmsize_t)count);
    else if (sample_bytes == 4)
        TIFFSwabArrayOfLong(row, (tmsize_t)count);
    else if (sample_bytes == 8)
        TIFFSwabArrayOfLong8(row, (tmsize_t)count);
}

/* The predictor for floats stores every sample's highest byte, then every next one, and so on. */
static void gather_bytes(uint8_t *row, uint8_t *spare, size_t sample_bytes, size_t count)
{
    memcpy(spare, row, sample_bytes * count);
    for (size_t byte = 0; byte < sample_bytes; byte++) {
        const size_t place = BYTE_ORDER == BIG_ENDIAN ? byte : sample_bytes - 1 - byte;
        for (size_t i = 0; i < count; i++)
            row[i * sample_bytes + place] = *spare++;
    }
}

void tiff_restore_row(const tiff_layout *layout, uint8_t *row, uint8_t *spare)
{
    const size_t step = layout->is_planar ? 1 : layout->samples;
    const size_t sample_bytes = layout->bits / 8U, count = step * layout->block_width;
    if (layout->predictor == PREDICTOR_FLOATINGPOINT) {
        add_up(row, 1, layout->row_bytes, step);
        gather_bytes(row, spare, sample_bytes, count);
        return;
    }
    if (layout->is_swapped)
        swap_bytes(row, sample_bytes, count);
    if (layout->predictor == PREDICTOR_HORIZONTAL)
        add_up(row, sample_bytes, count, step);
}
