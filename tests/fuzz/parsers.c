/* libFuzzer targets for the parsers that this project wrote. The build picks one as TARGET. */
#include "board/clock_record.h"
#include "image/image.h"
#include "image/png_unfilter.h"
#include "image/y4m.h"
#include "support/png_files.h"
#include "support/stored_identity.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

static void require(bool holds)
{
    if (!holds)
        abort();
}

static void fuzz_kernels(const uint8_t *bytes, size_t size)
{
    ep_cl_binary binary;
    if (ep_cl_parse_binary(bytes, size, &STORED_IDENTITY, &binary, NULL) != EP_OK)
        return;
    require(binary.size < size && !memcmp(binary.bytes, bytes + size - binary.size, binary.size));
    free(binary.bytes);
}

static void fuzz_tuning(const uint8_t *bytes, size_t size)
{
    ep_cl_tuning tuning;
    if (ep_cl_parse_tuning(bytes, size, &STORED_IDENTITY, &tuning, NULL) == EP_OK)
        require(tuning.variant && tuning.rows_per_item > 0 &&
                tuning.group_width * tuning.group_height > 0);
}

static void fuzz_clocks(const uint8_t *bytes, size_t size)
{
    ep_clock_record record;
    if (ep_clock_record_parse(bytes, size, &record, NULL) == EP_OK)
        require(record.clocks.limits[EP_MIN_FREQ] >= 0 && record.clocks.limits[EP_MAX_FREQ] >= 0 &&
                (record.clocks.limits[EP_MAX_FREQ] > 0 || !record.is_unconfirmed[EP_MAX_FREQ]) &&
                !strchr(record.clocks.governor, '\n'));
}

/* The input's length picks a crop, or none, and a box. */
static image_rules cut_down(size_t size)
{
    const int pick = (int)(size % 5040);
    return (image_rules){.is_lenient = true,
                         .crop = {pick % 2, pick % 3, pick % 7, 1 + pick % 5},
                         .most_width = 1 + pick % 4,
                         .most_height = 1 + pick % 9};
}

static void decode_pnm(const uint8_t *bytes, size_t size, image_rules rules)
{
    FILE *file = size > 0 && bytes[0] == 'P' ? fmemopen((void *)bytes, size, "rb") : NULL;
    if (!file)
        return;
    image_reader image;
    if (image_open(&image, file, rules, NULL) == EP_OK && image_turn_to(&image, 1, NULL) == EP_OK) {
        const size_t stride = (size_t)image.width * (size_t)image.channels;
        const size_t samples = stride * (size_t)image.height;
        require(stride > 0 && stride < 8 * size);
        const raster raster = {malloc(samples), stride, image.width, image.height, image.channels};
        ep_error error;
        require(image_decode(&image, &raster, &error) == EP_OK || strstr(error.message, "PNM") ||
                strstr(error.message, "--window"));
        free(raster.pixels);
    }
    image_close(&image);
    fclose(file);
}

static void fuzz_pnm(const uint8_t *bytes, size_t size)
{
    decode_pnm(bytes, size, (image_rules){.background = 128});
    decode_pnm(bytes, size, (image_rules){.window.kind = EP_WINDOW_AUTO, .keeps_colour = true});
    decode_pnm(bytes, size, cut_down(size));
}

static void decode_bmp(const uint8_t *bytes, size_t size, image_rules rules)
{
    static uint8_t pixels[1 << 12];
    FILE *file = size > 0 && bytes[0] == 'B' ? fmemopen((void *)bytes, size, "rb") : NULL;
    if (!file)
        return;
    image_reader image;
    if (image_open(&image, file, rules, NULL) == EP_OK && image_turn_to(&image, 1, NULL) == EP_OK &&
        image.stored_width * image.stored_height <= (int)sizeof pixels) {
        const raster raster = {pixels, (size_t)image.width, image.width, image.height, 1};
        ep_error error;
        require(image_decode(&image, &raster, &error) == EP_OK || strstr(error.message, "BMP"));
    }
    image_close(&image);
    fclose(file);
}

