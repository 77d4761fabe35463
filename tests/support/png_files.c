#include "support/png_files.h"

#include "support/guarded.h"

#include <png.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum {
    SIGNATURE_BYTES = 8,
    HEADER_BYTES = 13,
    FRAME_BYTES = 12, /* a chunk's length, type and CRC */
    MOST_PIXELS = 1 << 21,
};

static size_t rows_from_libpng;

void __real_png_read_row(png_structp png, png_bytep row, png_bytep shown);
void __wrap_png_read_row(png_structp png, png_bytep row, png_bytep shown);

void __wrap_png_read_row(png_structp png, png_bytep row, png_bytep shown)
{
    rows_from_libpng++;
    __real_png_read_row(png, row, shown);
}

static byte_string zeros(size_t size)
{
    const byte_string string = {calloc(1, size), size};
    if (!string.bytes)
        abort();
    return string;
}

byte_string zlib_stream_of(byte_string rows, int level)
{
    uLongf size = compressBound(rows.size);
    uint8_t *bytes = zeros(size).bytes;
    if (compress2(bytes, &size, rows.bytes, rows.size, level) != Z_OK)
        abort();
    return (byte_string){bytes, size};
}

void png_mend_crcs(byte_string file)
{
    for (size_t at = SIGNATURE_BYTES; at + FRAME_BYTES <= file.size;) {
        uint8_t *type = file.bytes + at + 4;
        const uint32_t length = png_get_uint_32(file.bytes + at);
        if (length > file.size - at - FRAME_BYTES)
            return;
        png_save_uint_32(type + 4 + length, (uint32_t)crc32(0, type, 4 + length));
        at += FRAME_BYTES + length;
    }
}

/* It leaves room for the CRC. */
static uint8_t *put_chunk(uint8_t *at, const char *type, const uint8_t *data, size_t size)
{
    png_save_uint_32(at, (uint32_t)size);
    return (uint8_t *)mempcpy(mempcpy(at + 4, type, 4), data, size) + 4;
}

byte_string png_file_of(png_shape shape, byte_string stream)
{
    static const uint8_t TYPES[] = {PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                                    PNG_COLOR_TYPE_RGBA};
    uint8_t header[HEADER_BYTES] = {[8] = 8, [9] = TYPES[shape.channels - 1]};
    png_save_uint_32(header, (uint32_t)shape.width);
    png_save_uint_32(header + 4, (uint32_t)shape.height);
    const size_t chunks = 2 + ep_divide_up(stream.size, shape.chunk_bytes);
    const byte_string file =
        zeros(SIGNATURE_BYTES + HEADER_BYTES + stream.size + chunks * FRAME_BYTES);
    uint8_t *end = mempcpy(file.bytes, "\x89PNG\r\n\x1a\n", SIGNATURE_BYTES);
    end = put_chunk(end, "IHDR", header, sizeof header);
    for (size_t at = 0; at < stream.size; at += shape.chunk_bytes)
        end =
            put_chunk(end, "IDAT", stream.bytes + at, EP_MIN(shape.chunk_bytes, stream.size - at));
    put_chunk(end, "IEND", header, 0);
    png_mend_crcs(file);
    return file;
}

static void decode(image_reader *image, bool lends_memory, png_outcome *outcome)
{
    const size_t stride = (size_t)image->width * (size_t)image->channels;
    outcome->pixels = zeros(stride * (size_t)image->height);
    const raster raster = {outcome->pixels.bytes, stride, image->width, image->height,
                           image->channels};
    guarded_rows lent = {0};
    if (lends_memory && image->optional_bytes) {
        lent = guarded_rows_map(image->optional_bytes, 1, true);
        image->optional_memory = memset(lent.first, 0xa5, image->optional_bytes);
    }
    if (image_decode(image, &raster, &outcome->error) == EP_OK)
        ep_describe(&outcome->error, EP_OK, "%s", image->damage);
    if (lent.first)
        guarded_rows_unmap(&lent);
}

png_outcome png_outcome_of(byte_string file, image_rules rules, bool lends_memory)
{
    png_outcome outcome = {0};
    FILE *stream = fmemopen(file.bytes, file.size, "rb");
    if (!stream)
        abort();
    image_reader image;
    rows_from_libpng = 0;
    if (image_open(&image, stream, rules, &outcome.error) == EP_OK &&
        image_turn_to(&image, 1, &outcome.error) == EP_OK &&
        image.stored_width * image.stored_height <= MOST_PIXELS)
        decode(&image, lends_memory, &outcome);
    outcome.used_libpng = rows_from_libpng > 0;
    image_close(&image);
    fclose(stream);
    return outcome;
}

bool png_ways_agree(byte_string file, image_rules rules, bool *used_libpng)
{
    const png_outcome plain = png_outcome_of(file, rules, false);
    const png_outcome fast = png_outcome_of(file, rules, true);
    const bool agree =
        plain.error.status == fast.error.status &&
        strcmp(plain.error.message, fast.error.message) == 0 &&
        plain.pixels.size == fast.pixels.size &&
        (!plain.pixels.size || !memcmp(plain.pixels.bytes, fast.pixels.bytes, plain.pixels.size));
    if (!agree)
        fprintf(stderr, "libpng says \"%s\", and the fast way \"%s\"\n", plain.error.message,
                fast.error.message);
    *used_libpng = fast.used_libpng;
    free(plain.pixels.bytes);
    free(fast.pixels.bytes);
    return agree;
}
