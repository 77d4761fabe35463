#include "gstreamer/negotiation.h"

#include "gstreamer/buffer.h"
#include "gstreamer/bus.h"
#include "gstreamer/caps.h"
#include "gstreamer/downstream.h"
#include "gstreamer/heap.h"
#include "gstreamer/refusal.h"

static GstBaseTransformClass *base_class;

bool negotiation_take_changes(GstEdgepipe *self, ep_error *error)
{
    ep_params given;
    GST_OBJECT_LOCK(self);
    const bool has_changes = self->has_changes;
    const bool is_in_range =
        !has_changes || settings_to_params(self->settings, true, &given, error);
    const filter requested = self->requested;
    self->has_changes = !is_in_range;
    GST_OBJECT_UNLOCK(self);
    if (!has_changes || !is_in_range)
        return is_in_range;

    ep_error clash;
    if (ep_params_check(&given, &clash) != EP_OK) {
        g_autofree char *warning = g_strconcat("keeping the last filter: ", clash.message, NULL);
        post_log(GST_ELEMENT(self), EP_LOG_WARNING, warning);
    }
    if (mode_of(&requested.params) != mode_of(&self->next.params) ||
        requested.params.range != self->next.params.range ||
        requested.follows_caps != self->next.follows_caps ||
        filter_keeps_levels(&requested.params) != filter_keeps_levels(&self->next.params))
        gst_base_transform_reconfigure_src(GST_BASE_TRANSFORM(self));
    self->next = requested;
    return true;
}

/* Frames that pass through are allocated as the next element likes, so both sides must ask anew. */
static void pass_through(GstBaseTransform *base, bool is_wanted, bool is_playing)
{
    if (is_wanted == (bool)gst_base_transform_is_passthrough(base))
        return;
    gst_base_transform_set_passthrough(base, is_wanted);
    if (is_playing) {
        gst_base_transform_reconfigure_src(base);
        gst_base_transform_reconfigure_sink(base);
    }
}

static bool put_in_force(GstEdgepipe *self, const GstVideoInfo *input, const GstVideoInfo *output)
{
    if (!caps_formats_suit(GST_VIDEO_INFO_FORMAT(input), GST_VIDEO_INFO_FORMAT(output),
                           mode_of(&self->next.params)))
        return false;
    pass_through(GST_BASE_TRANSFORM(self), self->next.params.score, self->has_caps);
    GST_OBJECT_LOCK(self);
    self->in_force = self->next;
    self->has_caps = true;
    GST_OBJECT_UNLOCK(self);
    return true;
}

void negotiation_settle(GstEdgepipe *self)
{
    const bool has_asked = self->awaits_caps;
    self->awaits_caps = !put_in_force(self, &self->video.in_info, &self->video.out_info);
    if (!self->awaits_caps || has_asked)
        return;
    post_log(GST_ELEMENT(self), EP_LOG_WARNING,
             "keeping the last filter until the caps allow the new one's format");
    if (!downstream_holds_caps(GST_BASE_TRANSFORM_SRC_PAD(self)))
        gst_base_transform_reconfigure_sink(GST_BASE_TRANSFORM(self));
}

filter negotiation_filter(const GstEdgepipe *self)
{
    filter filter = self->in_force;
    if (filter.follows_caps && !filter_keeps_levels(&filter.params) &&
        self->video.out_info.colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235)
        filter.params.range = EP_RANGE_LIMITED;
    return filter;
}

/* A mode can come into force under caps that it would not offer, with another colorimetry. */
static GstCaps *add_current(GstCaps *offer, const GstBaseTransform *base, GstPadDirection direction,
                            const GstCaps *caps)
{
    const bool is_sink = direction == GST_PAD_SINK;
    g_autoptr(GstCaps) here = gst_pad_get_current_caps(is_sink ? base->sinkpad : base->srcpad);
    g_autoptr(GstCaps) across = gst_pad_get_current_caps(is_sink ? base->srcpad : base->sinkpad);
    return here && across && gst_caps_can_intersect(caps, here)
               ? gst_caps_merge(offer, gst_caps_ref(across))
               : offer;
}

/* While the mode is changing, the old caps stay on offer, so that the stream cannot break on it. */
static GstCaps *transform_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *caps,
                               GstCaps *allowed)
{
    GstEdgepipe *self = (GstEdgepipe *)base;
    GST_OBJECT_LOCK(self);
    /* Before the start, wrong values must not keep the pads from linking, or nothing names them. */
    ep_params wanted = self->requested.params;
    if (!self->has_caps)
        settings_to_params(self->settings, true, &wanted, NULL);
    const mode new_mode = mode_of(&wanted);
    const mode old_mode = self->has_caps ? mode_of(&self->in_force.params) : new_mode;
    GST_OBJECT_UNLOCK(self);

    g_autoptr(GstCaps) result = caps_across(caps, direction, new_mode);
    if (old_mode != new_mode)
        result = gst_caps_merge(result, caps_across(caps, direction, old_mode));
    else if (new_mode != MODE_GREY)
        result = add_current(result, base, direction, caps);
    return allowed ? gst_caps_intersect_full(allowed, result, GST_CAPS_INTERSECT_FIRST)
                   : gst_caps_ref(result);
}

/* NULL unless the output's caps are to stay as they are. */
static GstCaps *caps_to_keep(GstBaseTransform *base, const GstCaps *input,
                             const GstCaps *downstream)
{
    g_autoptr(GstCaps) old_input = gst_pad_get_current_caps(base->sinkpad);
    g_autoptr(GstCaps) output = gst_pad_get_current_caps(base->srcpad);
    const bool may_stay = old_input && output && gst_caps_is_equal(input, old_input) &&
                          gst_caps_can_intersect(output, downstream);
    return may_stay && downstream_holds_caps(base->srcpad) ? gst_caps_ref(output) : NULL;
}

