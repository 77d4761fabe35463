#include "gstreamer/downstream.h"

#include <string.h>

typedef struct search {
    bool (*matches)(GstElement *element, GstPad *sink);
    bool is_found;
} search;

static gboolean search_from(GstPad *source, void *data)
{
    search *search = data;
    g_autoptr(GstPad) peer = gst_pad_get_peer(source);
    g_autoptr(GstElement) element = peer ? gst_pad_get_parent_element(peer) : NULL;
    if (element && search->matches(element, peer))
        search->is_found = true;
    else if (peer)
        gst_pad_forward(peer, search_from, search);
    return search->is_found;
}

static bool is_of_kind(GstElement *element, const char *word)
{
    const char *kind = gst_element_get_metadata(element, GST_ELEMENT_METADATA_KLASS);
    return kind && strstr(kind, word);
}

static bool is_muxer_with_caps(GstElement *element, GstPad *sink)
{
    return is_of_kind(element, "Muxer") && gst_pad_has_current_caps(sink);
}

/* Some JPEG encoders call themselves video encoders, and JPEG is always of full range. */
static bool gives_images(GstElement *element)
{
    GstPadTemplate *output = gst_element_get_pad_template(element, "src");
    g_autoptr(GstCaps) caps = output ? gst_pad_template_get_caps(output) : NULL;
    return caps && gst_caps_get_size(caps) > 0 &&
           g_str_has_prefix(gst_structure_get_name(gst_caps_get_structure(caps, 0)), "image/");
}

static bool is_video_encoder(GstElement *element, GstPad *sink G_GNUC_UNUSED)
{
    return is_of_kind(element, "Encoder") && is_of_kind(element, "Video") && !gives_images(element);
}

bool downstream_holds_caps(GstPad *source)
{
    return search_from(source, &(search){.matches = is_muxer_with_caps});
}

bool downstream_encodes_video(GstPad *source)
{
    return search_from(source, &(search){.matches = is_video_encoder});
}
