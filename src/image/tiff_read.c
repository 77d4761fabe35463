/*
 * TIFF, a strip or a tile at a time. libtiff's own conversion to RGBA serves only for YCbCr, since
 * it multiplies by alpha and cuts 16 bits by rules of its own.
 */
#include "image/tiff_checksum.h"
#include "image/tiff_file.h"
#include "image/tiff_layout.h"

#include <stdlib.h>
#include <string.h>

enum {
    RGBA_CHANNELS = 4,
    CODEC_BYTES = 1 << 19,      /* tables and state */
    CODEC_BYTES_A_COLUMN = 256, /* libjpeg's rows, which take the most */
    TABLE_BYTES_A_BLOCK = 32,   /* its place and length, in a table that grows by doubling */
    ANY_BLOCK_MAY_TAKE =
        1 << 20 /* in the file; libtiff reads no more than this, or 10 times its size */
};

typedef struct tiff_reader {
    tiff_file file;
    tiff_layout layout;
    size_t block_bytes, row_bytes; /* of one plane */
    uint8_t *blocks;               /* one for each plane that is used */
    uint16_t *samples;             /* one row of a block */
    TIFFRGBAImage ycbcr;
    bool has_ycbcr;
} tiff_reader;

static bool is_ycbcr(const tiff_layout *layout)
{
    return layout->photometric == PHOTOMETRIC_YCBCR;
}

static int used_samples(const tiff_layout *layout)
{
    return layout->colours + layout->has_alpha;
}

static int used_planes(const tiff_layout *layout)
{
    return layout->is_planar ? used_samples(layout) : 1;
}

static size_t blocks_bytes(const tiff_reader *reader)
{
    const tiff_layout *layout = &reader->layout;
    return is_ycbcr(layout) ? sizeof(uint32_t) * layout->block_width * layout->block_height
                            : reader->block_bytes * (size_t)used_planes(layout);
}

static size_t samples_bytes(const tiff_layout *layout)
{
    return sizeof(uint16_t) * RGBA_CHANNELS * layout->block_width;
}

static size_t libtiff_bytes(const tiff_reader *reader)
{
    const tiff_layout *layout = &reader->layout;
    TIFF *tiff = reader->file.tiff;
    const size_t count = TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
    const size_t stored = EP_MIN(reader->file.size, ANY_BLOCK_MAY_TAKE + 10 * reader->block_bytes);
    /* A progressive JPEG's coefficients take two bytes a sample. */
    const size_t copies = (layout->compression == COMPRESSION_JPEG ? 2U : 0U) +
                          (is_ycbcr(layout) ? (size_t)used_planes(layout) : 0U);
    return CODEC_BYTES + CODEC_BYTES_A_COLUMN * (size_t)layout->block_width +
           TABLE_BYTES_A_BLOCK * count + stored + copies * reader->block_bytes;
}

static ep_status read_header(image_reader *image, ep_error *error)
{
    tiff_reader *reader = image->state = calloc(1, sizeof *reader);
    if (!reader)
        return ep_out_of_memory(error);
    const tiff_layout *layout = &reader->layout;
    EP_TRY(tiff_file_open(&reader->file, image->file, error));
    EP_TRY(tiff_layout_read(&reader->layout, reader->file.tiff, error));
    EP_TRY(image_set_size(image, layout->width, layout->height, error));
    image_set_colour(image, tiff_has_colour(layout));
    image->deep.bits = layout->bits == 16 && !layout->palette[0] && !is_ycbcr(layout) ? 16 : 0;
    image->orientation = layout->orientation;
    reader->row_bytes = ep_divide_up(
        (size_t)layout->block_width * layout->bits * (layout->is_planar ? 1U : layout->samples), 8);
    reader->block_bytes = reader->row_bytes * layout->block_height;
    image->scratch_bytes = blocks_bytes(reader) + samples_bytes(layout) + libtiff_bytes(reader);
    return EP_OK;
}

/* Copies every `step`th sample of a stored row, from `first` on, to every `channels`th of `to`. */
static void unpack(const uint8_t *row, size_t bits, size_t first, size_t step, uint16_t *to,
                   size_t channels, size_t count)
{
    for (size_t x = 0, at = first; x < count; x++, at += step, to += channels)
        if (bits == 16)
            memcpy(to, row + 2 * at, 2);
        else
            *to = (uint16_t)((unsigned)row[at * bits / 8] >> (8 - bits - at * bits % 8) &
                             ((1U << bits) - 1));
}

