#include "image/video.h"

#include "base/text.h"
#include "image/grey.h"
#include "image/image.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define OWN_TAG "XEDGEPIPE=1"
#define RANGE_TAG "XCOLORRANGE="

/* clang-format off */
static const pixel_format RAW_FORMATS[] = {
    /* name      in colour             pixel  chroma */
    {"gray",     EP_FORMAT_GREY,       1, 0,  0, 0, 1, 1},
    {"nv12",     EP_FORMAT_NV12,       1, 0,  1, 2, 2, 2},
    {"nv21",     EP_FORMAT_NV12,       1, 0,  1, 2, 2, 2},
    {"nv16",     EP_FORMAT_NV16,       1, 0,  1, 2, 2, 1},
    {"nv24",     EP_FORMAT_NV24,       1, 0,  1, 2, 1, 1},
    {"yuv420p",  EP_FORMAT_I420,       1, 0,  2, 1, 2, 2},
    {"yuyv",     EP_FORMAT_GREY,       2, 0,  0, 0, 2, 1},
    {"uyvy",     EP_FORMAT_GREY,       2, 1,  0, 0, 2, 1},
    {"rgb24",    EP_FORMAT_3_CHANNELS, 3, 0,  0, 0, 1, 1},
    {"bgr24",    EP_FORMAT_3_CHANNELS, 3, 2,  0, 0, 1, 1},
    {"rgba",     EP_FORMAT_4_CHANNELS, 4, 0,  0, 0, 1, 1},
    {"bgra",     EP_FORMAT_4_CHANNELS, 4, 2,  0, 0, 1, 1},
};

/* The first is Y4M's default. */
static const pixel_format Y4M_FORMATS[] = {
    {"420jpeg",  EP_FORMAT_I420,       1, 0,  2, 1, 2, 2},
    {"420mpeg2", EP_FORMAT_I420,       1, 0,  2, 1, 2, 2},
    {"420paldv", EP_FORMAT_I420,       1, 0,  2, 1, 2, 2},
    {"420",      EP_FORMAT_I420,       1, 0,  2, 1, 2, 2},
    {"411",      EP_FORMAT_GREY,       1, 0,  2, 1, 4, 1},
    {"422",      EP_FORMAT_I422,       1, 0,  2, 1, 2, 1},
    {"444",      EP_FORMAT_I444,       1, 0,  2, 1, 1, 1},
    {"444alpha", EP_FORMAT_GREY,       1, 0,  3, 1, 1, 1},
    {"mono",     EP_FORMAT_GREY,       1, 0,  0, 0, 1, 1},
};
/* clang-format on */

static const pixel_format *find_format(const pixel_format *formats, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(formats[i].name, name) == 0)
            return &formats[i];
    return NULL;
}

const pixel_format *pixel_format_named(const char *name)
{
    return find_format(RAW_FORMATS, EP_COUNT(RAW_FORMATS), name);
}

static ep_status at_least(uint64_t *value, uint64_t least, const char *what, const char *need,
                          ep_error *error)
{
    if (*value == 0)
        *value = least;
    if (*value < least)
        return ep_fail(error, EP_ERROR_ARGUMENT, "%s %" PRIu64 " is less than the %" PRIu64 " %s",
                       what, *value, least, need);
    return EP_OK;
}

static bool can_keep_color(const pixel_format *format)
{
    const bool has_no_color = format->pixel_bytes == 1 && format->chroma_planes == 0;
    return has_no_color || format->in_color != EP_FORMAT_GREY;
}

/* Padding shrinks as the picture does. The index after the last plane's starts at their end. */
static video_plane chroma_plane(const video_layout *layout, int index)
{
    const pixel_format *format = layout->format;
    const size_t bytes = (size_t)format->chroma_bytes;
    const size_t columns = (size_t)format->chroma_columns, rows = (size_t)format->chroma_rows;
    const uint64_t stride = bytes * ep_divide_up(layout->stride, columns);
    const uint64_t size = stride * ep_divide_up(layout->rows, rows);
    return (video_plane){.start = layout->stride * layout->rows + (uint64_t)index * size,
                         .stride = stride,
                         .row_bytes = bytes * ep_divide_up((size_t)layout->width, columns),
                         .height = (int)ep_divide_up((size_t)layout->height, rows)};
}

static void choose_planes(video_layout *layout)
{
    const pixel_format *format = layout->format;
    const int channels = layout->keeps_color ? format->pixel_bytes : 1;
    layout->filtered_as = layout->keeps_color ? format->in_color : EP_FORMAT_GREY;
    layout->needs_grey_rows = channels < format->pixel_bytes;
    layout->plane_count = layout->keeps_color ? 1 + format->chroma_planes : 1;
    layout->planes[0] = (video_plane){.stride = layout->stride,
                                      .row_bytes = (size_t)layout->width * (size_t)channels,
                                      .height = layout->height};
    for (int i = 1; i < layout->plane_count; i++)
        layout->planes[i] = chroma_plane(layout, i - 1);
}

ep_status video_layout_complete(video_layout *layout, ep_error *error)
{
    const pixel_format *format = layout->format;
    if (layout->keeps_color && !can_keep_color(format))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "--color cannot blur %s, whose rows mix luma with chroma of half its "
                       "width; convert it to nv16, or leave out --color",
                       format->name);
    EP_TRY(image_set_size(&(image_reader){0}, (uint64_t)layout->width, (uint64_t)layout->height,
                          error));
    const size_t columns = ep_round_up((size_t)layout->width, format->pixel_bytes == 2 ? 2 : 1);
    EP_TRY(at_least(&layout->stride, columns * (size_t)format->pixel_bytes, "stride",
                    "bytes in a row", error));
    EP_TRY(at_least(&layout->rows, (uint64_t)layout->height, "rows", "rows in the picture", error));
    choose_planes(layout);
    return at_least(&layout->frame_bytes, chroma_plane(layout, format->chroma_planes).start,
                    "frame-bytes", "bytes that the format, stride and rows take", error);
}

