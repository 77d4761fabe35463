#include "gstreamer/bus.h"

GST_DEBUG_CATEGORY(edgepipe_debug);

bool refuse(ep_error *error, const char *format, ...)
{
    if (!error)
        return false;
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = EP_ERROR_ARGUMENT;
    return false;
}

static GstResourceError code_for(ep_status status)
{
    switch (status) {
    case EP_ERROR_ARGUMENT:
        return GST_RESOURCE_ERROR_SETTINGS;
    case EP_ERROR_MEMORY:
        return GST_RESOURCE_ERROR_NO_SPACE_LEFT;
    case EP_ERROR_NO_DEVICE:
        return GST_RESOURCE_ERROR_NOT_FOUND;
    case EP_ERROR_LOCK:
    case EP_ERROR_HOT:
        return GST_RESOURCE_ERROR_BUSY;
    default:
        return GST_RESOURCE_ERROR_FAILED;
    }
}

/* A message may quote a path or a driver, whose bytes need not be UTF-8. */
static void post(GstElement *element, GstMessageType type, ep_status status, const char *text)
{
    char *valid = g_utf8_make_valid(text, -1);
    /* Of an info message, gst-launch-1.0 prints only the text for debugging. */
    char *debug = type == GST_MESSAGE_INFO ? g_strdup(valid) : NULL;
    GstStructure *details = gst_structure_new("details", "status", G_TYPE_INT, status, NULL);
    gst_element_message_full_with_details(element, type, GST_RESOURCE_ERROR, (int)code_for(status),
                                          valid, debug, __FILE__, GST_FUNCTION, __LINE__, details);
}

GstFlowReturn post_failure(GstElement *element, const ep_error *error)
{
    if (error->status == EP_CANCELLED)
        return GST_FLOW_FLUSHING;
    post(element, GST_MESSAGE_ERROR, error->status, error->message);
    return GST_FLOW_ERROR;
}

void post_score(GstElement *element, double sharpness, GstClockTime timestamp)
{
    GstStructure *score = gst_structure_new("edgepipe-score", "sharpness", G_TYPE_DOUBLE, sharpness,
                                            "timestamp", G_TYPE_UINT64, timestamp, NULL);
    gst_element_post_message(element, gst_message_new_element(GST_OBJECT(element), score));
}

void post_log(GstElement *element, ep_log_level level, const char *message)
{
    GST_INFO_OBJECT(element, "%s", message);
    if (level != EP_LOG_DETAIL)
        post(element, level == EP_LOG_WARNING ? GST_MESSAGE_WARNING : GST_MESSAGE_INFO, EP_OK,
             message);
}
