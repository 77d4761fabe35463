#include "base/files.h"
#include "image/exif.h"
#include "image/png_chunk.h"
#include "image/png_errors.h"
#include "image/png_whole.h"

#include <ctype.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>

enum {
    SIGNATURE_BYTES = 8,
    MAX_EXIF_BYTES = 1 << 16,
    ZLIB_BYTES = 1 << 16,
    READ_BYTES = 1 << 13,
};

typedef struct png_reader {
    ep_error *error; /* first, so that callbacks can find the rest */
    image_reader *image;
    png_structp png;
    png_infop info;
    long place, pixels_end; /* in the file */
    void *row;
} png_reader;

static ep_status read_exif(image_reader *image, size_t length, ep_error *error)
{
    uint8_t block[sizeof EXIF_PREFIX + MAX_EXIF_BYTES] = EXIF_PREFIX;
    uint8_t *data = block + sizeof EXIF_PREFIX;
    const size_t size = fread(data, 1, EP_MIN(length, MAX_EXIF_BYTES), image->file);
    /* The chunk should lack the prefix, but some writers keep it. */
    if (memcmp(data, EXIF_PREFIX, sizeof EXIF_PREFIX) == 0)
        return exif_read(data, size, &image->orientation, &image->metadata, error);
    return exif_read(block, sizeof EXIF_PREFIX + size, &image->orientation, &image->metadata,
                     error);
}

/*
 * The upright size is needed before decoding, and eXIf may follow the pixels, where libpng would
 * reach it too late. Damage is left for libpng to name.
 */
static ep_status skim_chunks(png_reader *reader, ep_error *error)
{
    image_reader *image = reader->image;
    bool has_exif = false;
    uint8_t head[16];
    for (long at = SIGNATURE_BYTES;
         fseek(image->file, at, SEEK_SET) == 0 && fread(head, 1, 8, image->file) == 8;) {
        const png_uint_32 length = png_get_uint_32(head);
        if (memcmp(head + 4, "IEND", 4) == 0) {
            const size_t size = fread(head, 1, sizeof head, image->file);
            image->is_followed = memmem(head, size, "\x89PNG", 4) != NULL;
            break;
        }
        if (head[4] < 'A')
            break;
        if (memcmp(head + 4, "eXIf", 4) == 0 && !has_exif) {
            has_exif = true;
            EP_TRY(read_exif(image, length, error));
        }
        if (memcmp(head + 4, "IHDR", 4) == 0 && fread(head + 8, 1, 8, image->file) == 8)
            EP_TRY(image_set_size(image, png_get_uint_32(head + 8), png_get_uint_32(head + 12),
                                  error));
        if (memcmp(head + 4, "IDAT", 4) == 0)
            reader->pixels_end = at + 8 + (long)length;
        at += 8 + (long)length + CHUNK_CRC_BYTES;
    }
    rewind(image->file);
    return EP_OK;
}

static void read_bytes(png_structp png, png_bytep bytes, size_t size)
{
    png_reader *reader = png_get_io_ptr(png);
    if (fread(bytes, 1, size, reader->image->file) != size)
        png_error(png, "truncated: the file ends before the image does");
    /*
     * If zlib has all of a wrong checksum, it fails the last row. So the checksum's last byte is
     * left for a read of its own, which comes after that row.
     */
    reader->place += (long)size;
    const long before_last_byte = reader->pixels_end - 1 - reader->place;
    png_set_compression_buffer_size(png, (size_t)EP_MAX(1, EP_MIN(before_last_byte, READ_BYTES)));
}

/* A wrong checksum is damage if its chunk bears on the pixels. Other warnings lose none. */
static void judge_warning(png_structp png, png_const_charp message)
{
    const png_reader *reader = png_get_error_ptr(png);
    const bool is_needed_chunk = isupper((uint8_t)message[0]) || strncmp(message, "tRNS", 4) == 0;
    if (is_needed_chunk && (strstr(message, "CRC") || strstr(message, "incorrect data check")))
        image_note_damage(reader->image, "PNG: %s", message);
}

