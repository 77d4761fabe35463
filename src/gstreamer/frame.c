#include "gstreamer/frame.h"

#include "gstreamer/buffer.h"
#include "gstreamer/caps.h"

#include <string.h>

enum {
    NEUTRAL_CHROMA = 128
};

static bool filter_color(device *device, buffer_access *input, buffer_access *output,
                         ep_error *error)
{
    const guint planes = GST_VIDEO_INFO_N_PLANES(input->info);
    if (!buffer_open(input, 0, planes, error) || !buffer_open(output, 0, planes, error))
        return false;
    const ep_format layout = caps_color_layout(GST_VIDEO_INFO_FORMAT(input->info));
    const ep_image from = buffer_image(input, layout), to = buffer_image(output, layout);
    return ep_process_image(device->context, &from, &to, error) == EP_OK;
}

static void take_every_other(uint8_t *restrict to, const uint8_t *restrict from, ptrdiff_t count)
{
    for (ptrdiff_t x = 0; x < count; x++)
        to[x] = from[2 * x];
}

static ep_image unpack_luma(device *device, const buffer_access *input)
{
    const int width = input->info->width, height = input->info->height;
    const guint first_luma = GST_VIDEO_INFO_COMP_POFFSET(input->info, 0);
    if (!device->luma)
        device->luma = g_byte_array_new();
    uint8_t *luma = g_byte_array_set_size(device->luma, (guint)(width * height))->data;
    for (int y = 0; y < height; y++)
        take_every_other(luma + y * width, buffer_row(input, 0, y) + first_luma, width);
    return ep_image_of(EP_FORMAT_GREY, width, height, luma, width);
}

static void fill_plane(const buffer_access *side, guint plane, int value)
{
    const size_t row_bytes = buffer_row_bytes(side, plane);
    const int rows = GST_VIDEO_INFO_COMP_HEIGHT(side->info, plane);
    if (side->planes[plane].stride == (ptrdiff_t)row_bytes)
        memset(buffer_row(side, plane, 0), value, row_bytes * (size_t)rows);
    else
        for (int y = 0; y < rows; y++)
            memset(buffer_row(side, plane, y), value, row_bytes);
}

/* For every frame, as an element downstream may have drawn on the pool's buffer since. */
static bool neutralise_chroma(const buffer_access *output, ep_error *error)
{
    const guint planes = GST_VIDEO_INFO_N_PLANES(output->info);
    buffer_access chroma = {
        .buffer = output->buffer, .info = output->info, .access = GST_MAP_WRITE};
    const bool is_open = buffer_open(&chroma, 1, planes, error);
    for (guint plane = 1; is_open && plane < planes; plane++)
        fill_plane(&chroma, plane, NEUTRAL_CHROMA);
    buffer_close(&chroma);
    return is_open;
}

static bool filter_luma(device *device, buffer_access *input, buffer_access *output,
                        ep_error *error)
{
    const bool is_packed = GST_VIDEO_INFO_COMP_PSTRIDE(input->info, 0) > 1;
    if (is_packed)
        input->imports = NULL;
    if (!buffer_open(input, 0, 1, error) || !buffer_open(output, 0, 1, error))
        return false;
    const ep_image from =
        is_packed ? unpack_luma(device, input) : buffer_image(input, EP_FORMAT_GREY);
    const ep_image to = buffer_image(output, EP_FORMAT_GREY);
    return ep_process_image(device->context, &from, &to, error) == EP_OK &&
           neutralise_chroma(output, error);
}

static buffer_access buffer_for(device *device, GstBuffer *buffer, const GstVideoInfo *info,
                                GstMapFlags access)
{
    return (buffer_access){.buffer = buffer,
                           .info = info,
                           .access = access,
                           .imports = &device->imports,
                           .context = device->context};
}

bool frame_filter(device *device, const GstVideoFilter *video, GstBuffer *input, GstBuffer *output,
                  ep_error *error)
{
    buffer_access from = buffer_for(device, input, &video->in_info, GST_MAP_READ);
    buffer_access to = buffer_for(device, output, &video->out_info, GST_MAP_WRITE);
    const bool is_done = device->filter.params.color ? filter_color(device, &from, &to, error)
                                                     : filter_luma(device, &from, &to, error);
    buffer_close(&to);
    buffer_close(&from);
    imports_end_frame(&device->imports);
    device->frames += is_done;
    return is_done;
}
