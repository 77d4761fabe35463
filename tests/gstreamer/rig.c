#include "gstreamer/rig.h"

rig rig_start(const char *properties, const char *input_caps, const char *output_caps)
{
    g_autofree char *line = g_strconcat(
        "edgepipe device=cpu sysfs-root=/nonexistent state-dir=/nonexistent ", properties, NULL);
    GError *error = NULL;
    rig rig = {.element = gst_parse_launch(line, &error), .bus = gst_bus_new()};
    if (error)
        fail_msg("%s", error->message);
    gst_object_ref_sink(rig.element);
    gst_element_set_bus(rig.element, rig.bus);
    rig.harness = gst_harness_new_with_element(rig.element, "sink", "src");
    if (output_caps)
        gst_harness_set_sink_caps_str(rig.harness, output_caps);
    rig_set_input(&rig, input_caps);
    ep_params_init(&rig.expected);
    return rig;
}

void rig_stop(rig *rig)
{
    gst_harness_teardown(rig->harness);
    gst_bus_set_flushing(rig->bus, TRUE);
    gst_object_unref(rig->bus);
    assert_int_equal(GST_OBJECT_REFCOUNT_VALUE(rig->element), 1);
    gst_object_unref(rig->element);
}

void rig_set_input(rig *rig, const char *caps)
{
    GstCaps *parsed = gst_caps_from_string(caps);
    assert_true(gst_video_info_from_caps(&rig->input, parsed));
    rig->whole = rig->input;
    gst_harness_set_src_caps(rig->harness, parsed);
}

void rig_restart_stream(rig *rig)
{
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    assert_true(gst_harness_push_event(rig->harness, gst_event_new_segment(&segment)));
}

static GstPadProbeReturn offer_pool(GstPad *pad G_GNUC_UNUSED, GstPadProbeInfo *info, void *pool)
{
    GstQuery *query = GST_PAD_PROBE_INFO_QUERY(info);
    if (GST_QUERY_TYPE(query) != GST_QUERY_ALLOCATION)
        return GST_PAD_PROBE_OK;
    GstCaps *caps;
    GstVideoInfo video;
    GstAllocator *allocator;
    gst_query_parse_allocation(query, &caps, NULL);
    assert_true(gst_video_info_from_caps(&video, caps));
    GstStructure *config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_get_allocator(config, &allocator, NULL);
    gst_query_add_allocation_param(query, allocator, &(GstAllocationParams){0});
    gst_structure_free(config);
    gst_query_add_allocation_pool(query, pool, (guint)video.size, 0, 0);
    gst_query_add_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL);
    return GST_PAD_PROBE_HANDLED;
}

GstBufferPool *rig_offer_pool(rig *rig, GstAllocator *allocator)
{
    const GstVideoAlignment alignment = {.padding_right = 64, .padding_bottom = 10};
    GstBufferPool *pool = gst_video_buffer_pool_new();
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(rig->harness->sinkpad);
    GstStructure *config = gst_buffer_pool_get_config(pool);
    gst_buffer_pool_config_set_params(config, caps, (guint)rig_output(rig).size, 0, 0);
    gst_buffer_pool_config_set_allocator(config, allocator, &(GstAllocationParams){0});
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_META);
    gst_buffer_pool_config_add_option(config, GST_BUFFER_POOL_OPTION_VIDEO_ALIGNMENT);
    gst_buffer_pool_config_set_video_alignment(config, &alignment);
    assert_true(gst_buffer_pool_set_config(pool, config));
    gst_pad_add_probe(rig->harness->sinkpad, GST_PAD_PROBE_TYPE_QUERY_DOWNSTREAM, offer_pool, pool,
                      gst_object_unref);
    assert_true(gst_harness_push_upstream_event(rig->harness, gst_event_new_reconfigure()));
    return pool;
}

