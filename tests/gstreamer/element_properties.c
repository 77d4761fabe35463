/* A property that is set while the element plays must reach the next frame, and never break one. */
#include "gstreamer/rig.h"

#include <gst/controller/controller.h>

static const GstMessageType COMPLAINTS = GST_MESSAGE_WARNING | GST_MESSAGE_ERROR;

static void set(rig *rig, const char *name, const char *value)
{
    gst_util_set_object_arg(G_OBJECT(rig->element), name, value);
}

#define CHECK_CHANGE(rig, name, text, field, value)                                                \
    (set((rig), (name), (text)), (rig)->expected.field = (value), rig_check_noise(rig))

TEST(each_reaches_the_next_frame)
{
    rig rig = rig_start("", VIDEO("NV12", SMALL), NULL);
    rig_check_noise(&rig);
    CHECK_CHANGE(&rig, "sigma", "1.5", sigma, 1.5);
    CHECK_CHANGE(&rig, "blur", "3", blur, 3);
    CHECK_CHANGE(&rig, "edges", "y", edges, EP_EDGES_Y);
    CHECK_CHANGE(&rig, "border", "replicate", border, EP_BORDER_REPLICATE);
    CHECK_CHANGE(&rig, "gain", "0.5", gain, 0.5);
    CHECK_CHANGE(&rig, "threshold", "40", threshold, 40);
    CHECK_CHANGE(&rig, "threshold", "-1", threshold, -1);
    assert_no_message(&rig, COMPLAINTS);
    rig_stop(&rig);
}

TEST(values_that_do_not_go_together_keep_the_last_filter)
{
    rig rig = rig_start("", VIDEO("NV12", SMALL), NULL);
    set(&rig, "canny-low", "-0.5"); /* as a controller has it on its way up */
    rig_check_noise(&rig);
    assert_message(&rig, GST_MESSAGE_WARNING, "canny");
    set(&rig, "canny-low", "50");
    rig_check_noise(&rig);
    assert_message(&rig, GST_MESSAGE_WARNING, "Canny needs two thresholds");
    rig_check_noise(&rig);
    rig.expected.canny_low = 50;
    CHECK_CHANGE(&rig, "canny-high", "150", canny_high, 150);

    set(&rig, "threshold", "30");
    set(&rig, "canny-low", "-1");
    rig.expected.canny_low = rig.expected.canny_high = -1;
    CHECK_CHANGE(&rig, "canny-high", "-1", threshold, 30);
    assert_no_message(&rig, COMPLAINTS);

    set(&rig, "color", "true");
    rig_check_noise(&rig);
    assert_message(&rig, GST_MESSAGE_WARNING, "color only blurs");
    rig_stop(&rig);
}

TEST(a_value_out_of_range_lets_no_frame_through)
{
    for (int i = 0; i < 3; i++) {
        rig rig = rig_start("", VIDEO("NV12", SMALL), NULL);
        rig_check_noise(&rig);
        if (i == 0)
            g_object_set(rig.element, "sigma", 25.0, NULL);
        else
            g_object_set(rig.element, i == 1 ? "blur" : "edges", 50, NULL);
        assert_int_equal(gst_harness_push(rig.harness, noise_buffer(&rig.input, NULL)),
                         GST_FLOW_ERROR);
        assert_message(&rig, GST_MESSAGE_ERROR, "cannot be");
        rig_stop(&rig);
    }
}

static void check_color(rig *rig, bool color, const char *format, GstVideoColorRange range)
{
    g_object_set(rig->element, "color", color, NULL);
    rig->expects_color = color;
    rig_check_noise(rig);
    assert_string_equal(rig_output(rig).finfo->name, format);
    assert_int_equal(rig_output(rig).colorimetry.range, range);
}