static inline void rgb_row_to_grey(const uint8_t *restrict from, size_t pixel_bytes, size_t red,
                                   uint8_t *restrict to, size_t width)
{
    for (size_t x = 0; x < width; x++) {
        const uint8_t *pixel = from + x * pixel_bytes;
        to[x] = grey_from_rgb(pixel[red], pixel[1], pixel[2 - red]);
    }
}

void video_row_to_grey(const pixel_format *format, const uint8_t *from, uint8_t *to, int width)
{
    const size_t offset = (size_t)format->offset, count = (size_t)width;
    /* Constant arguments let the compiler vectorise each case. */
    if (format->pixel_bytes == 2)
        for (size_t x = 0; x < count; x++)
            to[x] = from[2 * x + offset];
    else if (format->pixel_bytes == 3 && offset == 0)
        rgb_row_to_grey(from, 3, 0, to, count);
    else if (format->pixel_bytes == 3)
        rgb_row_to_grey(from, 3, 2, to, count);
    else if (offset == 0)
        rgb_row_to_grey(from, 4, 0, to, count);
    else
        rgb_row_to_grey(from, 4, 2, to, count);
}

static ep_status parse_side(const char *field, int *side, ep_error *error)
{
    char *end;
    const long value = strtol(field + 1, &end, 10);
    if (*end || value < 1 || value > EP_MAX_SIDE)
        return ep_fail(error, EP_ERROR_IO, "the Y4M %s %s is not from 1 to the limit of %d",
                       field[0] == 'W' ? "width" : "height", field + 1, EP_MAX_SIDE);
    *side = (int)value;
    return EP_OK;
}

static ep_status parse_colours(const char *name, video_layout *layout, ep_error *error)
{
    layout->format = find_format(Y4M_FORMATS, EP_COUNT(Y4M_FORMATS), name);
    if (layout->format && layout->keeps_color && !can_keep_color(layout->format))
        return ep_fail(error, EP_ERROR_IO,
                       "--color cannot blur the Y4M colour space C%s; send 4:2:0, 4:2:2, 4:4:4 or "
                       "mono, as with ffmpeg -pix_fmt yuv444p",
                       name);
    if (layout->format)
        return EP_OK;
    /* Deep formats end in their depth: 420p10, mono16. */
    const char *mark = strncmp(name, "mono", 4) == 0 ? name + 3 : strchr(name, 'p');
    const long depth = mark ? strtol(mark + 1, NULL, 10) : 0;
    if (depth > 8)
        return ep_fail(error, EP_ERROR_IO,
                       "%ld-bit Y4M (C%s) is not supported; send 8 bits, as with ffmpeg -pix_fmt "
                       "yuv420p",
                       depth, name);
    return ep_fail(error, EP_ERROR_IO, "the Y4M colour space C%s is not supported", name);
}

/*
 * The header's tags that go to the output: rate, interlacing, aspect and, with colour, range. Mixed
 * interlacing would need each frame's tags. Others stay behind, because ffmpeg 5 refuses a header
 * of more than 96 bytes.
 */
typedef struct kept_tags {
    char timing_and_aspect[256], range[32];
} kept_tags;

static ep_status parse_tag(const char *tag, video_layout *layout, kept_tags *kept, ep_error *error)
{
    if (tag[0] == 'W' || tag[0] == 'H')
        return parse_side(tag, tag[0] == 'W' ? &layout->width : &layout->height, error);
    if (tag[0] == 'C')
        return parse_colours(tag + 1, layout, error);
    if (tag[0] && strchr("FIA", tag[0]) && strcmp(tag, "Im") != 0)
        ep_append(kept->timing_and_aspect, sizeof kept->timing_and_aspect, " %s", tag);
    else if (layout->keeps_color && strncmp(tag, RANGE_TAG, strlen(RANGE_TAG)) == 0)
        ep_append(kept->range, sizeof kept->range, " %s", tag);
    return EP_OK;
}

ep_status y4m_parse_header(const char *line, video_layout *layout,
                           char output_header[Y4M_LINE_SIZE], ep_error *error)
{
    char copy[Y4M_LINE_SIZE], *rest = copy;
    kept_tags kept = {0};
    snprintf(copy, sizeof copy, "%s", line);
    if (strcmp(strsep(&rest, " "), Y4M_MAGIC) != 0)
        return ep_fail(error, EP_ERROR_IO,
                       "not a Y4M stream: decode a video with ffmpeg -i FILE -f yuv4mpegpipe -, or "
                       "give --size for raw frames");
    *layout = (video_layout){.format = Y4M_FORMATS, .keeps_color = layout->keeps_color};
    for (const char *tag; (tag = strsep(&rest, " "));)
        EP_TRY(parse_tag(tag, layout, &kept, error));
    if (!layout->width || !layout->height)
        return ep_fail(error, EP_ERROR_IO, "the Y4M header lacks its width or height");
    snprintf(output_header, Y4M_LINE_SIZE, Y4M_MAGIC " W%d H%d%s C%s%s " OWN_TAG "\n",
             layout->width, layout->height, kept.timing_and_aspect,
             layout->keeps_color ? layout->format->name : "mono", kept.range);
    return video_layout_complete(layout, error);
}

bool y4m_has_own_tag(const char *line)
{
    return strstr(line, " " OWN_TAG " ") || strstr(line, " " OWN_TAG "\n");
}