GstVideoInfo padded(const GstVideoInfo *info, guint right, guint bottom)
{
    GstVideoInfo layout = *info;
    GstVideoAlignment alignment = {.padding_right = right, .padding_bottom = bottom};
    assert_true(gst_video_info_align(&layout, &alignment));
    return layout;
}

GstBuffer *noise_buffer(const GstVideoInfo *layout, GstAllocator *allocator)
{
    static uint64_t seed = 1;
    GstBuffer *buffer = gst_buffer_new_allocate(allocator, layout->size, NULL);
    GstMapInfo map;
    assert_true(gst_buffer_map(buffer, &map, GST_MAP_WRITE));
    for (size_t i = 0; i < map.size; i++)
        map.data[i] = (uint8_t)random_below(&seed, 256);
    gst_buffer_unmap(buffer, &map);
    return buffer;
}

void add_video_meta(GstBuffer *buffer, const GstVideoInfo *layout)
{
    GstVideoInfo copy = *layout;
    gst_buffer_add_video_meta_full(buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_INFO_FORMAT(layout),
                                   (guint)layout->width, (guint)layout->height,
                                   GST_VIDEO_INFO_N_PLANES(layout), copy.offset, copy.stride);
}

/* Packs a component of the rectangle at (left, top). GStreamer, not the element, finds it. */
static uint8_t *read_component(GstBuffer *buffer, GstVideoInfo whole, int component,
                               const GstVideoRectangle *area)
{
    GstVideoFrame frame;
    assert_true(gst_video_frame_map(&frame, &whole, buffer, GST_MAP_READ));
    const uint8_t *first = GST_VIDEO_FRAME_COMP_DATA(&frame, component);
    uint8_t *samples = g_malloc0((size_t)area->w * (size_t)area->h);
    for (int y = 0; y < area->h; y++)
        for (int x = 0; x < area->w; x++)
            samples[y * area->w + x] =
                first[(area->y + y) * GST_VIDEO_FRAME_COMP_STRIDE(&frame, component) +
                      (area->x + x) * GST_VIDEO_FRAME_COMP_PSTRIDE(&frame, component)];
    gst_video_frame_unmap(&frame);
    return samples;
}

/* OpenCV's weights, in 15 bits. */
static uint8_t *read_grey(GstBuffer *buffer, GstVideoInfo whole, const GstVideoRectangle *area)
{
    uint8_t *first = read_component(buffer, whole, 0, area);
    if (!GST_VIDEO_INFO_IS_RGB(&whole))
        return first;
    uint8_t *green = read_component(buffer, whole, 1, area);
    uint8_t *blue = read_component(buffer, whole, 2, area);
    for (int i = 0; i < area->w * area->h; i++)
        first[i] = (uint8_t)((9798 * first[i] + 19235 * green[i] + 3735 * blue[i] + 16384) >> 15);
    g_free(green);
    g_free(blue);
    return first;
}

static void assert_component(const rig *rig, GstBuffer *input, GstBuffer *output, int component)
{
    const GstVideoInfo info = rig_output(rig);
    GstVideoRectangle area = {.w = GST_VIDEO_INFO_COMP_WIDTH(&info, component),
                              .h = GST_VIDEO_INFO_COMP_HEIGHT(&info, component)};
    const size_t size = (size_t)area.w * (size_t)area.h;
    uint8_t *found = read_component(output, info, component, &area);
    uint8_t *expected = memset(g_malloc(size), 128, size);
    const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(input);
    if (crop && rig->whole.width != rig->input.width) {
        area.x = (int)crop->x >> info.finfo->w_sub[component];
        area.y = (int)crop->y >> info.finfo->h_sub[component];
    }
    if (component == 0 || rig->expects_color) {
        g_autofree uint8_t *given = rig->expects_color
                                        ? read_component(input, rig->whole, component, &area)
                                        : read_grey(input, rig->whole, &area);
        ep_params params = rig->expected;
        params.edges = rig->expects_color ? EP_EDGES_NONE : params.edges;
        reference_filter(&params, area.w, area.h, given, expected);
    }
    const bool is_right = memcmp(found, expected, size) == 0;
    g_free(found);
    g_free(expected);
    if (!is_right)
        fail_msg("component %d is wrong from %s to %s at %dx%d", component,
                 GST_VIDEO_INFO_NAME(&rig->input), GST_VIDEO_INFO_NAME(&info), info.width,
                 info.height);
}