static bool has_alpha(const png_reader *reader)
{
    return png_get_color_type(reader->png, reader->info) & PNG_COLOR_MASK_ALPHA ||
           png_get_valid(reader->png, reader->info, PNG_INFO_tRNS);
}

/* The size of a row with its palette and transparency expanded. */
static size_t row_bytes(const png_reader *reader)
{
    const int type = png_get_color_type(reader->png, reader->info);
    const size_t channels = (type & PNG_COLOR_MASK_COLOR ? 3U : 1U) + has_alpha(reader);
    const size_t sample_bytes = png_get_bit_depth(reader->png, reader->info) > 8 ? 2 : 1;
    return channels * sample_bytes * png_get_image_width(reader->png, reader->info);
}

/* Optimisers store grey images with a palette, so one that holds only greys is no colour. */
static bool has_colour(const png_reader *reader)
{
    const int type = png_get_color_type(reader->png, reader->info);
    if (type != PNG_COLOR_TYPE_PALETTE)
        return type & PNG_COLOR_MASK_COLOR;
    png_colorp palette = NULL;
    int count = 0;
    png_get_PLTE(reader->png, reader->info, &palette, &count);
    for (int i = 0; i < count; i++)
        if (palette[i].red != palette[i].green || palette[i].red != palette[i].blue)
            return true;
    return false;
}

static ep_status read_metadata(image_reader *image, const png_reader *reader, ep_error *error)
{
    png_uint_32 across = 0, down = 0, size = 0;
    int unit = PNG_RESOLUTION_UNKNOWN;
    png_bytep profile = NULL;
    png_get_pHYs(reader->png, reader->info, &across, &down, &unit);
    png_get_iCCP(reader->png, reader->info, &(png_charp){NULL}, &(int){0}, &profile, &size);
    metadata_set_resolution(&image->metadata, across, down,
                            unit == PNG_RESOLUTION_METER ? INCHES_IN_A_METRE : 0);
    return image_set_profile(image, profile, size, error);
}

/* Once libpng has read the header, and with it the head of the first IDAT chunk. */
static png_chunks pixel_chunks(const png_reader *reader)
{
    const long start = reader->place - CHUNK_HEAD_BYTES;
    return (png_chunks){start, (size_t)EP_MAX(reader->pixels_end + CHUNK_CRC_BYTES - start, 0),
                        png_get_channels(reader->png, reader->info)};
}

static bool is_common(const png_reader *reader)
{
    return png_get_bit_depth(reader->png, reader->info) == 8 &&
           png_get_color_type(reader->png, reader->info) != PNG_COLOR_TYPE_PALETTE &&
           png_get_interlace_type(reader->png, reader->info) == PNG_INTERLACE_NONE &&
           !png_get_valid(reader->png, reader->info, PNG_INFO_tRNS);
}

