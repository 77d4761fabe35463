#include "image/jpeg_damage.h"

#include "image/jpeg_layout.h"

#include <jerror.h>

enum {
    READ_AHEAD_BYTES = 16, /* the most that the Huffman decoder takes beyond its need */
    MARKER_DHT = 0xc4,
    RESTART_MARKERS = 8,
};

static const char CUT_SHORT[] = "truncated JPEG: the file ends before the image does";
static const char FILLED[] = "truncated JPEG: padding stands where the rest of the image should be";

void jpeg_refuse(jpeg_reader *reader, const char *reason)
{
    ep_describe(reader->errors.error, EP_ERROR_IO, "%s", reason);
    longjmp(reader->errors.escape, 1);
}

long jpeg_place(const jpeg_reader *reader)
{
    /* At the file's end, the buffer holds an end marker of libjpeg's own. */
    const long unread = reader->has_hit_end ? 0 : (long)reader->codec.src->bytes_in_buffer;
    return ftell(reader->image->file) - unread;
}

/* When much varied data is left over after a scan, the decoder has lost its place. */
static void judge_gap(jpeg_reader *reader, jpeg_gap gap)
{
    image_reader *image = reader->image;
    if (jpeg_gap_fills_scan(image->file, gap))
        image_note_damage(image, FILLED);
    else if (!jpeg_gap_is_slack(image->file, gap))
        image_note_damage(image, "Corrupt JPEG data: %ld bytes are left over after a scan",
                          gap.count);
}

void jpeg_judge_warning(jpeg_reader *reader)
{
    struct jpeg_decompress_struct *codec = &reader->codec;
    const bool has_begun = codec->input_scan_number > 0;
    char message[JMSG_LENGTH_MAX];
    switch (codec->err->msg_code) {
    case JWRN_ADOBE_XFORM:
    case JWRN_JFIF_MAJOR:
    case JWRN_NOT_SEQUENTIAL:
        return;
    case JWRN_EXTRANEOUS_DATA: {
        const long count = codec->err->msg_parm.i[0];
        if (has_begun)
            judge_gap(reader, (jpeg_gap){.start = jpeg_place(reader) - count, .count = count});
        return;
    }
    case JWRN_JPEG_EOF:
        reader->has_hit_end = true;
        if (!has_begun)
            jpeg_refuse(reader, CUT_SHORT);
        /* Perhaps only the end marker is missing. If data is too, the Huffman decoder warns. */
        if (codec->arith_code)
            image_note_damage(reader->image, CUT_SHORT);
        return;
    default:
        codec->err->format_message((j_common_ptr)codec, message);
        if (reader->has_hit_end)
            image_note_damage(reader->image, CUT_SHORT);
        else
            image_note_damage(reader->image, "JPEG: %s", message);
    }
}

/* Encoders may leave out the finest bits, and chroma's detail, unless `wants_every_bit`. */
static bool has_every_scan(const struct jpeg_decompress_struct *codec, bool wants_every_bit)
{
    for (int i = 0; i < codec->num_components; i++) {
        if (!codec->comp_info[i].quant_table)
            return false;
        /* Per coefficient, the bits still to come; -1 if it was never sent. */
        for (int k = 0; codec->progressive_mode && k < DCTSIZE2; k++)
            if (wants_every_bit ? codec->coef_bits[i][k] != 0
                                : i == 0 && codec->coef_bits[i][k] < 0)
                return false;
    }
    return true;
}

/* A file cut between two scans decodes without a complaint, to a coarser image. */
void jpeg_judge_scans(jpeg_reader *reader)
{
    if (!has_every_scan(&reader->codec, reader->has_hit_end))
        image_note_damage(reader->image, CUT_SHORT);
}

/* The marker that comes next if a scanner has coded more rows than it declared. */
static int next_restart(const struct jpeg_decompress_struct *codec)
{
    const unsigned blocks = codec->MCUs_per_row * codec->MCU_rows_in_scan;
    return MARKER_RST0 + (int)((blocks - 1) / codec->restart_interval % RESTART_MARKERS);
}

/*
 * Other data decodes as well as a scan's own, so a file that was cut and continued shows only in
 * how it goes on. A whole one has an end marker, or the next picture, or nothing but padding.
 */
static bool is_known_ending(const jpeg_reader *reader, jpeg_gap gap)
{
    if (gap.marker == EOF || gap.marker == MARKER_SOI)
        return jpeg_gap_is_padding(reader->image->file, gap);
    return gap.marker == MARKER_EOI || gap.marker == MARKER_DNL;
}

static void judge_ending(jpeg_reader *reader, jpeg_gap gap)
{
    const struct jpeg_decompress_struct *codec = &reader->codec;
    image_reader *image = reader->image;
    const bool ends_in_place = gap.count == 0 && gap.marker == MARKER_EOI && !reader->has_hit_end;
    const long trailer = ends_in_place ? -1
                                       : jpeg_find_trailer(image->file, reader->first_scan,
                                                           gap.start + READ_AHEAD_BYTES);
    if (trailer >= 0) {
        if (trailer < gap.start - READ_AHEAD_BYTES)
            image_note_damage(image, "truncated JPEG: its trailer starts before the image ends");
        return;
    }
    const bool has_more_rows = codec->restart_interval && gap.marker == next_restart(codec);
    if (!has_more_rows)
        judge_gap(reader, gap);
    if (!has_more_rows && !is_known_ending(reader, gap))
        image_note_damage(image, "damaged JPEG: other data stands where its end should be");
    /* A next frame's start marker may have been read already. */
    image->is_followed = jpeg_is_followed(image->file, gap.start - 2);
}

void jpeg_judge_end(jpeg_reader *reader)
{
    struct jpeg_decompress_struct *codec = &reader->codec;
    /* The arithmetic decoder never says that data is missing, so only an end marker will do. */
    if (codec->arith_code || codec->input_iMCU_row < codec->total_iMCU_rows ||
        reader->judged_scan == codec->input_scan_number || !has_every_scan(codec, true))
        return;
    reader->judged_scan = codec->input_scan_number;
    const long place = jpeg_place(reader);
    const jpeg_gap gap = codec->unread_marker ? (jpeg_gap){place, 0, codec->unread_marker}
                                              : jpeg_gap_at(reader->image->file, place);
    const bool has_further_scan = (gap.marker == MARKER_SOS || gap.marker == MARKER_DHT) &&
                                  jpeg_gap_is_slack(reader->image->file, gap);
    if (has_further_scan && jpeg_has_multiple_scans(codec))
        return;
    judge_ending(reader, gap);
    codec->unread_marker = MARKER_EOI;
}
