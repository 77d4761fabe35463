/* Every format and layout must give the reference's pixels, under the right caps and metadata. */
#include "gstreamer/rig.h"

static const char *const SIZES[] = {"width=1,height=1", "width=33,height=17", "width=70,height=38"};

static void check_layouts(const char *from, const char *to, bool color)
{
    for (size_t i = 0; i < G_N_ELEMENTS(SIZES); i++) {
        g_autofree char *input = g_strdup_printf(VIDEO("%s", "%s"), from, SIZES[i]);
        g_autofree char *output = g_strdup_printf("video/x-raw,format=%s", to);
        rig rig = rig_start(color ? "color=true" : "", input, output);
        rig.expects_color = color;
        rig_check_noise(&rig);

        const GstVideoInfo layout = padded(&rig.input, 26, 6);
        GstBuffer *buffer = noise_buffer(&layout, NULL);
        add_video_meta(buffer, &layout);
        const GstBufferPool *pool = rig_offer_pool(&rig, NULL);
        g_autoptr(GstBuffer) result = rig_filter(&rig, buffer);
        assert_ptr_equal(result->pool, pool);
        assert_true(gst_buffer_get_video_meta(result)->stride[0] >= rig.input.width + 64);
        rig_stop(&rig);
    }
}

TEST(luma_of_every_format_into_every_output)
{
    const char *inputs[] = {"GRAY8", "NV12", "NV21", "NV16", "NV24", "I420", "YUY2", "UYVY", "YV12",
                            "Y42B",  "Y444", "RGB",  "BGR",  "RGBA", "BGRA", "RGBx", "BGRx"};
    const char *outputs[] = {"GRAY8", "NV12", "I420"};
    for (size_t from = 0; from < G_N_ELEMENTS(inputs); from++)
        for (size_t to = 0; to < G_N_ELEMENTS(outputs); to++)
            check_layouts(inputs[from], outputs[to], false);
}

TEST(color_in_every_format)
{
    const char *formats[] = {"GRAY8", "NV12", "NV21", "NV16", "NV24", "I420", "RGB", "BGR",
                             "RGBA",  "BGRA", "RGBx", "BGRx", "YV12", "Y42B", "Y444"};
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        check_layouts(formats[i], formats[i], true);
}

TEST(rows_from_the_bottom_up)
{
    rig rig = rig_start("", VIDEO("GRAY8", SMALL), NULL);
    GstVideoInfo layout = rig.input;
    layout.offset[0] = (gsize)layout.stride[0] * (gsize)(layout.height - 1);
    layout.stride[0] = -layout.stride[0];
    GstBuffer *buffer = noise_buffer(&layout, NULL);
    add_video_meta(buffer, &layout);
    rig_check(&rig, buffer);
    rig_stop(&rig);
}

TEST(a_plane_that_spans_two_memories)
{
    rig rig = rig_start("color=true", VIDEO("I420", SMALL), NULL);
    rig.expects_color = true;
    g_autoptr(GstBuffer) whole = noise_buffer(&rig.input, NULL);
    GstBuffer *split = gst_buffer_new();
    gst_buffer_copy_into(split, whole, GST_BUFFER_COPY_MEMORY | GST_BUFFER_COPY_DEEP, 0, 1000);
    gst_buffer_copy_into(split, whole, GST_BUFFER_COPY_MEMORY, 1000, rig.input.size - 1000);
    assert_int_equal(gst_buffer_n_memory(split), 2);
    g_autoptr(GstBuffer) output = gst_harness_push_and_pull(rig.harness, split);
    assert_filtered(&rig, whole, output);
    rig_stop(&rig);
}

static GstBuffer *cropped_noise(const GstVideoInfo *whole, GstVideoRectangle area)
{
    GstBuffer *buffer = noise_buffer(whole, NULL);
    add_video_meta(buffer, whole);
    GstVideoCropMeta *crop = gst_buffer_add_video_crop_meta(buffer);
    crop->x = (guint)area.x;
    crop->y = (guint)area.y;
    crop->width = (guint)area.w;
    crop->height = (guint)area.h;
    return buffer;
}