static void unpack_row(const tiff_reader *reader, int y, size_t channels, size_t count)
{
    const tiff_layout *layout = &reader->layout;
    const uint8_t *row = reader->blocks + (size_t)y * reader->row_bytes;
    for (size_t i = 0; i < (size_t)used_samples(layout); i++) {
        /* With a palette, the index is unpacked to red's place. */
        uint16_t *to = reader->samples + (i < (size_t)layout->colours ? i : channels - 1);
        if (layout->is_planar)
            unpack(row + i * reader->block_bytes, layout->bits, 0, 1, to, channels, count);
        else
            unpack(row, layout->bits, i, layout->samples, to, channels, count);
    }
}

static void look_up_colours(const tiff_layout *layout, const uint16_t *samples, size_t channels,
                            uint8_t *to, size_t count)
{
    for (size_t x = 0; x < count; x++, samples += channels, to += channels) {
        const unsigned index = samples[0], alpha = layout->has_alpha ? samples[RGB_CHANNELS] : 0;
        for (int i = 0; i < RGB_CHANNELS; i++)
            to[i] = (uint8_t)(layout->palette[i][index] >> layout->palette_shift);
        if (layout->has_alpha)
            to[RGB_CHANNELS] = layout->bits == 16 ? (uint8_t)(alpha >> 8)
                                                  : scale_to_byte(alpha, (1U << layout->bits) - 1);
    }
}

/* Undoes the multiplication by alpha, and makes 0 black. */
static void straighten(const tiff_layout *layout, uint8_t *pixel, size_t channels, size_t count)
{
    const size_t colours = channels - layout->has_alpha;
    for (; count > 0; count--, pixel += channels)
        for (size_t i = 0; i < colours; i++) {
            if (layout->is_premultiplied && pixel[colours] > 0)
                pixel[i] = scale_to_byte(pixel[i], pixel[colours]);
            if (layout->photometric == PHOTOMETRIC_MINISWHITE)
                pixel[i] = UINT8_MAX - pixel[i];
        }
}

/* Gives a block's row as 8-bit grey or RGB, with any alpha. */
static const uint8_t *bytes_of_row(image_reader *image, int y, size_t channels, size_t count)
{
    const tiff_reader *reader = image->state;
    const tiff_layout *layout = &reader->layout;
    const bool is_straight =
        !layout->is_premultiplied && layout->photometric != PHOTOMETRIC_MINISWHITE;
    if (layout->bits == 8 && layout->samples == channels && !layout->is_planar &&
        !layout->palette[0] && is_straight)
        return reader->blocks + (size_t)y * reader->row_bytes;
    uint8_t *bytes = (uint8_t *)reader->samples;
    unpack_row(reader, y, channels, count);
    if (layout->palette[0])
        look_up_colours(layout, reader->samples, channels, bytes, count);
    else if (layout->bits == 16)
        levels_take_row(image->levels, reader->samples, layout->colours, layout->has_alpha, bytes,
                        count);
    else
        for (size_t i = 0, factor = 255 / ((1U << layout->bits) - 1); i < count * channels; i++)
            bytes[i] = (uint8_t)(reader->samples[i] * factor);
    if (!is_straight)
        straighten(layout, bytes, channels, count);
    return bytes;
}

static const uint8_t *bytes_of_ycbcr_row(const tiff_reader *reader, int y, size_t count)
{
    const uint32_t *pixel = (const uint32_t *)reader->blocks + (size_t)y * count;
    uint8_t *bytes = (uint8_t *)reader->samples;
    for (size_t x = 0; x < count; x++)
        for (size_t i = 0; i < RGB_CHANNELS; i++)
            bytes[x * RGB_CHANNELS + i] = (uint8_t)(pixel[x] >> 8 * i);
    return bytes;
}

static uint32_t block_at(TIFF *tiff, uint32_t left, uint32_t top, int sample)
{
    return TIFFIsTiled(tiff) ? TIFFComputeTile(tiff, left, top, 0, (uint16_t)sample)
                             : TIFFComputeStrip(tiff, top, (uint16_t)sample);
}

/* `block` is the part of the plane that it covers. */
static bool decode_block(tiff_reader *reader, uint32_t left, uint32_t top, const plane *block)
{
    TIFF *tiff = reader->file.tiff;
    /* A decoder that meets damage may leave part of the block unwritten. */
    memset(reader->blocks, 0, blocks_bytes(reader));
    if (is_ycbcr(&reader->layout)) {
        reader->ycbcr.col_offset = (int)left;
        reader->ycbcr.row_offset = (int)top;
        return TIFFRGBAImageGet(&reader->ycbcr, (uint32_t *)reader->blocks, (uint32_t)block->width,
                                (uint32_t)block->height);
    }
    for (int i = 0; i < used_planes(&reader->layout); i++) {
        uint8_t *to = reader->blocks + (size_t)i * reader->block_bytes;
        const tmsize_t size = (tmsize_t)reader->block_bytes;
        const uint32_t index = block_at(tiff, left, top, i);
        if ((TIFFIsTiled(tiff) ? TIFFReadEncodedTile(tiff, index, to, size)
                               : TIFFReadEncodedStrip(tiff, index, to, size)) < 0)
            return false;
    }
    return true;
}