static GstCaps *choose_output(GstBaseTransform *base, GstCaps *choices, const GstCaps *input,
                              const GstCaps *downstream, const filter *filter)
{
    ep_params wanted = filter->params;
    if (filter->follows_caps &&
        (caps_ask_for_limited(downstream) || downstream_encodes_video(base->srcpad)))
        wanted.range = EP_RANGE_LIMITED;
    return caps_choose_output(choices, input, downstream, &wanted);
}

static GstCaps *fixate_caps(GstBaseTransform *base, GstPadDirection direction, GstCaps *input,
                            GstCaps *choices)
{
    const GstEdgepipe *self = (GstEdgepipe *)base;
    if (direction != GST_PAD_SINK)
        return base_class->fixate_caps(base, direction, input, choices);
    g_autoptr(GstCaps) downstream = gst_pad_peer_query_caps(base->srcpad, NULL);
    GstCaps *kept = caps_to_keep(base, input, downstream);
    if (kept) {
        gst_caps_unref(choices);
        return kept;
    }
    g_autoptr(GstCaps) for_next = caps_across(input, GST_PAD_SINK, mode_of(&self->next.params));
    if (!gst_caps_can_intersect(choices, for_next))
        return choose_output(base, choices, input, downstream, &self->in_force);
    GstCaps *narrowed = gst_caps_intersect_full(choices, for_next, GST_CAPS_INTERSECT_FIRST);
    gst_caps_unref(choices);
    return choose_output(base, narrowed, input, downstream, &self->next);
}

static gboolean set_info(GstVideoFilter *video, GstCaps *input_caps, GstVideoInfo *input,
                         GstCaps *output_caps G_GNUC_UNUSED, GstVideoInfo *output)
{
    GstEdgepipe *self = (GstEdgepipe *)video;
    imports_drop_all(&self->device.imports);
    if (caps_are_compressed(input_caps)) {
        refusal_post(self, input_caps);
        return FALSE;
    }
    GST_OBJECT_LOCK(self);
    self->has_refused = false;
    GST_OBJECT_UNLOCK(self);
    return put_in_force(self, input, output) ||
           (self->has_caps &&
            caps_formats_suit(GST_VIDEO_INFO_FORMAT(input), GST_VIDEO_INFO_FORMAT(output),
                              mode_of(&self->in_force.params)));
}

static void offer_meta(GstQuery *query, GType api)
{
    if (!gst_query_find_allocation_meta(query, api, NULL))
        gst_query_add_allocation_meta(query, api, NULL);
}

/* Without these metas, a decoder would copy each frame to remove its padding. */
static gboolean propose_allocation(GstBaseTransform *base, GstQuery *decided, GstQuery *query)
{
    if (gst_base_transform_is_passthrough(base))
        return base_class->propose_allocation(base, NULL, query);
    GstCaps *caps;
    gst_query_parse_allocation(query, &caps, NULL);
    /* The base class offers a pool of ordinary memory, which would belie caps of dma-bufs. */
    if (!caps || (!caps_are_dmabuf(caps) && !base_class->propose_allocation(base, decided, query)))
        return FALSE;
    offer_meta(query, GST_VIDEO_META_API_TYPE);
    GstVideoInfo info;
    if (gst_video_info_from_caps(&info, caps) && buffer_takes_any_crop(&info))
        offer_meta(query, GST_VIDEO_CROP_META_API_TYPE);
    return TRUE;
}

static gboolean decide_allocation(GstBaseTransform *base, GstQuery *query)
{
    heap_offer(query, ((GstEdgepipe *)base)->device.params.sysfs_root);
    return base_class->decide_allocation(base, query);
}

static gboolean transform_meta(GstBaseTransform *base, GstBuffer *output, GstMeta *meta,
                               GstBuffer *input)
{
    if (meta->info->api == GST_VIDEO_CROP_META_API_TYPE)
        return !buffer_is_cropped_to(&GST_VIDEO_FILTER(base)->in_info, (GstVideoCropMeta *)meta);
    return base_class->transform_meta(base, output, meta, input);
}

/* With either query upstream asks for its buffers back, perhaps to free them. */
static gboolean answer_query(GstBaseTransform *base, GstPadDirection direction, GstQuery *query)
{
    const GstQueryType type = GST_QUERY_TYPE(query);
    if (direction == GST_PAD_SINK && (type == GST_QUERY_DRAIN || type == GST_QUERY_ALLOCATION))
        imports_drop_all(&((GstEdgepipe *)base)->device.imports);
    const gboolean is_answered = base_class->query(base, direction, query);
    if (direction == GST_PAD_SINK && type == GST_QUERY_ACCEPT_CAPS && is_answered)
        refusal_check_query((GstEdgepipe *)base, query);
    return is_answered;
}

void negotiation_install(GstVideoFilterClass *class)
{
    GstBaseTransformClass *transform = GST_BASE_TRANSFORM_CLASS(class);
    base_class = g_type_class_peek_parent(class);
    gst_element_class_add_pad_template(GST_ELEMENT_CLASS(class), caps_pad_template(GST_PAD_SINK));
    gst_element_class_add_pad_template(GST_ELEMENT_CLASS(class), caps_pad_template(GST_PAD_SRC));
    transform->transform_caps = transform_caps;
    transform->fixate_caps = fixate_caps;
    transform->propose_allocation = propose_allocation;
    transform->decide_allocation = decide_allocation;
    transform->transform_meta = transform_meta;
    transform->query = answer_query;
    class->set_info = set_info;
}