TEST(a_crop_of_the_caps_size_is_applied)
{
    const char *caps[] = {VIDEO("YUY2", SMALL), VIDEO("NV12", SMALL), VIDEO("BGR", SMALL)};
    for (int i = 0; i < (int)G_N_ELEMENTS(caps); i++) {
        rig rig = rig_start(i ? "color=true" : "", caps[i], NULL);
        rig.expects_color = i;
        gst_video_info_set_format(&rig.whole, GST_VIDEO_INFO_FORMAT(&rig.input), 90, 50);
        g_autoptr(GstBuffer) output =
            rig_filter(&rig, cropped_noise(&rig.whole, (GstVideoRectangle){13, 12, 70, 38}));
        assert_null(gst_buffer_get_video_crop_meta(output));
        rig_stop(&rig);
    }
}

TEST(another_crop_is_passed_on)
{
    rig rig = rig_start("", VIDEO("NV12", SMALL), NULL);
    g_autoptr(GstBuffer) output =
        rig_filter(&rig, cropped_noise(&rig.input, (GstVideoRectangle){4, 6, 20, 10}));
    const GstVideoCropMeta *crop = gst_buffer_get_video_crop_meta(output);
    assert_true(crop && crop->x == 4 && crop->y == 6 && crop->width == 20 && crop->height == 10);
    rig_stop(&rig);
}

static void assert_refused(rig *rig, GstBuffer *buffer, const char *words)
{
    assert_int_equal(gst_harness_push(rig->harness, buffer), GST_FLOW_ERROR);
    assert_message(rig, GST_MESSAGE_ERROR, words);
    assert_null(gst_harness_try_pull(rig->harness));
}

TEST(a_buffer_that_belies_its_caps_is_an_error)
{
    rig rig = rig_start("", VIDEO("GRAY8", "width=64,height=32"), NULL);
    assert_refused(&rig, gst_buffer_new_allocate(NULL, 64 * 32 - 1, NULL), "cannot hold plane 0");
    assert_refused(&rig, gst_buffer_new(), "cannot hold plane 0");
    const int strides[] = {63, 65, -64, G_MAXINT, G_MININT};
    for (size_t i = 0; i < G_N_ELEMENTS(strides); i++) {
        GstBuffer *buffer = noise_buffer(&rig.input, NULL);
        add_video_meta(buffer, &rig.input);
        gst_buffer_get_video_meta(buffer)->stride[0] = strides[i];
        assert_refused(&rig, buffer, "cannot hold plane 0");
    }
    assert_refused(&rig, cropped_noise(&rig.input, (GstVideoRectangle){1, 0, 64, 32}), "its crop");
    assert_refused(&rig, cropped_noise(&rig.input, (GstVideoRectangle){0, -1, 64, 32}), "its crop");
    GstBuffer *buffer = noise_buffer(&rig.input, NULL);
    gst_buffer_add_video_meta(buffer, GST_VIDEO_FRAME_FLAG_NONE, GST_VIDEO_FORMAT_GRAY8, 64, 16);
    assert_refused(&rig, buffer, "does not match the caps");
    rig_stop(&rig);
}

TEST(rockchips_compressed_frames_are_refused)
{
    rig rig = rig_start("", VIDEO("NV12", SMALL ",arm-afbc=1"), NULL);
    assert_message(&rig, GST_MESSAGE_ERROR, "compressed");
    assert_int_equal(gst_harness_push(rig.harness, noise_buffer(&rig.input, NULL)),
                     GST_FLOW_NOT_NEGOTIATED);
    rig_stop(&rig);
}

