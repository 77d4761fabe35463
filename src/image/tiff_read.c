/*
 * TIFF, a strip or a tile at a time. libtiff's own conversion to RGBA serves only for YCbCr, since
 * it multiplies by alpha and cuts 16 bits by rules of its own.
 */
#include "image/tiff_deflate.h"
#include "image/tiff_pages.h"
#include "image/tiff_pixels.h"

#include <stdlib.h>
#include <string.h>

enum {
    CODEC_BYTES = 1 << 19,      /* tables and state */
    CODEC_BYTES_A_COLUMN = 256, /* libjpeg's rows, which take the most */
    TABLE_BYTES_A_BLOCK = 32,   /* its place and length, in a table that grows by doubling */
};

typedef struct tiff_reader {
    tiff_file file;
    tiff_layout layout;
    uint8_t *blocks; /* one for each plane that is used */
    uint8_t *room;   /* for one row of a block */
    TIFFRGBAImage ycbcr;
    bool has_ycbcr;
} tiff_reader;

static bool is_ycbcr(const tiff_layout *layout)
{
    return layout->photometric == PHOTOMETRIC_YCBCR;
}

static size_t blocks_bytes(const tiff_layout *layout)
{
    const size_t as_rgba = sizeof(uint32_t) * layout->block_width * layout->block_height;
    return EP_MAX(is_ycbcr(layout) ? as_rgba : 0,
                  layout->block_bytes * (size_t)tiff_used_planes(layout));
}

static uint32_t count_blocks(TIFF *tiff)
{
    return TIFFIsTiled(tiff) ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
}

/* What a block of so many rows decodes to, in which YCbCr may have fewer samples than pixels. */
static size_t decoded_bytes(TIFF *tiff, int rows)
{
    return (size_t)(TIFFIsTiled(tiff) ? TIFFTileSize(tiff) : TIFFVStripSize(tiff, (uint32_t)rows));
}

static size_t codec_bytes(const tiff_reader *reader)
{
    const tiff_layout *layout = &reader->layout;
    /* A progressive JPEG's coefficients take two bytes a sample. */
    const size_t copies = (layout->compression == COMPRESSION_JPEG ? 2U : 0U) +
                          (is_ycbcr(layout) ? (size_t)tiff_used_planes(layout) : 0U);
    return CODEC_BYTES + CODEC_BYTES_A_COLUMN * (size_t)layout->block_width +
           TABLE_BYTES_A_BLOCK * (size_t)count_blocks(reader->file.tiff) +
           tiff_file_most_stored(&reader->file, layout->block_bytes) + copies * layout->block_bytes;
}

/*
 * Blocks may share their bytes, so this can be more than the file. libtiff does without the lengths
 * of uncompressed ones and of old JPEG, so writers get away with wrong ones.
 */
static double stored_bytes(const tiff_reader *reader)
{
    TIFF *tiff = reader->file.tiff;
    const uint64_t size = reader->file.size;
    if (reader->layout.compression == COMPRESSION_NONE ||
        reader->layout.compression == COMPRESSION_OJPEG)
        return (double)size;
    double sum = 0;
    int has_failed = false;
    for (uint32_t i = 0, count = count_blocks(tiff); i < EP_MIN(count, size) && !has_failed; i++) {
        const uint64_t start = EP_MIN(TIFFGetStrileOffsetWithErr(tiff, i, &has_failed), size);
        sum += (double)EP_MIN(TIFFGetStrileByteCount(tiff, i), size - start);
    }
    return sum;
}

static ep_status weigh_claim(image_reader *image, ep_error *error)
{
    const tiff_reader *reader = image->state;
    const tiff_layout *layout = &reader->layout;
    TIFF *tiff = reader->file.tiff;
    const int planes = layout->is_planar ? layout->samples : 1;
    const double claimed = (double)decoded_bytes(tiff, (int)layout->height) *
                           (TIFFIsTiled(tiff) ? count_blocks(tiff) : (uint32_t)planes);
    return image_weigh_claim(image, claimed, stored_bytes(reader) * tiff_best_compression(layout),
                             error);
}

