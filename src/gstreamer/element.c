/* The element's life: its properties, its states, and the frames and events that reach it. */
#include "gstreamer/bus.h"
#include "gstreamer/frame.h"
#include "gstreamer/negotiation.h"
#include "gstreamer/refusal.h"

/* NOLINTNEXTLINE(performance-no-int-to-ptr): the cast is GLib's */
G_DEFINE_TYPE(GstEdgepipe, gst_edgepipe, GST_TYPE_VIDEO_FILTER)

static guint stats_id;

static void set_property(GObject *object, guint id, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED)
{
    GstEdgepipe *self = (GstEdgepipe *)object;
    ep_params params;
    GST_OBJECT_LOCK(self);
    if (settings_set(self->settings, id, value)) {
        self->has_changes = true;
        if (settings_to_params(self->settings, true, &params, NULL) &&
            ep_params_check(&params, NULL) == EP_OK)
            self->requested = (filter){params, self->requested.serial + 1,
                                       settings_range_is_auto(self->settings)};
    }
    GST_OBJECT_UNLOCK(self);
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED)
{
    GstEdgepipe *self = (GstEdgepipe *)object;
    GST_OBJECT_LOCK(self);
    if (id == stats_id)
        g_value_take_boxed(value, device_stats(&self->device));
    else
        settings_get(self->settings, id, value);
    GST_OBJECT_UNLOCK(self);
}

static gboolean start(GstBaseTransform *base)
{
    GstEdgepipe *self = (GstEdgepipe *)base;
    ep_error error;
    GST_OBJECT_LOCK(self);
    const bool is_valid = device_start(&self->device, GST_ELEMENT(self), self->settings, &error);
    self->in_force = self->next = self->requested;
    self->has_changes = self->has_refused = self->awaits_caps = false;
    GST_OBJECT_UNLOCK(self);
    if (!is_valid)
        post_failure(GST_ELEMENT(self), &error);
    return is_valid;
}

static gboolean stop(GstBaseTransform *base)
{
    GstEdgepipe *self = (GstEdgepipe *)base;
    device_stop(&self->device);
    gst_base_transform_set_passthrough(base, FALSE);
    GST_OBJECT_LOCK(self);
    self->has_caps = false;
    GST_OBJECT_UNLOCK(self);
    return TRUE;
}

/* stop() is called only once the streaming thread has left, so its wait must end here. */
static GstStateChangeReturn change_state(GstElement *element, GstStateChange change)
{
    if (change == GST_STATE_CHANGE_PAUSED_TO_READY)
        ((GstEdgepipe *)element)->device.is_stopping = true;
    return GST_ELEMENT_CLASS(gst_edgepipe_parent_class)->change_state(element, change);
}

static gboolean take_event(GstBaseTransform *base, GstEvent *event)
{
    GstEdgepipe *self = (GstEdgepipe *)base;
    const GstEventType type = GST_EVENT_TYPE(event);
    if (type == GST_EVENT_FLUSH_START || type == GST_EVENT_FLUSH_STOP)
        self->device.is_flushing = type == GST_EVENT_FLUSH_START;
    else if (type == GST_EVENT_CAPS)
        negotiation_take_changes(self, NULL);
    else if (type == GST_EVENT_EOS)
        refusal_check_at_end(self);
    return GST_BASE_TRANSFORM_CLASS(gst_edgepipe_parent_class)->sink_event(base, event);
}

/* Readies the device for a frame. One that is to pass through is scored here. */
static GstFlowReturn meet_frame(GstEdgepipe *self, GstBuffer *input)
{
    if (!self->video.negotiated)
        return GST_FLOW_NOT_NEGOTIATED;
    negotiation_settle(self);
    const filter filter = negotiation_filter(self);
    ep_error error;
    if (!device_prepare(&self->device, &filter, &error))
        return post_failure(GST_ELEMENT(self), &error);
    if (!filter.params.score)
        return GST_FLOW_OK;
    double sharpness;
    if (!frame_score(&self->device, &self->video, input, &sharpness, &error))
        return post_failure(GST_ELEMENT(self), &error);
    post_score(GST_ELEMENT(self), sharpness, GST_BUFFER_PTS(input));
    return GST_FLOW_OK;
}

