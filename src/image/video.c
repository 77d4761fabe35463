#include "image/video.h"

#include "base/text.h"
#include "image/grey.h"
#include "image/image.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define OWN_TAG "XEDGEPIPE=1"

static const pixel_format RAW_FORMATS[] = {
    {"gray", 1, 0, 0, 1, 1}, {"nv12", 1, 0, 2, 2, 2},    {"nv21", 1, 0, 2, 2, 2},
    {"nv16", 1, 0, 2, 2, 1}, {"yuv420p", 1, 0, 2, 2, 2}, {"yuyv", 2, 0, 0, 2, 1},
    {"uyvy", 2, 1, 0, 2, 1}, {"rgb24", 3, 0, 0, 1, 1},   {"bgr24", 3, 2, 0, 1, 1},
    {"nv24", 1, 0, 2, 1, 1}, {"rgba", 4, 0, 0, 1, 1},    {"bgra", 4, 2, 0, 1, 1},
};

/* The first is Y4M's default. */
static const pixel_format Y4M_FORMATS[] = {
    {"420jpeg", 1, 0, 2, 2, 2}, {"420mpeg2", 1, 0, 2, 2, 2}, {"420paldv", 1, 0, 2, 2, 2},
    {"420", 1, 0, 2, 2, 2},     {"411", 1, 0, 2, 4, 1},      {"422", 1, 0, 2, 2, 1},
    {"444", 1, 0, 2, 1, 1},     {"444alpha", 1, 0, 3, 1, 1}, {"mono", 1, 0, 0, 1, 1},
};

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

ep_status video_layout_complete(video_layout *layout, ep_error *error)
{
    const pixel_format *format = layout->format;
    EP_TRY(image_set_size(&(image_reader){0}, (uint64_t)layout->width, (uint64_t)layout->height,
                          error));
    const size_t columns = ep_round_up((size_t)layout->width, format->pixel_bytes == 2 ? 2 : 1);
    EP_TRY(at_least(&layout->stride, columns * (size_t)format->pixel_bytes, "stride",
                    "bytes in a row", error));
    EP_TRY(at_least(&layout->rows, (uint64_t)layout->height, "rows", "rows in the picture", error));
    const uint64_t chroma = (uint64_t)format->chroma_planes *
                            ep_divide_up(layout->stride, (size_t)format->chroma_columns) *
                            ep_divide_up(layout->rows, (size_t)format->chroma_rows);
    return at_least(&layout->frame_bytes, layout->stride * layout->rows + chroma, "frame-bytes",
                    "bytes that the format, stride and rows take", error);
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
    if ((layout->format = find_format(Y4M_FORMATS, EP_COUNT(Y4M_FORMATS), name)))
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

ep_status y4m_parse_header(const char *line, video_layout *layout, char grey_header[Y4M_LINE_SIZE],
                           ep_error *error)
{
    char copy[Y4M_LINE_SIZE], kept[256] = "", *rest = copy;
    snprintf(copy, sizeof copy, "%s", line);
    if (strcmp(strsep(&rest, " "), Y4M_MAGIC) != 0)
        return ep_fail(error, EP_ERROR_IO,
                       "not a Y4M stream: decode a video with ffmpeg -i FILE -f yuv4mpegpipe -, or "
                       "give --size for raw frames");
    *layout = (video_layout){.format = Y4M_FORMATS};
    for (const char *field; (field = strsep(&rest, " "));) {
        if (field[0] == 'W' || field[0] == 'H')
            EP_TRY(parse_side(field, field[0] == 'W' ? &layout->width : &layout->height, error));
        else if (field[0] == 'C')
            EP_TRY(parse_colours(field + 1, layout, error));
        else if (field[0] && strchr("FIA", field[0]) && strcmp(field, "Im") != 0)
            ep_append(kept, sizeof kept, " %s", field); /* rate, interlacing, aspect */
    }
    if (!layout->width || !layout->height)
        return ep_fail(error, EP_ERROR_IO, "the Y4M header lacks its width or height");
    snprintf(grey_header, Y4M_LINE_SIZE, Y4M_MAGIC " W%d H%d%s Cmono " OWN_TAG "\n", layout->width,
             layout->height, kept);
    return video_layout_complete(layout, error);
}

bool y4m_has_own_tag(const char *line)
{
    return strstr(line, " " OWN_TAG " ") || strstr(line, " " OWN_TAG "\n");
}
