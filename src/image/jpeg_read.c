#include "image/jpeg_errors.h"
#include "image/orientation.h"

#include <jerror.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SCANS = 500,
    MAX_STRAY_BYTES = 32,
    WORKING_ROWS = 48, /* per component: three rows of 16-pixel blocks */
    ROWS_AT_ONCE = 16,
};

typedef struct jpeg_reader {
    jpeg_errors errors; /* first, so that callbacks can find the rest */
    struct jpeg_decompress_struct codec;
    struct jpeg_progress_mgr progress;
    FILE *file;
    bool has_hit_end, has_exif;
    int orientation;
} jpeg_reader;

static _Noreturn void refuse(jpeg_reader *reader, const char *reason)
{
    ep_describe(reader->errors.error, EP_ERROR_IO, "%s", reason);
    longjmp(reader->errors.escape, 1);
}

static _Noreturn void refuse_as_cut_short(jpeg_reader *reader)
{
    refuse(reader, "truncated JPEG: the file ends before the image does");
}

/* Whether the file holds one value throughout these bytes. It leaves the file where it was. */
static bool is_uniform(FILE *file, long start, long count)
{
    const long resume = ftell(file);
    if (fseek(file, start, SEEK_SET) != 0)
        return false;
    const int first = getc(file);
    while (--count > 0 && getc(file) == first)
        continue;
    return fseek(file, resume, SEEK_SET) == 0 && count == 0;
}

/*
 * Webcams leave a few bytes, or padding, before a marker. But when much varied data is left over
 * after a scan, the decoder has lost its place; and when the padding began well inside the scan,
 * the file was cut short and then filled. Either way the decoder has made up pixels.
 */
static void judge_stray_bytes(jpeg_reader *reader, long count)
{
    if (reader->codec.input_scan_number == 0)
        return;
    const long unread = reader->has_hit_end ? 0 : (long)reader->codec.src->bytes_in_buffer;
    const long start = ftell(reader->file) - unread - count;
    if (is_uniform(reader->file, start - MAX_STRAY_BYTES, MAX_STRAY_BYTES + count))
        refuse(reader, "truncated JPEG: padding stands where the rest of the image should be");
    if (count > MAX_STRAY_BYTES && !is_uniform(reader->file, start, count))
        reader->codec.err->error_exit((j_common_ptr)&reader->codec);
}

static void judge_warning(j_common_ptr codec, int level)
{
    jpeg_reader *reader = (jpeg_reader *)codec->err;
    if (level >= 0)
        return;
    switch (codec->err->msg_code) {
    case JWRN_ADOBE_XFORM:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL:
        return;
    case JWRN_EXTRANEOUS_DATA:
        judge_stray_bytes(reader, codec->err->msg_parm.i[0]);
        return;
    case JWRN_JPEG_EOF:
        /*
         * Perhaps only the end marker is missing. The Huffman decoder warns if data is missing too.
         */
        reader->has_hit_end = true;
        if (reader->codec.input_scan_number > 0 && !reader->codec.arith_code)
            return;
        break;
    default:
        break;
    }
    if (reader->has_hit_end)
        refuse_as_cut_short(reader);
    codec->err->error_exit(codec);
}

static void limit_scans(j_common_ptr codec)
{
    jpeg_reader *reader = (jpeg_reader *)codec->err;
    if (reader->codec.input_scan_number > MAX_SCANS)
        refuse(reader, "this JPEG is past the limit of 500 scans");
}

/* A file cut between two scans decodes without a complaint, to a coarser image. */
static bool has_every_scan(const jpeg_reader *reader)
{
    const struct jpeg_decompress_struct *codec = &reader->codec;
    for (int i = 0; i < codec->num_components; i++) {
        if (!codec->comp_info[i].quant_table)
            return false;
        /* Per coefficient, the bits still to come; -1 if it was never sent. */
        for (int k = 0; codec->progressive_mode && k < DCTSIZE2; k++)
            if (reader->has_hit_end ? codec->coef_bits[i][k] != 0
                                    : i == 0 && codec->coef_bits[i][k] < 0)
                return false;
    }
    return true;
}

/* With several scans, libjpeg keeps every coefficient of every component. */
static size_t scratch_bytes(struct jpeg_decompress_struct *codec)
{
    size_t bytes = (size_t)codec->image_width * (size_t)codec->num_components * WORKING_ROWS;
    for (int i = 0; i < codec->num_components && jpeg_has_multiple_scans(codec); i++)
        bytes += (size_t)codec->comp_info[i].width_in_blocks *
                 codec->comp_info[i].height_in_blocks * sizeof(JBLOCK);
    return bytes;
}

static void read_bytes(j_decompress_ptr codec, uint8_t *bytes, size_t count)
{
    struct jpeg_source_mgr *source = codec->src;
    while (count > 0) {
        if (source->bytes_in_buffer == 0)
            source->fill_input_buffer(codec);
        const size_t size = EP_MIN(count, source->bytes_in_buffer);
        memcpy(bytes, source->next_input_byte, size);
        source->next_input_byte += size;
        source->bytes_in_buffer -= size;
        bytes += size;
        count -= size;
    }
}

/*
 * Takes the orientation from the first EXIF block. No block is kept in memory, since a file may
 * hold any number of them.
 */
