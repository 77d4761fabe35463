#include "gstreamer/caps.h"

#include <gst/allocators/allocators.h>

/* A bit for each mode that takes the format, and one more. */
enum {
    ANY_INPUT = 1 << MODE_GREY | 1 << MODE_SCORE,
    PAINTABLE = ANY_INPUT | 1 << MODE_OVERLAY,
    EVERY_MODE = PAINTABLE | 1 << MODE_COLOR,
    GREY_OUTPUT = 1 << (MODE_SCORE + 1),
};

/* In the order of preference. */
static const struct format {
    GstVideoFormat format;
    unsigned uses;
    ep_format layout;
} FORMATS[] = {
    {GST_VIDEO_FORMAT_GRAY8, EVERY_MODE | GREY_OUTPUT, EP_FORMAT_GREY},
    {GST_VIDEO_FORMAT_NV12, EVERY_MODE | GREY_OUTPUT, EP_FORMAT_NV12},
    {GST_VIDEO_FORMAT_I420, EVERY_MODE | GREY_OUTPUT, EP_FORMAT_I420},
    {GST_VIDEO_FORMAT_NV21, EVERY_MODE, EP_FORMAT_NV21},
    {GST_VIDEO_FORMAT_NV16, EVERY_MODE, EP_FORMAT_NV16},
    {GST_VIDEO_FORMAT_NV24, EVERY_MODE, EP_FORMAT_NV24},
    {GST_VIDEO_FORMAT_YV12, EVERY_MODE, EP_FORMAT_I420},
    {GST_VIDEO_FORMAT_Y42B, EVERY_MODE, EP_FORMAT_I422},
    {GST_VIDEO_FORMAT_Y444, EVERY_MODE, EP_FORMAT_I444},
    {GST_VIDEO_FORMAT_YUY2, PAINTABLE, EP_FORMAT_YUYV},
    {GST_VIDEO_FORMAT_UYVY, PAINTABLE, EP_FORMAT_UYVY},
    {GST_VIDEO_FORMAT_RGB, EVERY_MODE, EP_FORMAT_RGB},
    {GST_VIDEO_FORMAT_BGR, EVERY_MODE, EP_FORMAT_BGR},
    {GST_VIDEO_FORMAT_RGBA, EVERY_MODE, EP_FORMAT_RGBA},
    {GST_VIDEO_FORMAT_BGRA, EVERY_MODE, EP_FORMAT_BGRA},
    {GST_VIDEO_FORMAT_RGBx, EVERY_MODE, EP_FORMAT_RGBA},
    {GST_VIDEO_FORMAT_BGRx, EVERY_MODE, EP_FORMAT_BGRA},
    {GST_VIDEO_FORMAT_P010_10LE, ANY_INPUT, EP_FORMAT_P010},
    {GST_VIDEO_FORMAT_NV12_10LE40, ANY_INPUT, EP_FORMAT_NV15},
    {GST_VIDEO_FORMAT_GRAY16_LE, ANY_INPUT, EP_FORMAT_GREY16},
};

static struct format look_up(GstVideoFormat format)
{
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (FORMATS[i].format == format)
            return FORMATS[i];
    return (struct format){0};
}

static unsigned use_of(GstPadDirection direction, mode mode)
{
    return direction == GST_PAD_SRC && mode == MODE_GREY ? GREY_OUTPUT : 1U << mode;
}

static void set_formats(GstStructure *structure, unsigned uses)
{
    GValue list = G_VALUE_INIT;
    g_value_init(&list, GST_TYPE_LIST);
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++) {
        if (!(FORMATS[i].uses & uses))
            continue;
        GValue name = G_VALUE_INIT;
        g_value_init(&name, G_TYPE_STRING);
        g_value_set_static_string(&name, gst_video_format_to_string(FORMATS[i].format));
        gst_value_list_append_and_take_value(&list, &name);
    }
    gst_structure_take_value(structure, "format", &list);
}

static GstStructure *any_video_for(unsigned uses)
{
    GstStructure *structure = gst_structure_new(
        "video/x-raw", "width", GST_TYPE_INT_RANGE, 1, EP_MAX_SIDE, "height", GST_TYPE_INT_RANGE, 1,
        EP_MAX_SIDE, "framerate", GST_TYPE_FRACTION_RANGE, 0, 1, G_MAXINT, 1, NULL);
    set_formats(structure, uses);
    return structure;
}

/*
 * Takes over the structure. Only the input may promise dma-bufs, as a new picture's memory is up to
 * the next element's pool.
 */
static GstCaps *add_for_pad(GstCaps *caps, GstStructure *structure, GstPadDirection direction)
{
    caps = gst_caps_merge_structure(caps, gst_structure_copy(structure));
    if (direction == GST_PAD_SINK)
        return gst_caps_merge_structure_full(
            caps, structure, gst_caps_features_new(GST_CAPS_FEATURE_MEMORY_DMABUF, NULL));
    gst_structure_free(structure);
    return caps;
}

static GstCaps *any_input(void)
{
    return add_for_pad(gst_caps_new_empty(), any_video_for(ANY_INPUT), GST_PAD_SINK);
}

/* A score passes on whatever comes in. */
GstPadTemplate *caps_pad_template(GstPadDirection direction)
{
    g_autoptr(GstCaps) caps = any_input();
    GST_MINI_OBJECT_FLAG_SET(caps, GST_MINI_OBJECT_FLAG_MAY_BE_LEAKED);
    return gst_pad_template_new(direction == GST_PAD_SINK ? "sink" : "src", direction,
                                GST_PAD_ALWAYS, caps);
}