static ep_status read_header(image_reader *image, ep_error *error)
{
    png_reader *reader = image->state = calloc(1, sizeof *reader);
    if (!reader)
        return ep_out_of_memory(error);
    reader->error = error;
    reader->image = image;
    EP_TRY(skim_chunks(reader, error));
    reader->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, reader, escape_png, judge_warning);
    if (!reader->png || !(reader->info = png_create_info_struct(reader->png)))
        return ep_out_of_memory(error);
    png_structp png = reader->png;
    if (setjmp(png_jmpbuf(png)))
        return EP_ERROR_IO;
    png_set_read_fn(png, reader, read_bytes);
    png_set_crc_action(png, PNG_CRC_WARN_USE, PNG_CRC_DEFAULT);
    /* Some old encoders understate the window that they used. */
    png_set_option(png, PNG_MAXIMUM_INFLATE_WINDOW, PNG_OPTION_ON);
    /* Skips, without inflating it, every chunk that does not bear on the output. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "pHYs\0iCCP",
                                image->rules.keeps_colour ? 2 : 1);
    png_read_info(png, reader->info);
    EP_TRY(image_set_size(image, png_get_image_width(png, reader->info),
                          png_get_image_height(png, reader->info), error));
    image_set_channels(image, has_colour(reader), has_alpha(reader));
    EP_TRY(read_metadata(image, reader, error));
    image->deep = (sample_type){.bits = png_get_bit_depth(png, reader->info) == 16 ? 16 : 0};
    const bool is_interlaced = png_get_interlace_type(png, reader->info) != PNG_INTERLACE_NONE;
    image->band_rows = is_interlaced ? image->stored_height : 1;
    image->scratch_bytes = ZLIB_BYTES + 5 * row_bytes(reader);
    image->optional_bytes = is_common(reader) ? png_whole_bytes(image, pixel_chunks(reader)) : 0;
    const long stored = EP_MIN(reader->pixels_end - reader->place, file_bytes_left(image->file));
    return image_weigh_claim(image,
                             (double)png_get_rowbytes(png, reader->info) * image->stored_height,
                             (double)stored * BEST_DEFLATE_COMPRESSION, error);
}

/* The pixels of an interlaced image come as seven small images, each on a grid of its own. */
typedef struct grid {
    int left, top, step_across, step_down;
} grid;

static void read_grid(image_reader *image, canvas *canvas, grid grid)
{
    const png_reader *reader = image->state;
    const int channels = png_get_channels(reader->png, reader->info);
    const bool with_alpha = channels_have_alpha(channels);
    const int count = (canvas->width - grid.left + grid.step_across - 1) / grid.step_across;
    for (int y = grid.top; y < canvas->height && count > 0; y += grid.step_down) {
        png_read_row(reader->png, reader->row, NULL);
        image->has_pixels = true;
        if (image->levels)
            levels_take_row(image->levels, reader->row, channels - with_alpha, with_alpha,
                            reader->row, (size_t)count);
        image_convert_row(image, reader->row, channels,
                          canvas_row(canvas, y) + (ptrdiff_t)grid.left * canvas->channels,
                          grid.step_across, count);
    }
}

static ep_status read_by_rows(image_reader *image, canvas *canvas, ep_error *error)
{
    png_reader *reader = image->state;
    reader->error = error;
    if (setjmp(png_jmpbuf(reader->png)))
        return EP_ERROR_IO;
    png_set_expand(reader->png);
    if (BYTE_ORDER == LITTLE_ENDIAN)
        png_set_swap(reader->png);
    /* This allocates libpng's rows, so it waits until the budget has room for them. */
    png_read_update_info(reader->png, reader->info);
    if (!(reader->row = malloc(png_get_rowbytes(reader->png, reader->info))))
        return ep_out_of_memory(error);
    if (png_get_interlace_type(reader->png, reader->info) == PNG_INTERLACE_NONE) {
        read_grid(image, canvas, (grid){0, 0, 1, 1});
        return EP_OK;
    }
    for (int pass = 0; pass < PNG_INTERLACE_ADAM7_PASSES; pass++)
        read_grid(image, canvas,
                  (grid){PNG_PASS_START_COL(pass), PNG_PASS_START_ROW(pass),
                         PNG_PASS_COL_OFFSET(pass), PNG_PASS_ROW_OFFSET(pass)});
    return EP_OK;
}

static ep_status read_pixels(image_reader *image, canvas *canvas, ep_error *error)
{
    const png_reader *reader = image->state;
    if (image->optional_memory && png_whole_read(image, pixel_chunks(reader), canvas))
        return EP_OK;
    if (fseek(image->file, reader->place, SEEK_SET) != 0)
        return ep_fail_io(error, "read", "it");
    return read_by_rows(image, canvas, error);
}

static void close_reader(image_reader *image)
{
    png_reader *reader = image->state;
    png_destroy_read_struct(&reader->png, &reader->info, NULL);
    free(reader->row);
    free(reader);
}

const image_decoder PNG_DECODER = {read_header, read_pixels, close_reader, NULL};
