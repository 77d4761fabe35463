#include "image/bmp_header.h"

#include <stdlib.h>
#include <string.h>

/* Places in the file. The oldest header, OS/2's, has its own from the width on. */
enum {
    AT_PIXELS_START = 10,
    AT_HEADER_SIZE = 14,
    AT_WIDTH = 18,
    AT_HEIGHT = 22,
    AT_BITS = 28,
    AT_COMPRESSION = 30,
    AT_RESOLUTION = 38,
    AT_MASKS = 54,
    AT_COLOUR_SPACE = 70,
    AT_PROFILE = 126,
    AT_OS2_HEIGHT = 20,
    AT_OS2_BITS = 24,
};

enum {
    FILE_HEADER_BYTES = 14, /* before the one that has versions */
    OS2_HEADER_BYTES = 12,
    SHORTEST_NEWER_HEADER_BYTES = 16,
    ALPHA_HEADER_BYTES = 56, /* the first version to have a mask for alpha */
    PROFILE_HEADER_BYTES = 124,
};

typedef enum compression {
    UNCOMPRESSED = 0,
    RUNS_OF_8_BITS = 1,
    RUNS_OF_4_BITS = 2,
    MASKS = 3,
    MASKS_WITH_ALPHA = 6,
} compression;

static uint32_t get(const uint8_t *bytes, size_t count)
{
    uint32_t value = 0;
    while (count-- > 0)
        value = value << 8 | bytes[count];
    return value;
}

static ep_status take_compression(bmp_header *header, const uint8_t *bytes, uint32_t size,
                                  ep_error *error)
{
    static const uint32_t USUAL_MASKS[2][4] = {{0x7c00, 0x3e0, 0x1f}, {0xff0000, 0xff00, 0xff}};
    const unsigned bits = header->bits;
    const uint32_t kind =
        FILE_HEADER_BYTES + size > AT_COMPRESSION ? get(bytes + AT_COMPRESSION, 4) : UNCOMPRESSED;
    const bool has_masks =
        (kind == MASKS || kind == MASKS_WITH_ALPHA) && (bits == 16 || bits == 32);
    header->has_runs =
        (kind == RUNS_OF_8_BITS && bits == 8) || (kind == RUNS_OF_4_BITS && bits == 4);
    if (bits != 1 && bits != 4 && bits != 8 && bits != 16 && bits != 24 && bits != 32)
        return ep_fail(error, EP_ERROR_IO, "BMP of %u bits a pixel is not supported", bits);
    if (kind != UNCOMPRESSED && !has_masks && !header->has_runs)
        return ep_fail(error, EP_ERROR_IO, "BMP with compression %u is not supported", kind);
    memcpy(header->masks, USUAL_MASKS[bits > 16], sizeof header->masks);
    const size_t masks = kind == MASKS_WITH_ALPHA || size >= ALPHA_HEADER_BYTES ? 4 : 3;
    for (size_t i = 0; has_masks && i < masks; i++)
        header->masks[i] = get(bytes + AT_MASKS + 4 * i, 4) & (UINT32_MAX >> (32 - bits));
    if (!header->masks[0] || !header->masks[1] || !header->masks[2])
        return ep_fail(error, EP_ERROR_IO, "damaged BMP: a colour has no mask");
    return EP_OK;
}

static void take_metadata(bmp_header *header, const uint8_t *bytes, long end)
{
    if (end >= AT_RESOLUTION + 8) {
        header->across = (int32_t)get(bytes + AT_RESOLUTION, 4);
        header->down = (int32_t)get(bytes + AT_RESOLUTION + 4, 4);
    }
    /* MBED, for an embedded profile, is stored backwards. */
    if (end >= AT_PROFILE + 8 && memcmp(bytes + AT_COLOUR_SPACE, "DEBM", 4) == 0) {
        header->profile_start = FILE_HEADER_BYTES + get(bytes + AT_PROFILE, 4);
        header->profile_size = get(bytes + AT_PROFILE + 4, 4);
    }
}

/* The palette lies between the header and the pixels. */
static void read_palette(bmp_header *header, FILE *file, long start, long end, size_t entry_bytes)
{
    if (header->bits > 8 || fseek(file, start, SEEK_SET) != 0)
        return;
    for (size_t i = 0; i < 1U << header->bits && start + (long)((i + 1) * entry_bytes) <= end; i++)
        if (fread(header->palette[i], entry_bytes, 1, file) != 1)
            return;
}

ep_status bmp_header_read(bmp_header *header, FILE *file, ep_error *error)
{
    uint8_t bytes[FILE_HEADER_BYTES + PROFILE_HEADER_BYTES] = {0};
    const size_t present = fread(bytes, 1, sizeof bytes, file);
    const uint32_t size = get(bytes + AT_HEADER_SIZE, 4);
    const long end = FILE_HEADER_BYTES + (long)size, pixels = get(bytes + AT_PIXELS_START, 4);
    const bool is_os2 = size == OS2_HEADER_BYTES;
    if (present < EP_MIN(sizeof bytes, (size_t)end) || pixels < end ||
        (!is_os2 && size < SHORTEST_NEWER_HEADER_BYTES))
        return ep_fail(error, EP_ERROR_IO, "its BMP header is damaged or cut short");
    const int32_t height =
        (int32_t)(is_os2 ? get(bytes + AT_OS2_HEIGHT, 2) : get(bytes + AT_HEIGHT, 4));
    *header = (bmp_header){.width = get(bytes + AT_WIDTH, is_os2 ? 2 : 4),
                           .height = (uint64_t)llabs(height),
                           .is_top_down = height < 0,
                           .bits = get(bytes + (is_os2 ? AT_OS2_BITS : AT_BITS), 2)};
    EP_TRY(take_compression(header, bytes, size, error));
    take_metadata(header, bytes, end);
    const size_t entry_bytes = is_os2 ? 3 : 4;
    if (header->bits <= 8 && pixels < end + (long)entry_bytes)
        return ep_fail(error, EP_ERROR_IO, "damaged BMP: it lacks its palette");
    read_palette(header, file, end, pixels, entry_bytes);
    return fseek(file, pixels, SEEK_SET) == 0
               ? EP_OK
               : ep_fail(error, EP_ERROR_IO, "truncated BMP: it ends before its pixels");
}

size_t bmp_row_bytes(const bmp_header *header)
{
    return ep_round_up(header->width * header->bits, 32) / 8;
}

bool bmp_has_colour(const bmp_header *header)
{
    for (size_t i = 0; i < BMP_COLOURS; i++)
        if (header->palette[i][0] != header->palette[i][1] ||
            header->palette[i][0] != header->palette[i][2])
            return true;
    return header->bits > 8;
}
