/* Refused caps must be an error, though the source here ignores failures as Rockchip's does. */
#include "gstreamer/rig.h"

#define ELEMENT "edgepipe device=cpu sysfs-root=/nonexistent state-dir=/nonexistent"
#define DEEP VIDEO("I420_10LE", SMALL)

/* The harness itself would abort on caps that are refused. */
static rig start(const char *line)
{
    GError *error = NULL;
    rig rig = {.element = gst_object_ref_sink(gst_parse_bin_from_description(line, TRUE, &error)),
               .bus = gst_bus_new()};
    assert_null(error);
    gst_element_set_bus(rig.element, rig.bus);
    rig.harness = gst_harness_new_with_element(rig.element, "sink", "src");
    gst_harness_play(rig.harness);
    return rig;
}

static void send_frames(rig *rig, const char *caps_text)
{
    g_autoptr(GstCaps) caps = gst_caps_from_string(caps_text);
    assert_true(gst_video_info_from_caps(&rig->input, caps));
    GstSegment segment;
    gst_segment_init(&segment, GST_FORMAT_TIME);
    gst_pad_push_event(rig->harness->srcpad, gst_event_new_caps(caps));
    gst_pad_push_event(rig->harness->srcpad, gst_event_new_segment(&segment));
    for (int i = 0; i < 3; i++)
        gst_pad_push(rig->harness->srcpad, noise_buffer(&rig->input, NULL));
}

static void end(rig *rig)
{
    gst_pad_push_event(rig->harness->srcpad, gst_event_new_eos());
}

static void expect_one_error(rig *rig, const char *words)
{
    assert_message(rig, GST_MESSAGE_ERROR, words);
    assert_no_message(rig, GST_MESSAGE_ERROR);
    rig_stop(rig);
}

TEST(a_refused_format_is_named_at_once)
{
    const char *lines[] = {ELEMENT, "queue ! " ELEMENT, "tee ! queue ! " ELEMENT};
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        rig rig = start(lines[i]);
        send_frames(&rig, DEEP);
        expect_one_error(&rig, "I420_10LE frames cannot be filtered; have the decoder");
    }
    rig rig = start(ELEMENT " color=true");
    send_frames(&rig, VIDEO("YUY2", SMALL));
    expect_one_error(&rig, "YUY2 frames cannot be filtered in color");
    rig = start(ELEMENT " canny-low=9 canny-high=90 overlay=ff0000");
    send_frames(&rig, VIDEO("P010_10LE", SMALL));
    expect_one_error(&rig, "P010_10LE frames cannot be filtered with an overlay");
}

TEST(so_is_one_in_mid_stream)
{
    rig rig = start(ELEMENT);
    send_frames(&rig, VIDEO("NV12", SMALL));
    assert_no_message(&rig, GST_MESSAGE_ERROR);
    send_frames(&rig, VIDEO("RGB16", SMALL));
    end(&rig);
    expect_one_error(&rig, "RGB16 frames cannot be filtered");
}

TEST(caps_that_fail_elsewhere_are_named_by_the_end)
{
    rig before = start("capsfilter caps=video/x-raw ! " ELEMENT);
    send_frames(&before, DEEP);
    end(&before);
    expect_one_error(&before, "I420_10LE frames cannot be filtered");

    rig after = start(ELEMENT " ! capsfilter caps=video/x-raw,width=64");
    send_frames(&after, VIDEO("NV12", SMALL));
    end(&after);
    expect_one_error(&after, "no frame gets through as video/x-raw");
}

TEST(a_question_a_converter_and_an_empty_stream_are_no_errors)
{
    const char *lines[] = {"queue ! " ELEMENT, "videoconvert ! " ELEMENT, ELEMENT};
    const char *caps[] = {VIDEO("NV12", SMALL), VIDEO("RGB16", SMALL), NULL};
    g_autoptr(GstCaps) deep = gst_caps_from_string(DEEP);
    for (size_t i = 0; i < G_N_ELEMENTS(lines); i++) {
        rig rig = start(lines[i]);
        gst_pad_peer_query_accept_caps(rig.harness->srcpad, deep);
        if (caps[i])
            send_frames(&rig, caps[i]);
        end(&rig);
        for (bool has_ended = false; !has_ended;) {
            g_autoptr(GstEvent) event = gst_harness_pull_event(rig.harness);
            has_ended = GST_EVENT_TYPE(event) == GST_EVENT_EOS;
        }
        assert_int_equal(gst_harness_buffers_received(rig.harness), caps[i] ? 3 : 0);
        assert_no_message(&rig, GST_MESSAGE_ERROR);
        rig_stop(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refused_format_is_named_at_once),
        cmocka_unit_test(so_is_one_in_mid_stream),
        cmocka_unit_test(caps_that_fail_elsewhere_are_named_by_the_end),
        cmocka_unit_test(a_question_a_converter_and_an_empty_stream_are_no_errors),
    };
    gst_init(NULL, NULL);
    gst_object_unref(gst_plugin_load_file(SYSTEM_PLUGINS "/libgstcoreelements.so", NULL));
    gst_object_unref(gst_plugin_load_file(SYSTEM_PLUGINS "/libgstvideoconvertscale.so", NULL));
    return cmocka_run_group_tests(tests, NULL, NULL);
}