static void fuzz_bmp(const uint8_t *bytes, size_t size)
{
    decode_bmp(bytes, size, (image_rules){0});
    decode_bmp(bytes, size, cut_down(size));
}

/* It frees the file. */
static void compare_png_ways(byte_string file, image_rules rules)
{
    require(png_ways_agree(file, rules, &(bool){false}));
    free(file.bytes);
}

static byte_string copy_of(const uint8_t *bytes, size_t size)
{
    return (byte_string){memcpy(malloc(size), bytes, size), size};
}

/* Few changes get past two checksums, so the input also serves as the rows of a sound file. */
static byte_string png_of_rows(const uint8_t *bytes, size_t size)
{
    png_shape shape = {.width = 1 + (int)(size / 4 % 13),
                       .channels = 1 + (int)(size % 4),
                       .chunk_bytes = 1U + bytes[size - 1]};
    const size_t stride = 1 + (size_t)shape.width * (size_t)shape.channels;
    shape.height = (int)(size / stride);
    const byte_string rows = copy_of(bytes, size - size % stride);
    for (size_t at = 0; at < rows.size; at += stride)
        rows.bytes[at] %= PNG_FILTER_KINDS;
    const byte_string stream = zlib_stream_of(rows, 0), file = png_file_of(shape, stream);
    free(rows.bytes);
    free(stream.bytes);
    return file;
}

static void fuzz_png(const uint8_t *bytes, size_t size)
{
    if (size < 4 || memcmp(bytes, "\x89PNG", 4) != 0)
        return;
    compare_png_ways(copy_of(bytes, size), (image_rules){0});
    const byte_string mended = copy_of(bytes, size);
    png_mend_crcs(mended);
    compare_png_ways(mended, size % 2 ? cut_down(size) : (image_rules){0});
    compare_png_ways(png_of_rows(bytes, size),
                     (image_rules){.keeps_colour = true, .keeps_alpha = true});
}

/* The output's header must describe exactly the planes that are written after it. */
static void check_y4m_header(const char *line, bool keeps_color)
{
    char header[Y4M_LINE_SIZE], again[Y4M_LINE_SIZE];
    video_layout input = {.keeps_color = keeps_color}, output = input;
    if (y4m_parse_header(line, &input, header, NULL) != EP_OK)
        return;
    require(y4m_has_own_tag(header));
    header[strlen(header) - 1] = '\0';
    require(y4m_parse_header(header, &output, again, NULL) == EP_OK);
    const uint64_t sample_bytes = input.value_bits ? 2 : 1;
    uint64_t written = 0;
    for (int i = 0; i < input.plane_count; i++) {
        require(input.planes[i].start == written * sample_bytes);
        written += input.planes[i].samples * (uint64_t)input.planes[i].height;
    }
    require(written == output.frame_bytes && written <= input.frame_bytes);
    require(written == (keeps_color ? input.frame_bytes / sample_bytes
                                    : (uint64_t)input.width * (uint64_t)input.height));
}

static void fuzz_y4m(const uint8_t *bytes, size_t size)
{
    char line[Y4M_LINE_SIZE] = "";
    memcpy(line, bytes, EP_MIN(size, sizeof line - 1));
    line[strcspn(line, "\n")] = '\0';
    check_y4m_header(line, false);
    check_y4m_header(line, true);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    enum {
        KERNELS,
        TUNING,
        CLOCKS,
        PNM,
        BMP,
        PNG,
        Y4M,
    };
    static void (*const TARGETS[])(const uint8_t *, size_t) = {
        [KERNELS] = fuzz_kernels, [TUNING] = fuzz_tuning, [CLOCKS] = fuzz_clocks, [PNM] = fuzz_pnm,
        [BMP] = fuzz_bmp,         [PNG] = fuzz_png,       [Y4M] = fuzz_y4m};
    TARGETS[TARGET](bytes, size);
    return 0;
}
