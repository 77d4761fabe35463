/* The two entry points that GStreamer looks for in libgstedgepipe.so. */
#include "gstreamer/bus.h"
#include "gstreamer/instance.h"

/*
 * GST_PLUGIN_DEFINE would name the headers' version, and a board's older GStreamer would then
 * refuse the plug-in. Nothing here needs more than 1.16.
 */
enum {
    OLDEST_MINOR_VERSION = 16
};

EP_API const GstPluginDesc *gst_plugin_edgepipe_get_desc(void);
EP_API void gst_plugin_edgepipe_register(void);

static gboolean add_element(GstPlugin *plugin)
{
    GST_DEBUG_CATEGORY_INIT(edgepipe_debug, "edgepipe", 0, "the edgepipe element");
    return gst_element_register(plugin, "edgepipe", GST_RANK_NONE, gst_edgepipe_get_type());
}

static const GstPluginDesc PLUGIN = {
    .major_version = 1,
    .minor_version = MIN(GST_VERSION_MINOR, OLDEST_MINOR_VERSION),
    .name = "edgepipe",
    .description = "Sobel and Canny edges, and gaussian blur, on a Mali GPU or the CPU",
    .plugin_init = add_element,
    .version = EP_VERSION,
    .license = GST_LICENSE_UNKNOWN,
    .source = "edgepipe",
    .package = "edgepipe",
    .origin = "edgepipe",
};

const GstPluginDesc *gst_plugin_edgepipe_get_desc(void)
{
    return &PLUGIN;
}

void gst_plugin_edgepipe_register(void)
{
    gst_plugin_register_static(PLUGIN.major_version, PLUGIN.minor_version, PLUGIN.name,
                               PLUGIN.description, PLUGIN.plugin_init, PLUGIN.version,
                               PLUGIN.license, PLUGIN.source, PLUGIN.package, PLUGIN.origin);
}
