#include "gstreamer/buffer.h"

#include "gstreamer/bus.h"
#include "gstreamer/caps.h"

#include <stdlib.h>

/* Where a plane's rows lie, in bytes from the start of the buffer. */
typedef struct span {
    gint64 top_row, stride;
    gint64 start, end;
} span;

bool buffer_is_cropped_to(const GstVideoInfo *info, const GstVideoCropMeta *crop)
{
    return crop && crop->width == (guint)info->width && crop->height == (guint)info->height;
}

/* The fewest pixels of a plane that fill whole bytes of their own. */
typedef struct group {
    int pixels, bytes;
} group;

/* In every format that the element takes, plane N has the size of component N. */
static group group_of(const GstVideoInfo *info, guint plane)
{
    switch (caps_layout(GST_VIDEO_INFO_FORMAT(info))) {
    case EP_FORMAT_NV15:
        return (group){4, 5};
    case EP_FORMAT_YUYV:
    case EP_FORMAT_UYVY:
        return (group){2, 4};
    default:
        return (group){1, GST_VIDEO_INFO_COMP_PSTRIDE(info, plane)};
    }
}

bool buffer_takes_any_crop(const GstVideoInfo *info)
{
    return group_of(info, 0).pixels == 1;
}

size_t buffer_row_bytes(const buffer_access *side, guint plane)
{
    const group group = group_of(side->info, plane);
    const int width = GST_VIDEO_INFO_COMP_WIDTH(side->info, plane);
    return (size_t)((width + group.pixels - 1) / group.pixels) * (size_t)group.bytes;
}

/* A start within a pair of packed YUV only swaps U and V. */
static bool check_left(const buffer_access *side, group group, gint64 x, ep_error *error)
{
    if (x % group.pixels == 0 || (side->is_for_grey && group.bytes % group.pixels == 0))
        return true;
    return refuse(error, "a crop of %s must start at a multiple of %d pixels",
                  GST_VIDEO_INFO_NAME(side->info), group.pixels);
}

static bool check_meta(const GstVideoMeta *meta, const GstVideoInfo *info, ep_error *error)
{
    if (!meta || (meta->format == GST_VIDEO_INFO_FORMAT(info) &&
                  meta->width >= (guint)info->width && meta->height >= (guint)info->height))
        return true;
    return refuse(error, "a buffer's video meta does not match the caps, which say %s at %dx%d",
                  GST_VIDEO_INFO_NAME(info), info->width, info->height);
}

static bool locate(const buffer_access *side, guint plane, span *span, ep_error *error)
{
    const GstVideoInfo *info = side->info;
    const GstVideoMeta *meta = gst_buffer_get_video_meta(side->buffer);
    const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(side->buffer);
    const bool is_cropped = buffer_is_cropped_to(info, crop);
    const gint64 x = is_cropped ? crop->x >> info->finfo->w_sub[plane] : 0;
    const gint64 y = is_cropped ? crop->y >> info->finfo->h_sub[plane] : 0;
    const group group = group_of(info, plane);
    const gint64 left = x * group.bytes / group.pixels;
    const gint64 row_bytes = (gint64)buffer_row_bytes(side, plane);
    const gsize offset = meta ? meta->offset[plane] : info->offset[plane];
    const gsize size = gst_buffer_get_size(side->buffer);
    span->stride = meta ? meta->stride[plane] : info->stride[plane];
    if (!check_meta(meta, info, error) || !check_left(side, group, x, error))
        return false;
    if (offset < size && y <= G_MAXINT && left + row_bytes <= llabs(span->stride)) {
        const gint64 to_last_row = (GST_VIDEO_INFO_COMP_HEIGHT(info, plane) - 1) * span->stride;
        span->top_row = (gint64)offset + y * span->stride + left;
        span->start = span->top_row + MIN(to_last_row, 0);
        span->end = span->top_row + MAX(to_last_row, 0) + row_bytes;
        if (span->start >= 0 && span->end <= (gint64)size)
            return true;
    }
    return refuse(error,
                  "a buffer of %zu bytes cannot hold plane %u of %s at %dx%d, with an offset of "
                  "%zu and a stride of %d%s",
                  size, plane, GST_VIDEO_INFO_NAME(info), info->width, info->height, offset,
                  (int)span->stride, is_cropped ? ", and its crop" : "");
}

static bool open_plane(buffer_access *side, guint index, const span *span, ep_error *error)
{
    guint first, count;
    gsize skipped;
    if (!gst_buffer_find_memory(side->buffer, (gsize)span->start, (gsize)(span->end - span->start),
                                &first, &count, &skipped))
        return refuse(error, "a buffer has no memory for plane %u", index);
    ep_plane *plane = &side->planes[index];
    *plane = (ep_plane){.stride = (ptrdiff_t)span->stride,
                        .offset = skipped + (size_t)(span->top_row - span->start)};

    GstMemory *memory = gst_buffer_peek_memory(side->buffer, first);
    if (side->imports && count == 1)
        plane->memory = imports_find(side->imports, side->context, memory);
    if (plane->memory) {
        plane->offset += memory->offset;
        return true;
    }
    GstMapInfo map;
    if (!gst_buffer_map_range(side->buffer, first, (gint)count, &map, side->access))
        return refuse(error, "a buffer cannot be mapped for %s",
                      side->access & GST_MAP_WRITE ? "writing" : "reading");
    side->maps[index] = map;
    plane->data = map.data;
    return true;
}

bool buffer_open(buffer_access *side, guint first, guint end, ep_error *error)
{
    for (guint plane = first; plane < end; plane++) {
        span span = {0};
        if (!locate(side, plane, &span, error) || !open_plane(side, plane, &span, error))
            return false;
    }
    return true;
}

void buffer_close(buffer_access *side)
{
    for (int plane = 0; plane < EP_MAX_PLANES; plane++)
        if (side->maps[plane].memory)
            gst_buffer_unmap(side->buffer, &side->maps[plane]);
}

bool buffer_open_image(buffer_access *side, ep_image *image, ep_error *error)
{
    const GstVideoInfo *info = side->info;
    const guint planes = side->is_for_grey ? 1 : GST_VIDEO_INFO_N_PLANES(info);
    if (!buffer_open(side, 0, planes, error))
        return false;
    const bool is_plain_luma = planes == 1 && GST_VIDEO_INFO_COMP_PSTRIDE(info, 0) == 1;
    *image = ep_image_of(is_plain_luma ? EP_FORMAT_GREY : caps_layout(GST_VIDEO_INFO_FORMAT(info)),
                         info->width, info->height, NULL, 0);
    /* YV12 has V before U. */
    for (guint i = 0; i < planes; i++)
        image->planes[i] = side->planes[GST_VIDEO_INFO_COMP_PLANE(info, i)];
    return true;
}

uint8_t *buffer_row(const buffer_access *side, guint plane, int y)
{
    const ep_plane *rows = &side->planes[plane];
    return (uint8_t *)rows->data + rows->offset + y * rows->stride;
}