GstCaps *caps_across(const GstCaps *caps, GstPadDirection direction, mode mode)
{
    if (mode == MODE_SCORE) {
        g_autoptr(GstCaps) given = gst_caps_copy(caps), inputs = any_input();
        return gst_caps_intersect_full(given, inputs, GST_CAPS_INTERSECT_FIRST);
    }
    const GstPadDirection other = direction == GST_PAD_SINK ? GST_PAD_SRC : GST_PAD_SINK;
    g_autoptr(GstStructure) usable = any_video_for(use_of(direction, mode));
    GstCaps *result = gst_caps_new_empty();
    for (guint i = 0; i < gst_caps_get_size(caps); i++) {
        GstStructure *structure = gst_structure_intersect(gst_caps_get_structure(caps, i), usable);
        if (!structure)
            continue;
        if (mode == MODE_GREY) {
            set_formats(structure, use_of(other, mode));
            gst_structure_remove_fields(structure, "colorimetry", "chroma-site", NULL);
        }
        result = add_for_pad(result, structure, other);
    }
    return result;
}

/* Narrows the caps to a field's value, if they allow it. */
static bool prefer(GstCaps **caps, const char *field, const char *value)
{
    if (!value)
        return false;
    g_autoptr(GstCaps) wish = gst_caps_new_simple("video/x-raw", field, G_TYPE_STRING, value, NULL);
    if (!gst_caps_can_intersect(*caps, wish))
        return false;
    g_autoptr(GstCaps) wider = *caps;
    *caps = gst_caps_intersect_full(wider, wish, GST_CAPS_INTERSECT_FIRST);
    return true;
}

/* Only the very first is a preference: an element that takes everything lists GRAY8 last. */
static const char *first_choice(const GstCaps *caps, const char *field)
{
    const GValue *value = gst_caps_get_size(caps) > 0
                              ? gst_structure_get_value(gst_caps_get_structure(caps, 0), field)
                              : NULL;
    if (value && GST_VALUE_HOLDS_LIST(value) && gst_value_list_get_size(value) > 0)
        value = gst_value_list_get_value(value, 0);
    return value && G_VALUE_HOLDS_STRING(value) ? g_value_get_string(value) : NULL;
}

bool caps_ask_for_limited(const GstCaps *downstream)
{
    const char *name = first_choice(downstream, "colorimetry");
    GstVideoColorimetry colorimetry;
    return name && gst_video_colorimetry_from_string(&colorimetry, name) &&
           colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235;
}

/* A next element that insists on other colorimetry has its way. */
static void prefer_colorimetry(GstCaps **choices, const GstCaps *input, const ep_params *filter)
{
    GstVideoInfo from, as_yuv;
    if (!gst_video_info_from_caps(&from, input) ||
        !gst_video_info_set_format(&as_yuv, GST_VIDEO_FORMAT_NV12, (guint)from.width,
                                   (guint)from.height))
        return;
    GstVideoColorimetry best = GST_VIDEO_INFO_IS_YUV(&from) ? from.colorimetry : as_yuv.colorimetry;
    const bool limits = !filter_keeps_levels(filter) && filter->range == EP_RANGE_LIMITED;
    /* GStreamer's default for the size is of limited range, and every encoder takes it. */
    g_autofree char *second_name =
        gst_video_colorimetry_to_string(limits ? &as_yuv.colorimetry : &best);
    best.range = filter_keeps_levels(filter) ? from.colorimetry.range
                 : limits                    ? GST_VIDEO_COLOR_RANGE_16_235
                                             : GST_VIDEO_COLOR_RANGE_0_255;
    g_autofree char *best_name = gst_video_colorimetry_to_string(&best);
    if (!prefer(choices, "colorimetry", best_name))
        prefer(choices, "colorimetry", second_name);
}

GstCaps *caps_choose_output(GstCaps *choices, const GstCaps *input, const GstCaps *downstream,
                            const ep_params *filter)
{
    if (mode_of(filter) == MODE_GREY) {
        if (!prefer(&choices, "format", first_choice(downstream, "format")))
            prefer(&choices, "format", "GRAY8");
        prefer_colorimetry(&choices, input, filter);
    }
    return gst_caps_is_empty(choices) ? choices : gst_caps_fixate(choices);
}

bool caps_take_input(GstVideoFormat format, mode mode)
{
    return look_up(format).uses & use_of(GST_PAD_SINK, mode);
}

char *caps_list_inputs(mode mode)
{
    GString *list = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(FORMATS); i++)
        if (caps_take_input(FORMATS[i].format, mode))
            g_string_append_printf(list, "%s%s", list->len ? ", " : "",
                                   gst_video_format_to_string(FORMATS[i].format));
    return g_string_free(list, FALSE);
}

bool caps_formats_suit(GstVideoFormat input, GstVideoFormat output, mode mode)
{
    return caps_take_input(input, mode) &&
           (mode == MODE_GREY ? (look_up(output).uses & GREY_OUTPUT) != 0 : input == output);
}

bool caps_are_dmabuf(const GstCaps *caps)
{
    return gst_caps_features_contains(gst_caps_get_features(caps, 0),
                                      GST_CAPS_FEATURE_MEMORY_DMABUF);
}

/* Rockchip's decoder calls its compressed frames NV12 too, and adds one of these fields. */
bool caps_are_compressed(const GstCaps *caps)
{
    const GstStructure *structure = gst_caps_get_structure(caps, 0);
    int afbc = 0, rfbc = 0;
    gst_structure_get_int(structure, "arm-afbc", &afbc);
    gst_structure_get_int(structure, "rfbc", &rfbc);
    return afbc || rfbc;
}

ep_format caps_layout(GstVideoFormat format)
{
    return look_up(format).layout;
}