TEST(times_flags_and_metas_are_kept)
{
    const guint flags = GST_BUFFER_FLAG_DISCONT | GST_BUFFER_FLAG_MARKER | GST_BUFFER_FLAG_GAP |
                        GST_VIDEO_BUFFER_FLAG_TFF;
    rig rig = rig_start("", VIDEO("NV12", SMALL), NULL);
    GstBuffer *input = noise_buffer(&rig.input, NULL);
    input->pts = 7 * GST_SECOND;
    input->dts = 6 * GST_SECOND;
    input->duration = 33 * GST_MSECOND;
    input->offset = 210;
    GST_BUFFER_FLAG_SET(input, flags);
    gst_buffer_add_video_time_code_meta_full(input, 30, 1, NULL, 0, 1, 2, 3, 4, 0);
    GstBuffer *output = rig_filter(&rig, input);
    assert_int_equal(output->pts, 7 * GST_SECOND);
    assert_int_equal(output->dts, 6 * GST_SECOND);
    assert_int_equal(output->duration, 33 * GST_MSECOND);
    assert_int_equal(output->offset, 210);
    assert_int_equal(GST_BUFFER_FLAGS(output), flags);
    assert_int_equal(gst_buffer_get_video_time_code_meta(output)->tc.seconds, 3);
    gst_buffer_unref(output);

    output = rig_filter(&rig, noise_buffer(&rig.input, NULL));
    assert_int_equal(GST_BUFFER_FLAGS(output), 0);
    gst_buffer_unref(output);
    rig_stop(&rig);
}

TEST(chroma_that_was_drawn_on_is_neutral_again)
{
    rig rig = rig_start("", VIDEO("NV12", SMALL), "video/x-raw,format=NV12");
    GstBuffer *first = rig_filter(&rig, noise_buffer(&rig.input, NULL));
    gst_buffer_memset(first, 0, 7, rig.input.size);
    const guintptr address = (guintptr)first;
    gst_buffer_unref(first);
    g_autoptr(GstBuffer) second = rig_filter(&rig, noise_buffer(&rig.input, NULL));
    assert_int_equal((guintptr)second, address);
    rig_stop(&rig);
}

TEST(caps_change_in_mid_stream)
{
    const char *caps[] = {VIDEO("YUY2", "width=200,height=90"), VIDEO("I420", "width=31,height=7"),
                          VIDEO("UYVY", "width=320,height=99"), VIDEO("GRAY8", SMALL)};
    rig rig = rig_start("", VIDEO("YUY2", SMALL), NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(caps); i++) {
        rig_check_noise(&rig);
        rig_set_input(&rig, caps[i]);
    }
    rig_check_noise(&rig);
    gst_harness_set_sink_caps_str(rig.harness, "video/x-raw,format=I420");
    rig_check_noise(&rig);
    assert_string_equal(rig_output(&rig).finfo->name, "I420");
    rig_stop(&rig);
}

