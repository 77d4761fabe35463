#include "gstreamer/buffer.h"

#include "gstreamer/bus.h"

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

/* In every format that the element takes, plane N has the size of component N. */
size_t buffer_row_bytes(const buffer_access *side, guint plane)
{
    return (size_t)GST_VIDEO_INFO_COMP_WIDTH(side->info, plane) *
           (size_t)GST_VIDEO_INFO_COMP_PSTRIDE(side->info, plane);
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
    const gint64 left = x * GST_VIDEO_INFO_COMP_PSTRIDE(info, plane);
    const gint64 row_bytes = (gint64)buffer_row_bytes(side, plane);
    const gsize offset = meta ? meta->offset[plane] : info->offset[plane];
    const gsize size = gst_buffer_get_size(side->buffer);
    span->stride = meta ? meta->stride[plane] : info->stride[plane];
    if (!check_meta(meta, info, error))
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

ep_image buffer_image(const buffer_access *side, ep_format format)
{
    ep_image image = ep_image_of(format, side->info->width, side->info->height, NULL, 0);
    for (int plane = 0; plane < EP_MAX_PLANES; plane++)
        image.planes[plane] = side->planes[plane];
    return image;
}

uint8_t *buffer_row(const buffer_access *side, guint plane, int y)
{
    const ep_plane *rows = &side->planes[plane];
    return (uint8_t *)rows->data + rows->offset + y * rows->stride;
}