void assert_filtered(const rig *rig, GstBuffer *input, GstBuffer *output)
{
    const GstVideoInfo info = rig_output(rig);
    assert_int_equal(info.width, rig->input.width);
    assert_int_equal(info.height, rig->input.height);
    if (rig->expects_color)
        assert_int_equal(GST_VIDEO_INFO_FORMAT(&info), GST_VIDEO_INFO_FORMAT(&rig->input));
    for (int component = 0; component < (int)GST_VIDEO_INFO_N_COMPONENTS(&info); component++)
        assert_component(rig, input, output, component);
}

GstBuffer *rig_filter(rig *rig, GstBuffer *input)
{
    assert_int_equal(gst_harness_push(rig->harness, gst_buffer_ref(input)), GST_FLOW_OK);
    GstBuffer *output = gst_harness_try_pull(rig->harness);
    assert_non_null(output);
    assert_filtered(rig, input, output);
    gst_buffer_unref(input);
    return output;
}

void rig_check(rig *rig, GstBuffer *input)
{
    gst_buffer_unref(rig_filter(rig, input));
}

void rig_check_noise(rig *rig)
{
    rig_check(rig, noise_buffer(&rig->input, NULL));
}

double rig_score(rig *rig, GstBuffer *input)
{
    assert_int_equal(gst_harness_push(rig->harness, input), GST_FLOW_OK);
    g_autoptr(GstBuffer) output = gst_harness_try_pull(rig->harness);
    assert_ptr_equal(output, input);
    g_autoptr(GstMessage) message = gst_bus_pop_filtered(rig->bus, GST_MESSAGE_ELEMENT);
    assert_true(message && gst_message_has_name(message, "edgepipe-score"));
    double sharpness;
    GstClockTime timestamp;
    assert_true(gst_structure_get(gst_message_get_structure(message), "sharpness", G_TYPE_DOUBLE,
                                  &sharpness, "timestamp", G_TYPE_UINT64, &timestamp, NULL));
    assert_int_equal(timestamp, GST_BUFFER_PTS(output));
    return sharpness;
}

GstVideoInfo rig_output(const rig *rig)
{
    g_autoptr(GstCaps) caps = gst_pad_get_current_caps(rig->harness->sinkpad);
    GstVideoInfo info;
    assert_non_null(caps);
    assert_true(gst_video_info_from_caps(&info, caps));
    return info;
}

guint64 rig_count(const rig *rig, const char *name)
{
    g_autoptr(GstStructure) stats = NULL;
    guint64 count;
    g_object_get(rig->element, "stats", &stats, NULL);
    assert_true(gst_structure_get_uint64(stats, name, &count));
    return count;
}

static char *text_of(GstMessage *message)
{
    g_autoptr(GError) error = NULL;
    gst_structure_get(gst_message_get_structure(message), "gerror", G_TYPE_ERROR, &error, NULL);
    return g_strdup(error->message);
}

void assert_message(const rig *rig, GstMessageType type, const char *words)
{
    g_autoptr(GstMessage) message = gst_bus_timed_pop_filtered(rig->bus, 60 * GST_SECOND, type);
    assert_non_null(message);
    g_autofree char *text = text_of(message);
    if (!strstr(text, words))
        fail_msg("\"%s\" is not in \"%s\"", words, text);
}

void assert_no_message(const rig *rig, GstMessageType types)
{
    GstMessage *message = gst_bus_pop_filtered(rig->bus, types);
    if (message)
        fail_msg("the bus has \"%s\"", text_of(message));
}
