#include "image/y4m.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define OWN_TAG "XEDGEPIPE=1"
#define RANGE_TAG "XCOLORRANGE="

/* The first is Y4M's default. */
/* clang-format off */
static const pixel_format FORMATS[] = {
    /* name      taken as        bits  pixel  chroma */
    {"420jpeg",  EP_FORMAT_I420, 8,    1,     2, 1, 2, 2, ""},
    {"420mpeg2", EP_FORMAT_I420, 8,    1,     2, 1, 2, 2, ""},
    {"420paldv", EP_FORMAT_I420, 8,    1,     2, 1, 2, 2, ""},
    {"420",      EP_FORMAT_I420, 8,    1,     2, 1, 2, 2, ""},
    {"411",      EP_FORMAT_GREY, 8,    1,     2, 1, 4, 1, ""},
    {"422",      EP_FORMAT_I422, 8,    1,     2, 1, 2, 1, ""},
    {"444",      EP_FORMAT_I444, 8,    1,     2, 1, 1, 1, ""},
    {"444alpha", EP_FORMAT_GREY, 8,    1,     3, 1, 1, 1, ""},
    {"mono",     EP_FORMAT_GREY, 8,    1,     0, 0, 1, 1, ""},
};
/* clang-format on */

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

/* Deep formats end in their depth: 420p10, mono16. Gives 0 if `ending` is not such. */
static int depth_in(const char *ending)
{
    char *end;
    const long bits = strtol(ending + (*ending == 'p' || *ending == 'P'), &end, 10);
    return !*end && bits > 8 && bits <= 16 ? (int)bits : 0;
}

static ep_status parse_colours(const char *name, video_layout *layout, ep_error *error)
{
    for (const pixel_format *format = FORMATS; format < FORMATS + EP_COUNT(FORMATS); format++) {
        const size_t length = strlen(format->name);
        if (strncasecmp(name, format->name, length) != 0 ||
            (name[length] && !depth_in(name + length)))
            continue;
        layout->format = format;
        layout->value_bits = depth_in(name + length);
        if (!layout->keeps_color || pixel_format_keeps_color(format, layout->is_overlay))
            return EP_OK;
        return ep_fail(error, EP_ERROR_IO,
                       "%s the Y4M colour space C%s; send 4:2:0, 4:2:2, 4:4:4 or "
                       "mono, as with ffmpeg -pix_fmt yuv444p",
                       layout->is_overlay ? "--overlay cannot paint" : "--color cannot blur", name);
    }
    return ep_fail(error, EP_ERROR_IO, "the Y4M colour space C%s is not supported", name);
}

/*
 * The header's tags that go to the output: rate, interlacing, aspect and, for a blur, range. Mixed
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
    else if (strncmp(tag, RANGE_TAG, strlen(RANGE_TAG)) == 0)
        ep_append(kept->range, sizeof kept->range, " %s", tag);
    return EP_OK;
}

/* Without the tag, readers take colour video to be of limited range, and grey to be of full. */
static const char *output_range(const video_layout *layout, const kept_tags *kept)
{
    if (!layout->keeps_range)
        return layout->is_limited ? " " RANGE_TAG "LIMITED" : " " RANGE_TAG "FULL";
    const bool turns_grey = layout->format->chroma_planes > 0 && !layout->keeps_color;
    return !kept->range[0] && turns_grey ? " " RANGE_TAG "LIMITED" : kept->range;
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
    layout->format = FORMATS;
    for (const char *tag; (tag = strsep(&rest, " "));)
        EP_TRY(parse_tag(tag, layout, &kept, error));
    if (!layout->width || !layout->height)
        return ep_fail(error, EP_ERROR_IO, "the Y4M header lacks its width or height");
    snprintf(output_header, Y4M_LINE_SIZE, Y4M_MAGIC " W%d H%d%s C%s%s " OWN_TAG "\n",
             layout->width, layout->height, kept.timing_and_aspect,
             layout->keeps_color ? layout->format->name : "mono", output_range(layout, &kept));
    return video_layout_complete(layout, error);
}

bool y4m_has_own_tag(const char *start)
{
    const char *end = strchr(start, '\n'), *tag = strstr(start, " " OWN_TAG);
    return end && tag && tag < end && strchr(" \n", tag[strlen(" " OWN_TAG)]);
}