TEST(color_changes_the_outputs_caps)
{
    const char *cases[][2] = {{"ANY", "GRAY8"}, {"video/x-raw,format=NV12", "NV12"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        rig rig = rig_start("", VIDEO("NV12", SMALL), cases[i][0]);
        for (int round = 0; round < 2; round++) {
            check_color(&rig, false, cases[i][1], GST_VIDEO_COLOR_RANGE_0_255);
            check_color(&rig, true, "NV12", GST_VIDEO_COLOR_RANGE_16_235);
        }
        assert_no_message(&rig, COMPLAINTS);
        rig_stop(&rig);
    }
}

TEST(a_blur_alone_changes_the_outputs_range)
{
    rig rig = rig_start("", VIDEO("NV12", SMALL), "video/x-raw,format=NV12");
    rig_check_noise(&rig);
    CHECK_CHANGE(&rig, "edges", "none", edges, EP_EDGES_NONE);
    assert_int_equal(rig_output(&rig).colorimetry.range, GST_VIDEO_COLOR_RANGE_16_235);
    rig_stop(&rig);
}

static void check_range(rig *rig, ep_range range)
{
    rig->expected.range = range;
    rig_check_noise(rig);
    assert_int_equal(rig_output(rig).colorimetry.range, range == EP_RANGE_LIMITED
                                                            ? GST_VIDEO_COLOR_RANGE_16_235
                                                            : GST_VIDEO_COLOR_RANGE_0_255);
}

TEST(the_range_changes_with_its_label)
{
    rig rig = rig_start("", VIDEO("NV12", SMALL), "video/x-raw,format=NV12");
    check_range(&rig, EP_RANGE_FULL);
    set(&rig, "range", "limited");
    check_range(&rig, EP_RANGE_LIMITED);
    set(&rig, "range", "auto");
    check_range(&rig, EP_RANGE_FULL);
    gst_harness_set_sink_caps_str(rig.harness, "video/x-raw,colorimetry=bt601");
    check_range(&rig, EP_RANGE_LIMITED);
    assert_no_message(&rig, COMPLAINTS);
    rig_stop(&rig);
}

static bool asked_upstream_for_caps(const rig *rig)
{
    bool has_asked = false;
    for (GstEvent *event; (event = gst_harness_try_pull_upstream_event(rig->harness));) {
        has_asked |= GST_EVENT_TYPE(event) == GST_EVENT_RECONFIGURE;
        gst_event_unref(event);
    }
    return has_asked;
}

TEST(color_waits_for_an_input_that_allows_it)
{
    const char *input = VIDEO("YUY2", SMALL);
    rig rig = rig_start("", input, NULL);
    rig_check_noise(&rig);
    asked_upstream_for_caps(&rig);
    set(&rig, "color", "true");
    rig_check_noise(&rig);
    assert_message(&rig, GST_MESSAGE_WARNING, "until the caps allow");
    assert_true(asked_upstream_for_caps(&rig));

    /* Upstream must pick a format for the new filter if it can, and may keep its own if not. */
    g_autoptr(GstCaps) offered = gst_pad_peer_query_caps(rig.harness->srcpad, NULL);
    g_autoptr(GstCaps) best = gst_caps_copy_nth(offered, 0);
    g_autoptr(GstCaps) current = gst_caps_from_string(input);
    assert_false(gst_caps_can_intersect(best, current));
    assert_true(gst_caps_can_intersect(offered, current));
    rig_check_noise(&rig);

    rig_set_input(&rig, VIDEO("I420", SMALL));
    rig.expects_color = true;
    rig_check_noise(&rig);
    assert_no_message(&rig, COMPLAINTS);
    rig_stop(&rig);
}

/* Noise has Canny's edges, and no pure red of its own. */
static void check_overlay(rig *rig)
{
    g_autoptr(GstBuffer) input = noise_buffer(&rig->input, NULL);
    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(rig->harness, gst_buffer_ref(input));
    const GstVideoInfo info = rig_output(rig);
    assert_true(gst_video_info_is_equal(&info, &rig->input));
    int painted = 0;
    for (gsize at = 0; at < info.size; at += 4) {
        uint8_t given[4];
        gst_buffer_extract(input, at, given, sizeof given);
        const bool is_kept = gst_buffer_memcmp(output, at, given, sizeof given) == 0;
        assert_true(is_kept || gst_buffer_memcmp(output, at, "\0\0\xff\xff", 4) == 0);
        painted += !is_kept;
    }
    assert_in_range(painted, 100, info.size / 8);
}

TEST(edges_an_overlay_a_score_and_color_follow_each_other)
{
    rig rig = rig_start("", VIDEO("BGRA", SMALL), NULL);
    for (GstClockTime turn = 0; turn < 2; turn++) {
        check_color(&rig, false, "GRAY8", GST_VIDEO_COLOR_RANGE_0_255);
        g_object_set(rig.element, "canny-low", 9.0, "canny-high", 30.0, "overlay", "ff0000", NULL);
        check_overlay(&rig);
        g_object_set(rig.element, "overlay", NULL, NULL);
        rig.expected.canny_low = 9, rig.expected.canny_high = 30;
        CHECK_CHANGE(&rig, "dilate", "3", dilate, 3);
        CHECK_CHANGE(&rig, "dilate", "0", dilate, 0);
        CHECK_CHANGE(&rig, "close", "5", close, 5);
        ep_params_init(&rig.expected);

        g_object_set(rig.element, "close", 0, "canny-low", -1.0, "canny-high", -1.0, "score", TRUE,
                     NULL);
        GstBuffer *input = noise_buffer(&rig.input, NULL);
        GST_BUFFER_PTS(input) = turn * GST_SECOND;
        const double sharp = rig_score(&rig, gst_buffer_ref(input));
        set(&rig, "blur", "5");
        assert_true(rig_score(&rig, input) < sharp / 10);
        assert_string_equal(rig_output(&rig).finfo->name, "BGRA");

        set(&rig, "score", "false");
        check_color(&rig, turn == 0, turn == 0 ? "BGRA" : "GRAY8", GST_VIDEO_COLOR_RANGE_0_255);
        set(&rig, "blur", "0");
        assert_no_message(&rig, COMPLAINTS | GST_MESSAGE_ELEMENT);
    }
    rig_stop(&rig);
}

static uint8_t level_of_0x0123(rig *rig)
{
    const uint8_t sample[] = {0x23, 0x01, 0, 0};
    GstBuffer *input = gst_buffer_new_allocate(NULL, sizeof sample, NULL);
    gst_buffer_fill(input, 0, sample, sizeof sample);
    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(rig->harness, input);
    uint8_t level;
    gst_buffer_extract(output, 0, &level, 1);
    return level;
}

TEST(depth_and_window_reach_the_next_frame)
{
    rig rig = rig_start("edges=none depth=10", VIDEO("GRAY16_LE", "width=1,height=1"), NULL);
    assert_int_equal(level_of_0x0123(&rig), 73);
    g_object_set(rig.element, "depth", 0, "window", "200,455", NULL);
    assert_int_equal(level_of_0x0123(&rig), 91);
    rig_stop(&rig);
}

TEST(color_waits_for_an_output_that_allows_it)
{
    rig rig = rig_start("", VIDEO("NV12", SMALL), "video/x-raw,format=GRAY8");
    set(&rig, "color", "true");
    rig_check_noise(&rig);
    assert_message(&rig, GST_MESSAGE_WARNING, "until the caps allow");
    gst_harness_set_sink_caps_str(rig.harness, "video/x-raw");
    check_color(&rig, true, "NV12", GST_VIDEO_COLOR_RANGE_16_235);
    rig_stop(&rig);
}

/* A sink sends such an event whenever its window is resized. */
TEST(color_under_another_colorimetry_outlasts_a_reconfiguration)
{
    rig rig = rig_start("", VIDEO("NV12", SMALL ",colorimetry=bt601"),
                        "video/x-raw,format=NV12,colorimetry=bt709");
    check_color(&rig, true, "NV12", GST_VIDEO_COLOR_RANGE_16_235);
    assert_true(gst_harness_push_upstream_event(rig.harness, gst_event_new_reconfigure()));
    g_autoptr(GstCaps) current = gst_pad_get_current_caps(rig.harness->srcpad);
    g_autoptr(GstCaps) offered = gst_pad_peer_query_caps(rig.harness->srcpad, current);
    rig_check_noise(&rig);
    assert_false(gst_caps_is_empty(offered));
    assert_no_message(&rig, COMPLAINTS);
    rig_stop(&rig);
}

/* Puts a tee behind the element, whose second branch records. */
static GstElement *start_recording(rig *rig, const char *encoder)
{
    gst_object_unref(gst_plugin_load_file(SYSTEM_PLUGINS "/libgstcoreelements.so", NULL));
    gst_object_unref(gst_plugin_load_file(SYSTEM_PLUGINS "/libgstmatroska.so", NULL));
    g_autofree char *line = g_strconcat("tee name=tee ! identity tee. ! ", encoder,
                                        "muxer.video_0 "
                                        "matroskamux name=muxer ! fakesink async=false",
                                        NULL);
    GError *error = NULL;
    GstElement *bin = gst_object_ref_sink(gst_parse_bin_from_description(line, TRUE, &error));
    assert_null(error);
    assert_true(gst_pad_unlink(rig->element->srcpads->data, rig->harness->sinkpad));
    assert_int_equal(gst_pad_link(bin->srcpads->data, rig->harness->sinkpad), GST_PAD_LINK_OK);
    assert_int_equal(gst_pad_link(rig->element->srcpads->data, bin->sinkpads->data),
                     GST_PAD_LINK_OK);
    assert_int_equal(gst_element_set_state(bin, GST_STATE_PLAYING), GST_STATE_CHANGE_SUCCESS);
    return bin;
}

static void record_noise(rig *rig)
{
    GstBuffer *buffer = noise_buffer(&rig->input, NULL);
    buffer->pts = rig_count(rig, "frames") * GST_SECOND;
    rig_check(rig, buffer);
}

static void stop_recording(rig *rig, GstElement *recorder)
{
    gst_element_set_state(recorder, GST_STATE_NULL);
    gst_object_unref(recorder);
    rig_stop(rig);
}

TEST(a_recording_keeps_its_caps_through_changes)
{
    rig rig = rig_start("", VIDEO("I420", SMALL), "video/x-raw,format=I420");
    GstElement *recorder = start_recording(&rig, "");
    record_noise(&rig);
    set(&rig, "edges", "none");
    rig.expected.edges = EP_EDGES_NONE;
    record_noise(&rig);
    set(&rig, "color", "true");
    rig.expects_color = true;
    record_noise(&rig);
    assert_true(gst_harness_push_upstream_event(rig.harness, gst_event_new_reconfigure()));
    record_noise(&rig);
    assert_int_equal(rig_output(&rig).colorimetry.range, GST_VIDEO_COLOR_RANGE_0_255);
    assert_no_message(&rig, COMPLAINTS);
    stop_recording(&rig, recorder);
}

TEST(an_encoder_that_joins_later_gets_limited_range)
{
    gst_object_unref(gst_plugin_load_file(SYSTEM_PLUGINS "/libgstvpx.so", NULL));
    rig rig = rig_start("", VIDEO("I420", SMALL), "video/x-raw,format=I420");
    check_range(&rig, EP_RANGE_FULL);
    GstElement *recorder = start_recording(&rig, "vp8enc ! ");
    rig.expected.range = EP_RANGE_LIMITED;
    record_noise(&rig);
    assert_int_equal(rig_output(&rig).colorimetry.range, GST_VIDEO_COLOR_RANGE_16_235);
    set(&rig, "edges", "none");
    rig.expected.edges = EP_EDGES_NONE;
    rig.expected.range = EP_RANGE_FULL; /* a blur leaves the levels alone */
    record_noise(&rig);
    assert_no_message(&rig, COMPLAINTS);
    stop_recording(&rig, recorder);
}

TEST(a_recording_in_grey_outlasts_a_wish_for_color)
{
    rig rig = rig_start("", VIDEO("I420", SMALL), "video/x-raw,format=GRAY8");
    GstElement *recorder = start_recording(&rig, "");
    record_noise(&rig);
    gst_harness_set_sink_caps_str(rig.harness, "video/x-raw");
    record_noise(&rig);
    asked_upstream_for_caps(&rig);
    set(&rig, "color", "true");
    record_noise(&rig);
    assert_message(&rig, GST_MESSAGE_WARNING, "until the caps allow");
    assert_false(asked_upstream_for_caps(&rig));
    stop_recording(&rig, recorder);
}

TEST(a_controller_follows_the_timestamps)
{
    rig rig = rig_start("", VIDEO("GRAY8", SMALL), NULL);
    GstControlSource *source = gst_interpolation_control_source_new();
    gst_object_add_control_binding(
        GST_OBJECT(rig.element),
        gst_direct_control_binding_new_absolute(GST_OBJECT(rig.element), "threshold", source));
    for (int second = 0; second < 3; second++)
        gst_timed_value_control_source_set(GST_TIMED_VALUE_CONTROL_SOURCE(source),
                                           (guint)second * GST_SECOND, 20 + 30 * second);
    for (int second = 0; second < 3; second++) {
        GstBuffer *buffer = noise_buffer(&rig.input, NULL);
        buffer->pts = (guint)second * GST_SECOND;
        rig.expected.threshold = 20 + 30 * second;
        rig_check(&rig, buffer);
    }
    gst_object_unref(source);
    rig_stop(&rig);
}

static gint is_done;

static void *meddle(void *element)
{
    for (int turn = 0; !g_atomic_int_get(&is_done); turn++) {
        g_autoptr(GstStructure) stats = NULL;
        g_object_set(element, "color", turn & 1, "sigma", (double)(turn % 3), "state-dir",
                     "/nonexistent", NULL);
        g_object_get(element, "stats", &stats, NULL);
        g_usleep((gulong)(turn % 50));
    }
    return NULL;
}

TEST(changes_from_another_thread_never_break_the_stream)
{
    rig rig = rig_start("", VIDEO("NV12", SMALL), NULL);
    GThread *thread = g_thread_new("meddler", meddle, rig.element);
    for (int i = 0; i < 1000; i++) {
        assert_int_equal(gst_harness_push(rig.harness, noise_buffer(&rig.input, NULL)),
                         GST_FLOW_OK);
        g_autoptr(GstBuffer) output = gst_harness_pull(rig.harness);
        assert_int_equal(gst_buffer_get_size(output), rig_output(&rig).size);
    }
    g_atomic_int_set(&is_done, TRUE);
    g_thread_join(thread);
    rig.expected.sigma = 2;
    set(&rig, "sigma", "2");
    check_color(&rig, false, "GRAY8", GST_VIDEO_COLOR_RANGE_0_255);
    assert_no_message(&rig, GST_MESSAGE_ERROR);
    rig_stop(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_reaches_the_next_frame),
        cmocka_unit_test(values_that_do_not_go_together_keep_the_last_filter),
        cmocka_unit_test(a_value_out_of_range_lets_no_frame_through),
        cmocka_unit_test(color_changes_the_outputs_caps),
        cmocka_unit_test(a_blur_alone_changes_the_outputs_range),
        cmocka_unit_test(the_range_changes_with_its_label),
        cmocka_unit_test(color_waits_for_an_input_that_allows_it),
        cmocka_unit_test(edges_an_overlay_a_score_and_color_follow_each_other),
        cmocka_unit_test(depth_and_window_reach_the_next_frame),
        cmocka_unit_test(color_waits_for_an_output_that_allows_it),
        cmocka_unit_test(color_under_another_colorimetry_outlasts_a_reconfiguration),
        cmocka_unit_test(a_recording_keeps_its_caps_through_changes),
        cmocka_unit_test(an_encoder_that_joins_later_gets_limited_range),
        cmocka_unit_test(a_recording_in_grey_outlasts_a_wish_for_color),
        cmocka_unit_test(a_controller_follows_the_timestamps),
        cmocka_unit_test(changes_from_another_thread_never_break_the_stream),
    };
    gst_init(NULL, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
