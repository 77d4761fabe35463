#include "image/exif.h"
#include "image/jpeg_damage.h"
#include "image/jpeg_layout.h"

#include <jerror.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_SCANS = 500,
    WORKING_ROWS = 48, /* per component: three rows of 16-pixel blocks */
};

/* libjpeg traces the frame's header before it checks it, so the height can still be corrected. */
static void take_message(j_common_ptr codec, int level)
{
    jpeg_reader *reader = (jpeg_reader *)codec->err;
    if (level < 0) {
        jpeg_judge_warning(reader);
    } else if (codec->err->msg_code == JTRC_SOF && reader->codec.input_scan_number == 0) {
        /* libjpeg-turbo 3 accepts these, but cannot convert their colours. */
        if (jpeg_is_lossless(reader->codec.unread_marker))
            ERREXIT1(codec, JERR_SOF_UNSUPPORTED, reader->codec.unread_marker);
        reader->codec.image_height =
            jpeg_true_height(reader->image->file, reader->codec.image_height);
    }
}

static void watch_scans(j_common_ptr codec)
{
    jpeg_reader *reader = (jpeg_reader *)codec->err;
    if (reader->codec.input_scan_number > MAX_SCANS)
        jpeg_refuse(reader, "this JPEG is past the limit of 500 scans");
    jpeg_judge_end(reader);
    /* libjpeg would go on to make up the rest, however large that is. */
    if (reader->image->damage[0] && !reader->image->rules.is_lenient) {
        reader->image->has_pixels = true;
        jpeg_refuse(reader, reader->image->damage);
    }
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

/*
 * Huffman coding takes a bit for each block's average, and one more for its end unless it is
 * progressive. Arithmetic coding has no floor, but only a blank picture gets below the one here,
 * and only with several scans is all of its memory taken before a fault can show.
 */
static ep_status weigh_claim(jpeg_reader *reader, ep_error *error)
{
    struct jpeg_decompress_struct *codec = &reader->codec;
    if (codec->arith_code && !jpeg_has_multiple_scans(codec))
        return EP_OK;
    double blocks = 0;
    for (int i = 0; i < codec->num_components; i++)
        blocks +=
            (double)codec->comp_info[i].width_in_blocks * codec->comp_info[i].height_in_blocks;
    const double blocks_in_a_bit = codec->arith_code ? 256 : codec->progressive_mode ? 1 : 0.5;
    const double bits =
        8 * ((double)file_bytes_left(reader->image->file) + (double)codec->src->bytes_in_buffer);
    return image_weigh_claim(reader->image, blocks * DCTSIZE2, bits * blocks_in_a_bit * DCTSIZE2,
                             error);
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

/* No segment is kept in memory, since a file may hold any number of them. */
static size_t read_segment(j_decompress_ptr codec, uint8_t block[UINT16_MAX])
{
    uint8_t length[2];
    read_bytes(codec, length, sizeof length);
    const size_t size = EP_MAX(length[0] * 256U + length[1], sizeof length) - sizeof length;
    read_bytes(codec, block, size);
    return size;
}

/* A profile comes in pieces, each with its number and their count. */
static boolean read_app2(j_decompress_ptr codec)
{
    static const char PREFIX[] = "ICC_PROFILE";
    jpeg_reader *reader = (jpeg_reader *)codec->err;
    uint8_t block[UINT16_MAX];
    const size_t size = read_segment(codec, block), start = sizeof PREFIX + 2;
    if (size <= start || memcmp(block, PREFIX, sizeof PREFIX) != 0 ||
        block[sizeof PREFIX] != reader->profile_pieces + 1)
        return TRUE;
    uint8_t *longer = realloc(reader->profile, reader->profile_size + size - start);
    if (!longer) {
        ERREXIT1(codec, JERR_OUT_OF_MEMORY, 0);
        return TRUE;
    }
    reader->profile = longer;
    memcpy(longer + reader->profile_size, block + start, size - start);
    reader->profile_size += size - start;
    reader->profile_pieces++;
    return TRUE;
}

/* Only the first EXIF block counts. */
static boolean read_app1(j_decompress_ptr codec)
{
    jpeg_reader *reader = (jpeg_reader *)codec->err;
    uint8_t block[UINT16_MAX];
    const size_t size = read_segment(codec, block);
    if (reader->has_exif || size <= sizeof EXIF_PREFIX ||
        memcmp(block, EXIF_PREFIX, sizeof EXIF_PREFIX) != 0)
        return TRUE;
    reader->has_exif = true;
    if (exif_read(block, size, &reader->image->orientation, &reader->image->metadata, NULL) !=
        EP_OK)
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
    codec->err->emit_message = take_message;
    reader->errors.error = error;
    reader->image = image;
    if (setjmp(reader->errors.escape)) {
        /* If the header already showed a size beyond the limits, that is the more useful error. */
        if (reader->codec.image_width && reader->codec.image_height)
            image_set_size(image, reader->codec.image_width, reader->codec.image_height, error);
        return EP_ERROR_IO;
    }
    jpeg_create_decompress(codec);
    reader->progress.progress_monitor = watch_scans;
    codec->progress = &reader->progress;
    jpeg_stdio_src(codec, image->file);
    jpeg_set_marker_processor(codec, JPEG_APP0 + 1, read_app1);
    if (image->rules.keeps_colour)
        jpeg_set_marker_processor(codec, JPEG_APP0 + 2, read_app2);
    jpeg_read_header(codec, TRUE);
    reader->first_scan = jpeg_place(reader);
    if (codec->data_precision != 8)
        ERREXIT1(codec, JERR_BAD_PRECISION, codec->data_precision);

    image_set_channels(image, codec->jpeg_color_space != JCS_GRAYSCALE, false);
    /* JFIF's resolution comes before EXIF's, and it numbers its units from one lower. */
    metadata_set_tagged_resolution(&image->metadata, codec->X_density, codec->Y_density,
                                   codec->density_unit + 1U);
    EP_TRY(image_set_profile(image, reader->profile, reader->profile_size, error));
    /* Asking for grey spares the chroma's transforms, upsampling and conversion. */
    if (codec->jpeg_color_space == JCS_YCbCr && image->channels == 1)
        codec->out_color_space = JCS_GRAYSCALE;
    if (codec->jpeg_color_space == JCS_UNKNOWN)
        jpeg_refuse(reader, "this JPEG's colour space is unknown");
    codec->dct_method = JDCT_ISLOW;
    image->can_reduce = true;
    image->scratch_bytes = scratch_bytes(codec);
    EP_TRY(image_set_size(image, codec->image_width, codec->image_height, error));
    return weigh_claim(reader, error);
}

static void read_directly(struct jpeg_decompress_struct *codec, canvas *canvas)
{
    for (int y = 0; y < canvas->height; y++)
        jpeg_read_scanlines(codec, &(JSAMPROW){canvas_row(canvas, y)}, 1);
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

static void read_and_convert(struct jpeg_decompress_struct *codec, canvas *canvas)
{
    const JDIMENSION row_bytes = codec->output_width * (JDIMENSION)codec->output_components;
    JSAMPARRAY row = codec->mem->alloc_sarray((j_common_ptr)codec, JPOOL_IMAGE, row_bytes, 1);
    for (int y = 0; y < canvas->height; y++) {
        jpeg_read_scanlines(codec, row, 1);
        if (codec->out_color_space == JCS_CMYK && canvas->channels == RGB_CHANNELS)
            rgb_from_inks(row[0], canvas_row(canvas, y), canvas->width);
        else if (codec->out_color_space == JCS_CMYK)
            grey_from_inks(row[0], canvas_row(canvas, y), canvas->width);
        else
            convert_channels(row[0], codec->output_components, NO_BACKGROUND, canvas_row(canvas, y),
                             canvas->channels, 1, canvas->width);
    }
}

static ep_status read_pixels(image_reader *image, canvas *canvas, ep_error *error)
{
    jpeg_reader *reader = image->state;
    struct jpeg_decompress_struct *codec = &reader->codec;
    reader->errors.error = error;
    if (setjmp(reader->errors.escape))
        return EP_ERROR_IO;
    codec->scale_num = 1;
    codec->scale_denom = (unsigned)image->plan.reduction;
    jpeg_start_decompress(codec);
    image->has_pixels = true;
    jpeg_judge_scans(reader);
    if (codec->output_components == canvas->channels)
        read_directly(codec, canvas);
    else
        read_and_convert(codec, canvas);
    jpeg_judge_end(reader);
    if (codec->arith_code) {
        jpeg_finish_decompress(codec);
        image->is_followed = jpeg_is_followed(image->file, jpeg_place(reader));
    }
    return EP_OK;
}

static void close_reader(image_reader *image)
{
    jpeg_reader *reader = image->state;
    jpeg_destroy_decompress(&reader->codec);
    free(reader->profile);
    free(reader);
}

const image_decoder JPEG_DECODER = {read_header, read_pixels, close_reader, NULL};