TEST(the_output_is_grey_unless_the_next_element_prefers_otherwise)
{
    const char *cases[][2] = {{"ANY", "GRAY8"},
                              {"video/x-raw,format={NV12,GRAY8}", "NV12"},
                              {"video/x-raw,format={I420,NV12}", "I420"},
                              {"video/x-raw,format={AYUV,I420,GRAY8}", "GRAY8"},
                              {"video/x-raw,format={Y444,NV12}", "NV12"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        rig rig = rig_start("", VIDEO("NV12", SMALL), cases[i][0]);
        rig_check_noise(&rig);
        assert_string_equal(rig_output(&rig).finfo->name, cases[i][1]);
        rig_stop(&rig);
    }
}

TEST(edges_have_the_full_range_and_a_blur_keeps_its_own)
{
    const char *cases[][3] = {
        {"", "video/x-raw,format=NV12", "1:3:5:1"},
        {"", "video/x-raw,format=GRAY8", "1:3:5:1"},
        {"edges=none threshold=9", "video/x-raw,format=NV12", "1:3:5:1"},
        {"edges=none", "video/x-raw,format=GRAY8", "bt709"},
        {"color=true", "video/x-raw", "bt709"},
        {"", "video/x-raw,format=NV12,colorimetry={bt601,bt709}", "bt709"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        rig rig = rig_start(cases[i][0], VIDEO("NV12", SMALL ",colorimetry=bt709"), cases[i][1]);
        const GstVideoInfo output = rig_output(&rig);
        g_autofree char *colorimetry = gst_video_colorimetry_to_string(&output.colorimetry);
        assert_string_equal(colorimetry, cases[i][2]);
        rig_stop(&rig);
    }
}

TEST(the_range_is_the_propertys_or_else_the_next_elements)
{
    const struct {
        const char *properties, *output;
        bool has_limited_pixels, has_limited_label;
    } cases[] = {
        {"", "video/x-raw,format=NV12", false, false},
        {"", "video/x-raw,format=NV12,colorimetry=bt601", true, true},
        {"", "video/x-raw,format=GRAY8,colorimetry=bt709;video/x-raw", true, true},
        {"", "video/x-raw,format=NV12,colorimetry={1:3:5:1,bt709}", false, false},
        {"range=limited", "video/x-raw", true, true},
        {"range=limited", "video/x-raw,format=I420", true, true},
        {"range=full", "video/x-raw,format=NV12,colorimetry={bt709,1:3:5:1}", false, false},
        {"range=full", "video/x-raw,format=NV12,colorimetry=bt709", false, true},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        rig rig = rig_start(cases[i].properties, VIDEO("NV12", SMALL ",colorimetry=bt709"),
                            cases[i].output);
        rig.expected.range = cases[i].has_limited_pixels ? EP_RANGE_LIMITED : EP_RANGE_FULL;
        rig_check_noise(&rig);
        assert_int_equal(rig_output(&rig).colorimetry.range == GST_VIDEO_COLOR_RANGE_16_235,
                         cases[i].has_limited_label);
        rig_stop(&rig);
    }
}

TEST(limited_edges_of_a_jpeg_do_not_get_its_label)
{
    rig rig = rig_start("range=limited", VIDEO("I420", SMALL ",colorimetry=1:4:0:0"),
                        "video/x-raw,format=NV12,colorimetry={1:4:0:0,bt601}");
    assert_int_equal(rig_output(&rig).colorimetry.range, GST_VIDEO_COLOR_RANGE_16_235);
    rig_stop(&rig);
}

TEST(upstream_may_pad_and_crop)
{
    const char *caps[] = {VIDEO("NV12", SMALL),
                          "video/x-raw(memory:DMABuf),framerate=30/1,format=NV12," SMALL};
    for (guint is_dmabuf = 0; is_dmabuf < 2; is_dmabuf++) {
        rig rig = rig_start("", caps[is_dmabuf], NULL);
        g_autoptr(GstCaps) parsed = gst_caps_from_string(caps[is_dmabuf]);
        g_autoptr(GstQuery) query = gst_query_new_allocation(parsed, TRUE);
        assert_true(gst_pad_peer_query(rig.harness->srcpad, query));
        assert_true(gst_query_find_allocation_meta(query, GST_VIDEO_META_API_TYPE, NULL));
        assert_true(gst_query_find_allocation_meta(query, GST_VIDEO_CROP_META_API_TYPE, NULL));
        assert_int_equal(gst_query_get_n_allocation_pools(query), !is_dmabuf);
        rig_stop(&rig);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(luma_of_every_format_into_every_output),
        cmocka_unit_test(color_in_every_format),
        cmocka_unit_test(rows_from_the_bottom_up),
        cmocka_unit_test(a_plane_that_spans_two_memories),
        cmocka_unit_test(a_crop_of_the_caps_size_is_applied),
        cmocka_unit_test(another_crop_is_passed_on),
        cmocka_unit_test(a_buffer_that_belies_its_caps_is_an_error),
        cmocka_unit_test(rockchips_compressed_frames_are_refused),
        cmocka_unit_test(times_flags_and_metas_are_kept),
        cmocka_unit_test(chroma_that_was_drawn_on_is_neutral_again),
        cmocka_unit_test(caps_change_in_mid_stream),
        cmocka_unit_test(the_output_is_grey_unless_the_next_element_prefers_otherwise),
        cmocka_unit_test(edges_have_the_full_range_and_a_blur_keeps_its_own),
        cmocka_unit_test(the_range_is_the_propertys_or_else_the_next_elements),
        cmocka_unit_test(limited_edges_of_a_jpeg_do_not_get_its_label),
        cmocka_unit_test(upstream_may_pad_and_crop),
    };
    gst_init(NULL, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