/* Checks a block that was decoded, if it is deflated. False if it cannot be decoded after all. */
static bool check_block(tiff_reader *reader, uint32_t left, uint32_t top, const plane *block)
{
    const tiff_layout *layout = &reader->layout;
    TIFF *tiff = reader->file.tiff;
    if (layout->compression != COMPRESSION_DEFLATE &&
        layout->compression != COMPRESSION_ADOBE_DEFLATE)
        return true;
    const size_t size =
        TIFFIsTiled(tiff) ? reader->block_bytes : reader->row_bytes * (size_t)block->height;
    bool has_surplus = false;
    for (int i = 0; i < used_planes(layout); i++)
        has_surplus |= tiff_check_deflated(&reader->file, block_at(tiff, left, top, i),
                                           reader->block_bytes) > size;
    if (!has_surplus)
        return true;
    /* libdeflate leaves out whatever run or stored block crosses the end, and zlib does not. */
    TIFFSetField(tiff, TIFFTAG_DEFLATE_SUBCODEC, DEFLATE_SUBCODEC_ZLIB);
    return decode_block(reader, left, top, block);
}

static void convert_block(image_reader *image, const plane *block)
{
    const tiff_reader *reader = image->state;
    const tiff_layout *layout = &reader->layout;
    const size_t count = (size_t)block->width;
    const int colours = layout->palette[0] ? RGB_CHANNELS : layout->colours;
    const int channels = is_ycbcr(layout) ? RGB_CHANNELS : colours + layout->has_alpha;
    for (int y = 0; y < block->height; y++)
        image_convert_row(image,
                          is_ycbcr(layout) ? bytes_of_ycbcr_row(reader, y, count)
                                           : bytes_of_row(image, y, (size_t)channels, count),
                          channels, plane_row(block, y), 1, block->width);
    image->has_pixels = true;
}

/* A damaged block does not keep the others from being read, so its error waits in *first. */
static void read_block(image_reader *image, const plane *whole, int left, int top, ep_error *first)
{
    tiff_reader *reader = image->state;
    const plane block = {plane_row(whole, top) + (ptrdiff_t)left * whole->channels, whole->stride,
                         EP_MIN((int)reader->layout.block_width, whole->width - left),
                         EP_MIN((int)reader->layout.block_height, whole->height - top),
                         whole->channels};
    tiff_file_listen(&reader->file);
    const bool is_decoded = decode_block(reader, (uint32_t)left, (uint32_t)top, &block) &&
                            check_block(reader, (uint32_t)left, (uint32_t)top, &block);
    if (is_decoded)
        convert_block(image, &block);
    if (first->status == EP_OK && (!is_decoded || reader->file.trouble.status != EP_OK))
        tiff_file_fail(&reader->file, first);
}

static ep_status start_ycbcr(tiff_reader *reader, ep_error *error)
{
    char reason[1024];
    tiff_file_listen(&reader->file);
    reader->has_ycbcr = TIFFRGBAImageBegin(&reader->ycbcr, reader->file.tiff, true, reason);
    reader->ycbcr.req_orientation = reader->ycbcr.orientation; /* it is turned later */
    return reader->has_ycbcr
               ? EP_OK
               : ep_fail(error, EP_ERROR_IO, "this TIFF's YCbCr is not supported: %s", reason);
}

static ep_status read_pixels(image_reader *image, const plane *plane, ep_error *error)
{
    tiff_reader *reader = image->state;
    const tiff_layout *layout = &reader->layout;
    if (!(reader->blocks = malloc(blocks_bytes(reader))) ||
        !(reader->samples = malloc(samples_bytes(layout))))
        return ep_out_of_memory(error);
    if (is_ycbcr(layout))
        EP_TRY(start_ycbcr(reader, error));
    ep_error first = {0};
    for (int top = 0; top < plane->height; top += (int)layout->block_height)
        for (int left = 0; left < plane->width; left += (int)layout->block_width)
            read_block(image, plane, left, top, &first);
    return ep_pass_on(error, &first);
}

static void close_reader(image_reader *image)
{
    tiff_reader *reader = image->state;
    if (reader->has_ycbcr)
        TIFFRGBAImageEnd(&reader->ycbcr);
    tiff_file_close(&reader->file);
    free(reader->blocks);
    free(reader->samples);
    free(reader);
}

const image_decoder TIFF_DECODER = {read_header, read_pixels, close_reader};
