#include "gstreamer/frame.h"

#include "gstreamer/buffer.h"

#include <string.h>

enum {
    NEUTRAL_CHROMA = 128
};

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

static buffer_access buffer_for(device *device, GstBuffer *buffer, const GstVideoInfo *info,
                                GstMapFlags access)
{
    const mode mode = mode_of(&device->filter.params);
    return (buffer_access){.buffer = buffer,
                           .info = info,
                           .access = access,
                           .imports = &device->imports,
                           .context = device->context,
                           .is_for_grey = mode == MODE_GREY || mode == MODE_SCORE};
}

static bool end_frame(device *device, buffer_access *input, bool is_done)
{
    buffer_close(input);
    imports_end_frame(&device->imports);
    device->frames += is_done;
    return is_done;
}

bool frame_filter(device *device, const GstVideoFilter *video, GstBuffer *input, GstBuffer *output,
                  ep_error *error)
{
    buffer_access from = buffer_for(device, input, &video->in_info, GST_MAP_READ);
    buffer_access to = buffer_for(device, output, &video->out_info, GST_MAP_WRITE);
    ep_image source, target;
    const bool is_done = buffer_open_image(&from, &source, error) &&
                         buffer_open_image(&to, &target, error) &&
                         ep_process_image(device->context, &source, &target, error) == EP_OK &&
                         (!to.is_for_grey || neutralise_chroma(&to, error));
    buffer_close(&to);
    return end_frame(device, &from, is_done);
}

bool frame_score(device *device, const GstVideoFilter *video, GstBuffer *input, double *sharpness,
                 ep_error *error)
{
    buffer_access from = buffer_for(device, input, &video->in_info, GST_MAP_READ);
    ep_image source;
    const bool is_done = buffer_open_image(&from, &source, error) &&
                         ep_score_image(device->context, &source, sharpness, error) == EP_OK;
    return end_frame(device, &from, is_done);
}
