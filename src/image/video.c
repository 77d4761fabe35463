#include "image/video.h"

#include "image/image.h"

#include <fnmatch.h>
#include <inttypes.h>

/* clang-format off */
static const pixel_format FORMATS[] = {
    /* name      in colour             bits  pixel  chroma */
    {"gray",     EP_FORMAT_GREY,       8,    1, 0,  0, 0, 1, 1, "gray8|grey|y8|y800"},
    {"nv12",     EP_FORMAT_NV12,       8,    1, 0,  1, 2, 2, 2, ""},
    {"nv21",     EP_FORMAT_NV12,       8,    1, 0,  1, 2, 2, 2, ""},
    {"nv16",     EP_FORMAT_NV16,       8,    1, 0,  1, 2, 2, 1, ""},
    {"nv24",     EP_FORMAT_NV24,       8,    1, 0,  1, 2, 1, 1, ""},
    {"yuv420p",  EP_FORMAT_I420,       8,    1, 0,  2, 1, 2, 2, "yuvj420p|i420|yu12|yuv420|yv12"},
    {"yuyv",     EP_FORMAT_GREY,       8,    2, 0,  0, 0, 2, 1, "yuyv422|yuy2"},
    {"uyvy",     EP_FORMAT_GREY,       8,    2, 1,  0, 0, 2, 1, "uyvy422"},
    {"rgb24",    EP_FORMAT_3_CHANNELS, 8,    3, 0,  0, 0, 1, 1, "rgb|rgb3"},
    {"bgr24",    EP_FORMAT_3_CHANNELS, 8,    3, 2,  0, 0, 1, 1, "bgr|bgr3"},
    {"rgba",     EP_FORMAT_4_CHANNELS, 8,    4, 0,  0, 0, 1, 1, "rgb0|rgbx|ab24|xb24|rgba32|rgbx32"},
    {"bgra",     EP_FORMAT_4_CHANNELS, 8,    4, 2,  0, 0, 1, 1, "bgr0|bgrx|ar24|xr24|abgr32|xbgr32"},
    {"gray16le", EP_FORMAT_GREY,       16,   1, 0,  0, 0, 1, 1, "gray16|gray16_le|y16|y16 "},
    {"p010",     EP_FORMAT_GREY,       16,   1, 0,  1, 2, 2, 2, "p010le|p010_10le"},
    {"nv15",     EP_FORMAT_GREY,       10,   1, 0,  1, 2, 2, 2, "nv12_10le40"},
};
/* clang-format on */