static boolean read_app1(j_decompress_ptr codec)
{
    jpeg_reader *reader = (jpeg_reader *)codec->err;
    uint8_t length[2], block[UINT16_MAX];
    read_bytes(codec, length, sizeof length);
    const size_t size = EP_MAX(length[0] * 256U + length[1], sizeof length) - sizeof length;
    read_bytes(codec, block, size);
    if (reader->has_exif || size <= sizeof EXIF_PREFIX ||
        memcmp(block, EXIF_PREFIX, sizeof EXIF_PREFIX) != 0)
        return TRUE;
    reader->has_exif = true;
    if (orientation_from_exif(block, size, &reader->orientation, NULL) != EP_OK)
        ERREXIT1(codec, JERR_OUT_OF_MEMORY, 0);
    return TRUE;
}

static ep_status read_header(image_reader *image, ep_error *error)
{
    jpeg_reader *reader = image->state = calloc(1, sizeof *reader);
    if (!reader)
        return ep_out_of_memory(error);
    struct jpeg_decompress_struct *codec = &reader->codec;
    codec->err = jpeg_errors_init(&reader->errors);
    codec->err->emit_message = judge_warning;
    reader->errors.error = error;
    reader->file = image->file;
    reader->orientation = UPRIGHT;
    if (setjmp(reader->errors.escape)) {
        /* If the header already showed a size beyond the limits, that is the more useful error. */
        if (reader->codec.image_width && reader->codec.image_height)
            image_set_size(image, reader->codec.image_width, reader->codec.image_height, error);
        return EP_ERROR_IO;
    }
    jpeg_create_decompress(codec);
    reader->progress.progress_monitor = limit_scans;
    codec->progress = &reader->progress;
    jpeg_stdio_src(codec, image->file);
    jpeg_set_marker_processor(codec, JPEG_APP0 + 1, read_app1);
    jpeg_read_header(codec, TRUE);
    if (codec->data_precision != 8)
        ERREXIT1(codec, JERR_BAD_PRECISION, codec->data_precision);

    image_set_colour(image, codec->jpeg_color_space != JCS_GRAYSCALE);
    /* Asking for grey spares the chroma's transforms, upsampling and conversion. */
    if (codec->jpeg_color_space == JCS_YCbCr && image->channels == 1)
        codec->out_color_space = JCS_GRAYSCALE;
    if (codec->jpeg_color_space == JCS_UNKNOWN)
        refuse(reader, "this JPEG's colour space is unknown");
    codec->dct_method = JDCT_ISLOW;
    image->scratch_bytes = scratch_bytes(codec);
    image->orientation = reader->orientation;
    return image_set_size(image, codec->image_width, codec->image_height, error);
}

static void read_directly(struct jpeg_decompress_struct *codec, const plane *plane)
{
    while (codec->output_scanline < codec->output_height) {
        const int first = (int)codec->output_scanline;
        const int count = EP_MIN(ROWS_AT_ONCE, plane->height - first);
        JSAMPROW rows[ROWS_AT_ONCE];
        for (int i = 0; i < count; i++)
            rows[i] = plane_row(plane, first + i);
        jpeg_read_scanlines(codec, rows, (JDIMENSION)count);
    }
}

/* CMYK values are stored inverted, as Adobe's programs write them. */
static void grey_from_inks(const uint8_t *inks, uint8_t *to, int count)
{
    for (int x = 0; x < count; x++, inks += 4) {
        const unsigned key = inks[3];
        to[x] = grey_from_rgb((inks[0] * key + 254) / 255, (inks[1] * key + 254) / 255,
                              (inks[2] * key + 254) / 255);
    }
}

/* This rounds as OpenCV does, which can be a level away from the above. */
static void rgb_from_inks(const uint8_t *inks, uint8_t *to, int count)
{
    for (int x = 0; x < count; x++, inks += 4) {
        const unsigned key = inks[3];
        for (int i = 0; i < RGB_CHANNELS; i++)
            *to++ = (uint8_t)(key - ((255U - inks[i]) * key >> 8));
    }
}

static void read_and_convert(struct jpeg_decompress_struct *codec, const plane *plane)
{
    const JDIMENSION row_bytes = codec->output_width * (JDIMENSION)codec->output_components;
    JSAMPARRAY row = codec->mem->alloc_sarray((j_common_ptr)codec, JPOOL_IMAGE, row_bytes, 1);
    for (int y = 0; y < plane->height; y++) {
        jpeg_read_scanlines(codec, row, 1);
        if (codec->out_color_space == JCS_CMYK && plane->channels == RGB_CHANNELS)
            rgb_from_inks(row[0], plane_row(plane, y), plane->width);
        else if (codec->out_color_space == JCS_CMYK)
            grey_from_inks(row[0], plane_row(plane, y), plane->width);
        else
            grey_from_channels(row[0], 3, NO_BACKGROUND, plane_row(plane, y), 1, plane->width);
    }
}

static ep_status read_pixels(image_reader *image, const plane *plane, ep_error *error)
{
    jpeg_reader *reader = image->state;
    struct jpeg_decompress_struct *codec = &reader->codec;
    reader->errors.error = error;
    if (setjmp(reader->errors.escape))
        return EP_ERROR_IO;
    jpeg_start_decompress(codec);
    if (!has_every_scan(reader))
        refuse_as_cut_short(reader);
    if (codec->output_components == plane->channels)
        read_directly(codec, plane);
    else
        read_and_convert(codec, plane);
    jpeg_finish_decompress(codec);
    return EP_OK;
}

static void close_reader(image_reader *image)
{
    jpeg_reader *reader = image->state;
    jpeg_destroy_decompress(&reader->codec);
    free(reader);
}

const image_decoder JPEG_DECODER = {read_header, read_pixels, close_reader};