static ep_status read_metadata(image_reader *image, TIFF *tiff, ep_error *error)
{
    float across = 0, down = 0;
    uint16_t unit = RESUNIT_INCH;
    uint32_t size = 0;
    void *profile = NULL;
    TIFFGetField(tiff, TIFFTAG_XRESOLUTION, &across);
    TIFFGetField(tiff, TIFFTAG_YRESOLUTION, &down);
    TIFFGetField(tiff, TIFFTAG_RESOLUTIONUNIT, &unit);
    TIFFGetField(tiff, TIFFTAG_ICCPROFILE, &size, &profile);
    metadata_set_tagged_resolution(&image->metadata, across, down, unit);
    return image_set_profile(image, profile, size, error);
}

static ep_status read_header(image_reader *image, ep_error *error)
{
    tiff_reader *reader = image->state = calloc(1, sizeof *reader);
    if (!reader)
        return ep_out_of_memory(error);
    const tiff_layout *layout = &reader->layout;
    EP_TRY(tiff_file_open(&reader->file, image->file, error));
    const image_page page = image->pages.at[EP_MAX(image->page, 1) - 1];
    EP_TRY(tiff_file_read_directory(&reader->file, page.place, image->rules.keeps_colour, error));
    EP_TRY(tiff_layout_read(&reader->layout, reader->file.tiff, page.channel, error));
    EP_TRY(image_set_size(image, layout->width, layout->height, error));
    image_set_channels(image, tiff_has_colour(layout), layout->has_alpha && !is_ycbcr(layout));
    EP_TRY(read_metadata(image, reader->file.tiff, error));
    const bool is_deep = layout->bits > 8 && !layout->palette[0] && !is_ycbcr(layout);
    image->deep = is_deep ? layout->type : (sample_type){0};
    image->doubts_alpha = layout->is_alpha_untagged;
    image->orientation = layout->orientation;
    image->band_rows = layout->block_width < layout->width ? (int)layout->block_height : 1;
    image->scratch_bytes = blocks_bytes(layout) + tiff_pixels_room(layout) + codec_bytes(reader);
    return weigh_claim(image, error);
}

/* The part of the picture that a strip or tile covers. */
typedef struct block {
    uint32_t left, top;
    int width, height;
} block;

static bool decode_plane(tiff_reader *reader, const block *block, int index)
{
    const tiff_layout *layout = &reader->layout;
    TIFF *tiff = reader->file.tiff;
    const uint16_t sample = layout->is_planar ? layout->used[index] : 0;
    const uint32_t number = TIFFIsTiled(tiff)
                                ? TIFFComputeTile(tiff, block->left, block->top, 0, sample)
                                : TIFFComputeStrip(tiff, block->top, sample);
    uint8_t *to = reader->blocks + (size_t)index * layout->block_bytes;
    const size_t size = EP_MIN(decoded_bytes(tiff, block->height), layout->block_bytes);
    if (!tiff_is_deflated(layout)) {
        /* A decoder that meets damage may leave part of the block unwritten. */
        memset(to, 0, layout->row_bytes * (size_t)block->height);
        return (TIFFIsTiled(tiff) ? TIFFReadEncodedTile(tiff, number, to, (tmsize_t)size)
                                  : TIFFReadEncodedStrip(tiff, number, to, (tmsize_t)size)) >= 0;
    }
    if (!tiff_inflate(&reader->file, number, to, size))
        return false;
    for (int y = 0; y < block->height; y++)
        tiff_restore_row(layout, to + (size_t)y * layout->row_bytes, reader->room);
    return true;
}

static bool decode_planes(tiff_reader *reader, const block *block)
{
    for (int i = 0; i < tiff_used_planes(&reader->layout); i++)
        if (!decode_plane(reader, block, i))
            return false;
    return true;
}

/* libtiff inflates these for itself, so that is done here too only for the checksum. */
static bool decode_ycbcr(tiff_reader *reader, const block *block)
{
    if (tiff_is_deflated(&reader->layout) && !decode_planes(reader, block))
        return false;
    memset(reader->blocks, 0, blocks_bytes(&reader->layout));
    reader->ycbcr.col_offset = (int)block->left;
    reader->ycbcr.row_offset = (int)block->top;
    return TIFFRGBAImageGet(&reader->ycbcr, (uint32_t *)reader->blocks, (uint32_t)block->width,
                            (uint32_t)block->height);
}