const pixel_format *pixel_format_named(const char *name)
{
    for (const pixel_format *format = FORMATS; format < FORMATS + EP_COUNT(FORMATS); format++) {
        char names[64];
        snprintf(names, sizeof names, "@(%s|%s)", format->name, format->other_names);
        if (*name && fnmatch(names, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return format;
    }
    return NULL;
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

bool pixel_format_keeps_color(const pixel_format *format)
{
    const bool has_no_color = format->pixel_samples == 1 && format->chroma_planes == 0;
    return has_no_color || format->in_color != EP_FORMAT_GREY;
}

/* Padding shrinks as the picture does. The index after the last plane's starts at their end. */
static video_plane chroma_plane(const video_layout *layout, int index)
{
    const pixel_format *format = layout->format;
    const size_t samples = (size_t)format->chroma_samples;
    const size_t sample_bytes = layout->sample_bits == 16 ? 2 : 1;
    const size_t columns = (size_t)format->chroma_columns, rows = (size_t)format->chroma_rows;
    const uint64_t stride =
        layout->sample_bits == 10
            ? layout->stride
            : samples * sample_bytes * ep_divide_up(layout->stride, columns * sample_bytes);
    const uint64_t size = stride * ep_divide_up(layout->rows, rows);
    return (video_plane){.start = layout->stride * layout->rows + (uint64_t)index * size,
                         .stride = stride,
                         .row_bytes = samples * ep_divide_up((size_t)layout->width, columns),
                         .height = (int)ep_divide_up((size_t)layout->height, rows)};
}

static void choose_planes(video_layout *layout)
{
    const pixel_format *format = layout->format;
    const int channels = layout->keeps_color ? format->pixel_samples : 1;
    layout->filtered_as = layout->keeps_color ? format->in_color : EP_FORMAT_GREY;
    layout->needs_conversion = channels < format->pixel_samples || layout->sample_bits > 8;
    layout->plane_count = layout->keeps_color ? 1 + format->chroma_planes : 1;
    layout->planes[0] = (video_plane){.stride = layout->stride,
                                      .row_bytes = (size_t)layout->width * (size_t)channels,
                                      .height = layout->height};
    for (int i = 1; i < layout->plane_count; i++)
        layout->planes[i] = chroma_plane(layout, i - 1);
}

/* Packed 4:2:2 comes in pairs of pixels, and packed 10-bit samples come in fours. */
static size_t row_bytes(const video_layout *layout)
{
    const size_t samples = (size_t)layout->format->pixel_samples,
                 bits = (size_t)layout->sample_bits;
    const size_t group = bits == 10 ? 4 : samples == 2 ? 2 : 1;
    return ep_round_up((size_t)layout->width, group) * samples * bits / 8;
}

ep_status video_layout_complete(video_layout *layout, ep_error *error)
{
    const pixel_format *format = layout->format;
    if (layout->keeps_color && !pixel_format_keeps_color(format))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "--color cannot blur %s, whose %s; convert it to %s, or leave out --color",
                       format->name,
                       format->bits > 8 ? "samples have more than 8 bits"
                                        : "rows mix luma with chroma of half its width",
                       format->bits > 8 ? "nv12" : "nv16");
    layout->sample_bits = layout->value_bits > 8 ? 16 : format->bits;
    if (!layout->value_bits)
        layout->value_bits = format->bits;
    EP_TRY(image_set_size(&(image_reader){0}, (uint64_t)layout->width, (uint64_t)layout->height,
                          error));
    EP_TRY(at_least(&layout->stride, row_bytes(layout), "stride", "bytes in a row", error));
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

static void row_to_grey(const pixel_format *format, const uint8_t *restrict from,
                        uint8_t *restrict to, size_t count)
{
    const size_t offset = (size_t)format->offset;
    /* Constant arguments let the compiler vectorise each case. */
    if (format->pixel_samples == 2)
        for (size_t x = 0; x < count; x++)
            to[x] = from[2 * x + offset];
    else if (format->pixel_samples == 3 && offset == 0)
        rgb_row_to_grey(from, 3, 0, to, count);
    else if (format->pixel_samples == 3)
        rgb_row_to_grey(from, 3, 2, to, count);
    else if (offset == 0)
        rgb_row_to_grey(from, 4, 0, to, count);
    else
        rgb_row_to_grey(from, 4, 2, to, count);
}

/* Both kinds of deep sample are little-endian, and lie within two bytes. */
static inline unsigned deep_sample(const uint8_t *row, size_t bits, size_t x)
{
    const uint8_t *pair = row + (bits == 16 ? 2 * x : x * bits / 8);
    return (pair[0] + pair[1] * 256U) >> (x * bits % 8) & ((1U << bits) - 1);
}

/* Here and below, a constant size lets the compiler vectorise each case. */
void video_convert_row(const video_layout *layout, const uint8_t *restrict from,
                       uint8_t *restrict to, size_t count)
{
    const int dropped_bits = layout->value_bits - 8;
    if (layout->sample_bits == 8)
        row_to_grey(layout->format, from, to, count);
    else if (layout->sample_bits == 16)
        for (size_t x = 0; x < count; x++)
            to[x] = (uint8_t)EP_MIN(deep_sample(from, 16, x) >> dropped_bits, 255);
    else
        for (size_t x = 0; x < count; x++)
            to[x] = (uint8_t)(deep_sample(from, 10, x) >> 2);
}

void video_unpack_row(const video_layout *layout, const uint8_t *restrict from,
                      uint16_t *restrict to, size_t count)
{
    if (layout->sample_bits == 16)
        for (size_t x = 0; x < count; x++)
            to[x] = (uint16_t)deep_sample(from, 16, x);
    else
        for (size_t x = 0; x < count; x++)
            to[x] = (uint16_t)deep_sample(from, 10, x);
}
