#include "gstreamer/refusal.h"

#include "gstreamer/bus.h"
#include "gstreamer/caps.h"

typedef struct search {
    bool passes_any_element; /* and not only those that pass caps on as they are, like a queue */
    GstCaps *found;
} search;

/* Finds raw video's caps that a source pad has sent, and its peer has not taken. */
static gboolean search_link(GstPad *sink, search *search);

static gboolean search_further(GstPad *sink, void *data)
{
    search *search = data;
    return (search->passes_any_element || GST_PAD_IS_PROXY_CAPS(sink)) && search_link(sink, search);
}

static gboolean search_link(GstPad *sink, search *search)
{
    g_autoptr(GstPad) source = gst_pad_get_peer(sink);
    g_autoptr(GstCaps) sent = source ? gst_pad_get_current_caps(source) : NULL;
    g_autoptr(GstCaps) taken = gst_pad_get_current_caps(sink);
    if (sent && !gst_structure_has_name(gst_caps_get_structure(sent, 0), "video/x-raw"))
        return FALSE;
    if (sent && !(taken && gst_caps_is_equal(sent, taken)))
        search->found = gst_caps_ref(sent);
    else if (source)
        gst_pad_forward(source, search_further, search);
    return search->found != NULL;
}

static GstCaps *find_refused(GstEdgepipe *self, bool passes_any_element)
{
    search search = {.passes_any_element = passes_any_element};
    search_link(GST_BASE_TRANSFORM_SINK_PAD(self), &search);
    return search.found;
}

static char *explain(const GstCaps *caps, mode mode)
{
    if (caps_are_compressed(caps))
        return g_strdup("compressed frames cannot be filtered; turn the decoder's fbc or arm-afbc "
                        "property off");
    const char *format = gst_structure_get_string(gst_caps_get_structure(caps, 0), "format");
    if (format && !caps_take_input(gst_video_format_from_string(format), mode)) {
        g_autofree char *formats = caps_list_inputs(mode);
        return g_strdup_printf(
            "%s frames cannot be filtered%s; have the decoder or camera give one "
            "of %s, or put videoconvert before edgepipe",
            format,
            mode == MODE_COLOR     ? " in color"
            : mode == MODE_OVERLAY ? " with an overlay"
                                   : "",
            formats);
    }
    g_autofree char *text = gst_caps_to_string(caps);
    return g_strdup_printf("no frame gets through as %s; the elements around edgepipe must agree "
                           "on the size, and may need videoconvert between them",
                           text);
}

/* Upstream sends the caps again before each buffer, and one error is enough. */
void refusal_post(GstEdgepipe *self, const GstCaps *caps)
{
    GST_OBJECT_LOCK(self);
    const mode mode = mode_of(&self->requested.params);
    const bool has_posted = self->has_refused;
    self->has_refused = true;
    GST_OBJECT_UNLOCK(self);
    if (has_posted)
        return;
    g_autofree char *message = explain(caps, mode), *detail = gst_caps_to_string(caps);
    GST_ELEMENT_ERROR(self, STREAM, FORMAT, ("%s", message), ("%s", detail));
}

void refusal_check_query(GstEdgepipe *self, GstQuery *query)
{
    GstCaps *caps;
    gboolean is_accepted;
    gst_query_parse_accept_caps(query, &caps);
    gst_query_parse_accept_caps_result(query, &is_accepted);
    g_autoptr(GstCaps) refused = is_accepted ? NULL : find_refused(self, false);
    if (refused && gst_caps_is_equal(refused, caps))
        refusal_post(self, refused);
}

void refusal_check_at_end(GstEdgepipe *self)
{
    g_autoptr(GstCaps) refused = find_refused(self, true);
    if (refused)
        refusal_post(self, refused);
}
