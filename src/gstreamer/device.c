#include "gstreamer/device.h"

#include "gstreamer/bus.h"

static void on_log(void *user, ep_log_level level, const char *message)
{
    post_log(((device *)user)->element, level, message);
}

static bool is_cancelled(void *user)
{
    const device *device = user;
    return device->is_flushing || device->is_stopping;
}

bool device_start(device *device, GstElement *element, const settings *settings, ep_error *error)
{
    g_clear_pointer(&device->settings, g_array_unref);
    device->settings = settings_new(settings);
    device->element = element;
    device->is_flushing = device->is_stopping = false;
    device->frames = device->imports.total = 0;
    if (!settings_to_params(device->settings, false, &device->params, error) ||
        ep_params_check(&device->params, error) != EP_OK)
        return false;
    device->params.share_matching = true;
    device->params.ways = 1 << EP_WAY_PLAIN; /* most pipelines never send a dma-buf */
    device->params.log = on_log;
    device->params.cancelled = is_cancelled;
    device->params.user = device;
    return true;
}

static ep_context *swap_context(device *device, ep_context *context)
{
    GST_OBJECT_LOCK(device->element);
    ep_context *replaced = device->context;
    device->context = context;
    GST_OBJECT_UNLOCK(device->element);
    return replaced;
}

/* The filter may have changed since the start, and the other options are as they were then. */
static bool open_context(device *device, const ep_params *filter, ep_error *error)
{
    copy_filter(filter, &device->params);
    ep_context *context;
    if (ep_open(&device->params, &context, error) != EP_OK)
        return false;
    swap_context(device, context);
    return true;
}

bool device_prepare(device *device, const filter *filter, ep_error *error)
{
    if (device->context && filter->serial == device->filter.serial &&
        filter->params.range == device->filter.params.range)
        return true;
    const bool is_ready = device->context
                              ? ep_set_filter(device->context, &filter->params, error) == EP_OK
                              : open_context(device, &filter->params, error);
    if (is_ready)
        device->filter = *filter;
    return is_ready;
}

void device_stop(device *device)
{
    imports_drop_all(&device->imports);
    if (device->context) {
        g_autoptr(GstStructure) stats = device_stats(device);
        GST_INFO_OBJECT(device->element, "%" GST_PTR_FORMAT, (void *)stats);
        ep_context *context = swap_context(device, NULL);
        ep_close(&context);
    }
    g_clear_pointer(&device->settings, g_array_unref);
}

GstStructure *device_stats(const device *device)
{
    GstStructure *stats =
        gst_structure_new("stats", "frames", G_TYPE_UINT64, (guint64)device->frames,
                          "imported-buffers", G_TYPE_UINT64, (guint64)device->imports.total, NULL);
    if (!device->context)
        return stats;
    ep_info info;
    ep_get_info(device->context, &info);
    gst_structure_set(stats, "copied-frames", G_TYPE_UINT64, info.copied_frames, "device-name",
                      G_TYPE_STRING, info.device_name, "backend", G_TYPE_STRING, info.backend,
                      "reason", G_TYPE_STRING, info.reason, "paced-seconds", G_TYPE_DOUBLE,
                      info.paced_seconds, "paused-seconds", G_TYPE_DOUBLE, info.paused_seconds,
                      NULL);
    return stats;
}
