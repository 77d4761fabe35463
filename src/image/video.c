#include "image/video.h"

#include "image/image.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

/* clang-format off */
static const pixel_format FORMATS[] = {
    /* name      taken as          bits  pixel  chroma */
    {"gray",     EP_FORMAT_GREY,   8,    1,     0, 0, 1, 1, "gray8|grey|y8|y800"},
    {"nv12",     EP_FORMAT_NV12,   8,    1,     1, 2, 2, 2, ""},
    {"nv21",     EP_FORMAT_NV21,   8,    1,     1, 2, 2, 2, ""},
    {"nv16",     EP_FORMAT_NV16,   8,    1,     1, 2, 2, 1, ""},
    {"nv24",     EP_FORMAT_NV24,   8,    1,     1, 2, 1, 1, ""},
    {"yuv420p",  EP_FORMAT_I420,   8,    1,     2, 1, 2, 2, "yuvj420p|i420|yu12|yuv420"},
    {"yv12",     EP_FORMAT_I420,   8,    1,     2, 1, 2, 2, ""},
    {"yuyv",     EP_FORMAT_YUYV,   8,    2,     0, 0, 2, 1, "yuyv422|yuy2"},
    {"uyvy",     EP_FORMAT_UYVY,   8,    2,     0, 0, 2, 1, "uyvy422"},
    {"rgb24",    EP_FORMAT_RGB,    8,    3,     0, 0, 1, 1, "rgb|rgb3"},
    {"bgr24",    EP_FORMAT_BGR,    8,    3,     0, 0, 1, 1, "bgr|bgr3"},
    {"rgba",     EP_FORMAT_RGBA,   8,    4,     0, 0, 1, 1, "rgb0|rgbx|ab24|xb24|rgba32|rgbx32"},
    {"bgra",     EP_FORMAT_BGRA,   8,    4,     0, 0, 1, 1, "bgr0|bgrx|ar24|xr24|abgr32|xbgr32"},
    {"gray16le", EP_FORMAT_GREY16, 16,   1,     0, 0, 1, 1, "gray16|gray16_le|y16|y16 "},
    {"p010",     EP_FORMAT_P010,   16,   1,     1, 2, 2, 2, "p010le|p010_10le"},
    {"nv15",     EP_FORMAT_NV15,   10,   1,     1, 2, 2, 2, "nv12_10le40"},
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

static bool has_color(const pixel_format *format)
{
    return format->pixel_samples > 1 || format->chroma_planes > 0;
}

bool pixel_format_keeps_color(const pixel_format *format, bool is_overlay)
{
    if (format->bits > 8)
        return !has_color(format) && !is_overlay;
    return format->pixel_samples == 2 ? is_overlay
                                      : !has_color(format) || format->taken_as != EP_FORMAT_GREY;
}

static size_t sample_bits(const video_layout *layout)
{
    return layout->value_bits ? 16 : (size_t)layout->format->bits;
}

/* Packed 4:2:2 comes in pairs of pixels, and packed 10-bit samples come in fours. */
static video_plane first_plane(const video_layout *layout)
{
    const size_t each = (size_t)layout->format->pixel_samples, bits = sample_bits(layout);
    const size_t samples = ep_round_up((size_t)layout->width, bits == 10  ? 4
                                                              : each == 2 ? 2
                                                                          : 1) *
                           each;
    return (video_plane){.stride = layout->stride,
                         .row_bytes = samples * bits / 8,
                         .samples = samples,
                         .height = layout->height};
}

/* Padding shrinks as the picture does. The index after the last plane's starts at their end. */
static video_plane chroma_plane(const video_layout *layout, int index)
{
    const pixel_format *format = layout->format;
    const size_t each = (size_t)format->chroma_samples, bytes = sample_bits(layout) == 16 ? 2 : 1;
    const size_t columns = (size_t)format->chroma_columns, rows = (size_t)format->chroma_rows;
    const size_t samples = each * ep_divide_up((size_t)layout->width, columns);
    const uint64_t stride = sample_bits(layout) == 10
                                ? layout->stride
                                : each * bytes * ep_divide_up(layout->stride, columns * bytes);
    const uint64_t size = stride * ep_divide_up(layout->rows, rows);
    return (video_plane){.start = layout->stride * layout->rows + (uint64_t)index * size,
                         .stride = stride,
                         .row_bytes = samples * bytes,
                         .samples = samples,
                         .height = (int)ep_divide_up((size_t)layout->height, rows),
                         .index = strcmp(format->name, "yv12") == 0 ? 2 - index : 1 + index};
}

static void choose_planes(video_layout *layout)
{
    const pixel_format *format = layout->format;
    const bool is_luma_alone =
        !layout->keeps_color && format->pixel_samples == 1 && format->bits == 8;
    layout->is_narrowed = layout->keeps_color && layout->value_bits;
    layout->taken_as = !is_luma_alone       ? format->taken_as
                       : layout->value_bits ? EP_FORMAT_P010
                                            : EP_FORMAT_GREY;
    layout->plane_count = layout->keeps_color ? 1 + format->chroma_planes : 1;
    layout->planes[0] = first_plane(layout);
    for (int i = 1; i < layout->plane_count; i++)
        layout->planes[i] = chroma_plane(layout, i - 1);
}

ep_status video_layout_complete(video_layout *layout, ep_error *error)
{
    const pixel_format *format = layout->format;
    const char *option = layout->is_overlay ? "--overlay" : "--color";
    if (layout->keeps_color && !pixel_format_keeps_color(format, layout->is_overlay))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "%s cannot %s %s, whose %s; convert it to %s, or leave out %s", option,
                       layout->is_overlay ? "paint" : "blur", format->name,
                       format->bits > 8 ? "samples have more than 8 bits"
                                        : "rows mix luma with chroma of half its width",
                       format->bits > 8 ? "nv12" : "nv16", option);
    EP_TRY(image_set_size(&(image_reader){0}, (uint64_t)layout->width, (uint64_t)layout->height,
                          error));
    EP_TRY(at_least(&layout->stride, first_plane(layout).row_bytes, "stride", "bytes in a row",
                    error));
    EP_TRY(at_least(&layout->rows, (uint64_t)layout->height, "rows", "rows in the picture", error));
    choose_planes(layout);
    return at_least(&layout->frame_bytes, chroma_plane(layout, format->chroma_planes).start,
                    "frame-bytes", "bytes that the format, stride and rows take", error);
}

/* Each byte stands for `step` values, and rounding finds the byte whose middle is nearest. */
ep_window video_top_bits(const video_layout *layout)
{
    if (layout->value_bits == 0 || layout->value_bits == 16)
        return (ep_window){0};
    const double step = 1 << (layout->value_bits - 8), middle = (step - 1) / 2;
    return (ep_window){EP_WINDOW_FIXED, middle, middle + 255 * step};
}