static const uint8_t *rgb_of_ycbcr_row(const tiff_reader *reader, int y, size_t count)
{
    const uint32_t *pixel = (const uint32_t *)reader->blocks + (size_t)y * count;
    for (size_t x = 0; x < count; x++)
        for (size_t i = 0; i < RGB_CHANNELS; i++)
            reader->room[x * RGB_CHANNELS + i] = (uint8_t)(pixel[x] >> 8 * i);
    return reader->room;
}

static void convert_block(image_reader *image, const block *block, canvas *canvas)
{
    const tiff_reader *reader = image->state;
    const tiff_layout *layout = &reader->layout;
    const size_t count = (size_t)block->width;
    const int channels = is_ycbcr(layout) ? RGB_CHANNELS : tiff_pixel_channels(layout);
    for (int y = 0; y < block->height; y++) {
        const uint8_t *stored = reader->blocks + (size_t)y * layout->row_bytes;
        const uint8_t *row = is_ycbcr(layout) ? rgb_of_ycbcr_row(reader, y, count)
                                              : tiff_pixels_of_row(layout, image->levels, stored,
                                                                   count, reader->room);
        uint8_t *to =
            canvas_row(canvas, (int)block->top + y) + block->left * (size_t)canvas->channels;
        image_convert_row(image, row, channels, to, 1, block->width);
    }
    image->has_pixels = true;
}

/* A damaged block does not keep the others from being read, so its error waits in *first. */
static void read_block(image_reader *image, canvas *canvas, int left, int top, ep_error *first)
{
    tiff_reader *reader = image->state;
    const tiff_layout *layout = &reader->layout;
    const block block = {(uint32_t)left, (uint32_t)top,
                         EP_MIN((int)layout->block_width, canvas->width - left),
                         EP_MIN((int)layout->block_height, canvas->height - top)};
    tiff_file_listen(&reader->file);
    const bool is_decoded =
        is_ycbcr(layout) ? decode_ycbcr(reader, &block) : decode_planes(reader, &block);
    if (is_decoded)
        convert_block(image, &block, canvas);
    if (first->status == EP_OK && (!is_decoded || reader->file.trouble.status != EP_OK))
        tiff_file_fail(&reader->file, first);
}

static ep_status start_ycbcr(tiff_reader *reader, ep_error *error)
{
    char reason[1024];
    tiff_file_listen(&reader->file);
    /* libdeflate leaves out whatever run crosses the end of a strip that is too long. */
    if (tiff_is_deflated(&reader->layout))
        TIFFSetField(reader->file.tiff, TIFFTAG_DEFLATE_SUBCODEC, DEFLATE_SUBCODEC_ZLIB);
    reader->has_ycbcr = TIFFRGBAImageBegin(&reader->ycbcr, reader->file.tiff, true, reason);
    reader->ycbcr.req_orientation = reader->ycbcr.orientation; /* it is turned later */
    return reader->has_ycbcr
               ? EP_OK
               : ep_fail(error, EP_ERROR_IO, "this TIFF's YCbCr is not supported: %s", reason);
}

static ep_status read_pixels(image_reader *image, canvas *canvas, ep_error *error)
{
    tiff_reader *reader = image->state;
    const tiff_layout *layout = &reader->layout;
    if (!(reader->blocks = malloc(blocks_bytes(layout))) ||
        !(reader->room = malloc(tiff_pixels_room(layout))))
        return ep_out_of_memory(error);
    if (is_ycbcr(layout))
        EP_TRY(start_ycbcr(reader, error));
    ep_error first = {0};
    for (int top = 0; top < canvas->height; top += (int)layout->block_height)
        for (int left = 0; left < canvas->width; left += (int)layout->block_width)
            read_block(image, canvas, left, top, &first);
    return ep_pass_on(error, &first);
}

static void close_reader(image_reader *image)
{
    tiff_reader *reader = image->state;
    if (reader->has_ycbcr)
        TIFFRGBAImageEnd(&reader->ycbcr);
    tiff_file_close(&reader->file);
    free(reader->blocks);
    free(reader->room);
    free(reader);
}

const image_decoder TIFF_DECODER = {read_header, read_pixels, close_reader, tiff_list_pages};