/* The base class negotiates again within this call, so a change reaches this very frame. */
static GstFlowReturn take_buffer(GstBaseTransform *base, gboolean is_discont, GstBuffer *buffer)
{
    const GstClockTime time =
        base->segment.format == GST_FORMAT_TIME
            ? gst_segment_to_stream_time(&base->segment, GST_FORMAT_TIME, GST_BUFFER_PTS(buffer))
            : GST_CLOCK_TIME_NONE;
    if (GST_CLOCK_TIME_IS_VALID(time))
        gst_object_sync_values(GST_OBJECT(base), time);
    ep_error error;
    if (!negotiation_take_changes((GstEdgepipe *)base, &error)) {
        gst_buffer_unref(buffer);
        return post_failure(GST_ELEMENT(base), &error);
    }
    GstFlowReturn flow = GST_BASE_TRANSFORM_CLASS(gst_edgepipe_parent_class)
                             ->submit_input_buffer(base, is_discont, buffer);
    if (flow == GST_FLOW_OK && base->queued_buf)
        flow = meet_frame((GstEdgepipe *)base, base->queued_buf);
    if (flow != GST_FLOW_OK)
        gst_clear_buffer(&base->queued_buf);
    return flow;
}

/* In place of GstVideoFilter's, which maps both buffers even where a GPU could import them. */
static GstFlowReturn transform(GstBaseTransform *base, GstBuffer *input, GstBuffer *output)
{
    GstEdgepipe *self = (GstEdgepipe *)base;
    ep_error error;
    if (frame_filter(&self->device, &self->video, input, output, &error))
        return GST_FLOW_OK;
    return post_failure(GST_ELEMENT(self), &error);
}

static void finalize(GObject *object)
{
    GstEdgepipe *self = (GstEdgepipe *)object;
    device_stop(&self->device);
    g_array_unref(self->settings);
    G_OBJECT_CLASS(gst_edgepipe_parent_class)->finalize(object);
}

static void gst_edgepipe_init(GstEdgepipe *self)
{
    self->settings = settings_new(NULL);
    ep_params_init(&self->requested.params);
    self->requested.follows_caps = true;
    gst_base_transform_set_gap_aware(GST_BASE_TRANSFORM(self), TRUE);
    gst_base_transform_set_prefer_passthrough(GST_BASE_TRANSFORM(self), FALSE);
}

static void gst_edgepipe_class_init(GstEdgepipeClass *class)
{
    GObjectClass *object = G_OBJECT_CLASS(class);
    object->set_property = set_property;
    object->get_property = get_property;
    object->finalize = finalize;
    stats_id = settings_install(object);
    g_object_class_install_property(
        object, stats_id,
        g_param_spec_boxed("stats", "stats", "The device, and counts since the start",
                           GST_TYPE_STRUCTURE, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS));

    GstElementClass *element = GST_ELEMENT_CLASS(class);
    element->change_state = change_state;
    gst_element_class_set_static_metadata(
        element, "Edge detector and blur", "Filter/Effect/Video",
        "Finds sobel or Canny edges, blurs, or scores sharpness, on a Mali GPU or the CPU",
        "The edgepipe developers");

    GstBaseTransformClass *base = GST_BASE_TRANSFORM_CLASS(class);
    base->start = start;
    base->stop = stop;
    base->sink_event = take_event;
    base->submit_input_buffer = take_buffer;
    base->transform = transform;
    base->transform_ip = NULL; /* or GstVideoFilter would ask for work in place */
    negotiation_install(&class->video);
}
