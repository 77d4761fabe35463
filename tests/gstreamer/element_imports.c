/*
 * Dma-bufs must be imported once, and let go in time. The argument is the device. It runs with
 * libfake_dmabuf.so, which makes a memfd with the right name pass for a dma-buf.
 */
#include "gstreamer/rig.h"

#include <gst/allocators/allocators.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define DMABUF_VIDEO(format, size)                                                                 \
    "video/x-raw(memory:DMABuf),framerate=30/1,format=" format "," size
#define ALIGNED "width=128,height=36"

enum {
    DECODER_BUFFERS = 3,
    TURNS = 4,
};

static const char *device;
static GstAllocator *allocator;

static GstMemory *memfd_memory(const char *name, gsize size)
{
    const int fd = memfd_create(name, MFD_CLOEXEC);
    assert_int_equal(ftruncate(fd, (off_t)size), 0);
    return gst_dmabuf_allocator_alloc(allocator, fd, size);
}

static GstMemory *allocate(GstAllocator *self G_GNUC_UNUSED, gsize size,
                           GstAllocationParams *params G_GNUC_UNUSED)
{
    return memfd_memory("fake-dmabuf", size);
}

static void set_up_class(void *class, void *data G_GNUC_UNUSED)
{
    GST_ALLOCATOR_CLASS(class)->alloc = allocate;
}

/* Like Rockchip's, it makes dma-bufs for whoever asks. */
static GstAllocator *new_allocator(void)
{
    const GType type = g_type_register_static_simple(GST_TYPE_DMABUF_ALLOCATOR, "FakeAllocator",
                                                     sizeof(GstDmaBufAllocatorClass), set_up_class,
                                                     sizeof(GstDmaBufAllocator), NULL, 0);
    GstAllocator *made = gst_object_ref_sink(g_object_new(type, NULL));
    GST_OBJECT_FLAG_UNSET(made, (guint)GST_ALLOCATOR_FLAG_CUSTOM_ALLOC);
    return made;
}

static rig start(const char *properties, const char *input_caps, const char *output_caps)
{
    g_autofree char *all = g_strdup_printf("device=%s no-lock=true %s", device, properties);
    return rig_start(all, input_caps, output_caps);
}

/* Counts descriptors and mappings alike. */
static int count_dmabuf_uses(void)
{
    g_autofree char *maps = NULL;
    g_autoptr(GDir) descriptors = g_dir_open("/proc/self/fd", 0, NULL);
    int count = 0;
    assert_true(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
    for (const char *at = maps; (at = strstr(at, "memfd:fake-dmabuf")); at++)
        count++;
    for (const char *name; (name = g_dir_read_name(descriptors));) {
        g_autofree char *link = g_strconcat("/proc/self/fd/", name, NULL);
        g_autofree char *target = g_file_read_link(link, NULL);
        count += target && strstr(target, "memfd:fake-dmabuf");
    }
    return count;
}

/* As mppvideodec does: the same dma-buf, behind a new descriptor in a new GstMemory. */
static GstBuffer *wrap_anew(GstBuffer *kept, const GstVideoInfo *layout)
{
    const int fd = dup(gst_dmabuf_memory_get_fd(gst_buffer_peek_memory(kept, 0)));
    GstBuffer *buffer = gst_buffer_new();
    gst_buffer_append_memory(buffer, gst_dmabuf_allocator_alloc(allocator, fd, layout->size));
    add_video_meta(buffer, layout);
    return buffer;
}

static void check_decoder_to_encoder(const char *caps, bool color)
{
    rig rig = start(color ? "color=true" : "", caps, "video/x-raw,format=NV12");
    rig.expects_color = color;
    rig_offer_pool(&rig, allocator);
    const GstVideoInfo layout = padded(&rig.input, 32, 8);
    GstBuffer *kept[DECODER_BUFFERS];
    for (int i = 0; i < DECODER_BUFFERS; i++)
        kept[i] = noise_buffer(&layout, allocator);
    for (int i = 0; i < TURNS * DECODER_BUFFERS; i++)
        rig_check(&rig, wrap_anew(kept[i % DECODER_BUFFERS], &layout));
    assert_int_equal(rig_count(&rig, "imported-buffers"), DECODER_BUFFERS + 1);
    assert_int_equal(rig_count(&rig, "copied-frames"), 0);
    for (int i = 0; i < DECODER_BUFFERS; i++)
        gst_buffer_unref(kept[i]);
    rig_stop(&rig);
    assert_int_equal(count_dmabuf_uses(), 0);
}

TEST(a_decoders_and_an_encoders_buffers_are_imported_once_and_never_copied)
{
    check_decoder_to_encoder(VIDEO("NV12", ALIGNED), false);
    check_decoder_to_encoder(DMABUF_VIDEO("NV12", ALIGNED), false);
    check_decoder_to_encoder(DMABUF_VIDEO("NV12", ALIGNED), true);
    check_decoder_to_encoder(DMABUF_VIDEO("YUY2", ALIGNED), false);
    check_decoder_to_encoder(DMABUF_VIDEO("BGR", ALIGNED), false);
}

TEST(rows_that_a_gpu_cannot_reach_are_still_right)
{
    rig rig = start("", DMABUF_VIDEO("NV12", "width=33,height=17"), "video/x-raw,format=I420");
    rig_offer_pool(&rig, allocator);
    rig_check(&rig, noise_buffer(&rig.input, allocator));
    assert_int_equal(rig_count(&rig, "copied-frames"), strcmp(device, "gpu") == 0);
    rig_stop(&rig);
}

TEST(deep_and_scored_frames_are_imported_too)
{
    const char *caps[] = {DMABUF_VIDEO("NV12_10LE40", ALIGNED), DMABUF_VIDEO("P010_10LE", ALIGNED),
                          DMABUF_VIDEO("GRAY16_LE", ALIGNED)};
    for (size_t i = 0; i < G_N_ELEMENTS(caps); i++) {
        rig rig = start("", caps[i], NULL);
        g_autoptr(GstBuffer) input = noise_buffer(&rig.input, allocator);
        g_autoptr(GstBuffer) plain = gst_buffer_new_allocate(NULL, rig.input.size, NULL);
        GstMapInfo map;
        assert_true(gst_buffer_map(plain, &map, GST_MAP_WRITE));
        gst_buffer_extract(input, 0, map.data, map.size);
        gst_buffer_unmap(plain, &map);

        g_autoptr(GstBuffer) expected =
            gst_harness_push_and_pull(rig.harness, gst_buffer_ref(plain));
        g_autoptr(GstBuffer) found = gst_harness_push_and_pull(rig.harness, gst_buffer_ref(input));
        assert_int_equal(rig_count(&rig, "imported-buffers"), 1);
        assert_true(gst_buffer_map(expected, &map, GST_MAP_READ));
        assert_int_equal(gst_buffer_memcmp(found, 0, map.data, map.size), 0);
        gst_buffer_unmap(expected, &map);

        g_object_set(rig.element, "score", TRUE, NULL);
        assert_true(rig_score(&rig, gst_buffer_ref(input)) ==
                    rig_score(&rig, gst_buffer_ref(plain)));
        rig_stop(&rig);
    }
}

TEST(new_pixels_in_a_known_buffer_are_seen)
{
    rig rig = start("", DMABUF_VIDEO("GRAY8", ALIGNED), NULL);
    g_autoptr(GstBuffer) kept = noise_buffer(&rig.input, allocator);
    rig_check(&rig, gst_buffer_ref(kept));
    gst_buffer_memset(kept, 500, 255, 2000);
    rig_check(&rig, gst_buffer_ref(kept));
    assert_int_equal(rig_count(&rig, "imported-buffers"), 1);
    rig_stop(&rig);
}

/* V4L2's formats with several planes give one dma-buf for each, and may begin past its start. */
TEST(planes_in_buffers_of_their_own)
{
    rig rig = start("color=true", DMABUF_VIDEO("NV12", ALIGNED), NULL);
    rig.expects_color = true;
    GstBuffer *buffer = gst_buffer_new();
    for (int plane = 0; plane < 2; plane++) {
        GstBuffer *part = noise_buffer(&rig.input, allocator);
        gst_buffer_resize(part, 256, 128 * 36 >> plane);
        buffer = gst_buffer_append(buffer, part);
    }
    add_video_meta(buffer, &rig.input);
    rig_check(&rig, buffer);
    assert_int_equal(rig_count(&rig, "imported-buffers"), 2);
    rig_stop(&rig);
}

TEST(what_cannot_be_imported_is_mapped)
{
    rig rig = start("", DMABUF_VIDEO("NV12", SMALL), NULL);
    g_autoptr(GstBuffer) noise = noise_buffer(&rig.input, NULL);
    GstMapInfo map;
    GstBuffer *buffer = gst_buffer_new();
    gst_buffer_append_memory(buffer, memfd_memory("plain", rig.input.size));
    assert_true(gst_buffer_map(noise, &map, GST_MAP_READ));
    gst_buffer_fill(buffer, 0, map.data, map.size);
    gst_buffer_unmap(noise, &map);
    rig_check(&rig, buffer);
    assert_int_equal(rig_count(&rig, "imported-buffers"), 0);
    assert_no_message(&rig, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR);
    rig_stop(&rig);
}

static void pass_one_dmabuf(rig *rig)
{
    rig_check(rig, noise_buffer(&rig->input, allocator));
    assert_int_not_equal(count_dmabuf_uses(), 0);
}

TEST(buffers_are_let_go_when_upstream_is_done_with_them)
{
    rig rig = start("", VIDEO("NV12", ALIGNED), NULL);
    pass_one_dmabuf(&rig);
    g_autoptr(GstQuery) drain = gst_query_new_drain();
    gst_pad_peer_query(rig.harness->srcpad, drain);
    assert_int_equal(count_dmabuf_uses(), 0);

    pass_one_dmabuf(&rig);
    rig_set_input(&rig, VIDEO("GRAY8", ALIGNED));
    assert_int_equal(count_dmabuf_uses(), 0);

    pass_one_dmabuf(&rig);
    for (int i = 0; i < 31; i++)
        rig_check_noise(&rig);
    assert_int_not_equal(count_dmabuf_uses(), 0);
    rig_check_noise(&rig);
    assert_int_equal(count_dmabuf_uses(), 0);
    rig_stop(&rig);
}

/* A machine with a heap. One that holds any text has run out. */
static char *make_root(const char *heap_text)
{
    char *root = g_dir_make_tmp(NULL, NULL);
    g_autofree char *sys = g_strconcat(root, "/sys", NULL),
                    *heaps = g_strconcat(root, "/dev/dma_heap", NULL),
                    *heap = g_strconcat(heaps, "/system", NULL);
    assert_true(g_mkdir_with_parents(sys, 0700) == 0 && g_mkdir_with_parents(heaps, 0700) == 0 &&
                g_file_set_contents(heap, heap_text, -1, NULL));
    return root;
}

static void remove_root(char *root)
{
    const char *names[] = {"/dev/dma_heap/system", "/dev/dma_heap", "/dev", "/sys", ""};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_strconcat(root, names[i], NULL);
        assert_int_equal(remove(path), 0);
    }
    g_free(root);
}

static rig start_in(const char *root, const char *input_caps)
{
    g_autofree char *properties = g_strdup_printf("sysfs-root=%s/sys", root);
    return start(properties, input_caps, "video/x-raw,format=NV12");
}

static bool gives_a_dmabuf(rig *rig)
{
    g_autoptr(GstBuffer) output = rig_filter(rig, noise_buffer(&rig->input, NULL));
    return gst_is_dmabuf_memory(gst_buffer_peek_memory(output, 0));
}

TEST(with_no_pool_on_offer_the_outputs_come_from_the_heap)
{
    char *root = make_root("");
    rig rig = start_in(root, DMABUF_VIDEO("NV12", "width=120,height=36"));
    gst_harness_add_propose_allocation_meta(rig.harness, GST_VIDEO_META_API_TYPE, NULL);
    assert_true(gst_harness_push_upstream_event(rig.harness, gst_event_new_reconfigure()));
    const GstVideoInfo layout = padded(&rig.input, 8, 0);
    GstBuffer *kept = noise_buffer(&layout, allocator);
    for (int i = 0; i < TURNS; i++) {
        g_autoptr(GstBuffer) first = rig_filter(&rig, wrap_anew(kept, &layout));
        g_autoptr(GstBuffer) second = rig_filter(&rig, wrap_anew(kept, &layout));
        assert_ptr_equal(first->pool, second->pool);
        const GstVideoMeta *meta = gst_buffer_get_video_meta(second);
        assert_true(meta->stride[0] == 128 && meta->offset[1] == (gsize)128 * 48);
    }
    assert_int_equal(rig_count(&rig, "imported-buffers"), 1 + 2);
    assert_int_equal(rig_count(&rig, "copied-frames"), 0);
    gst_buffer_unref(kept);

    rig_offer_pool(&rig, NULL);
    assert_false(gives_a_dmabuf(&rig));
    rig_stop(&rig);
    assert_int_equal(count_dmabuf_uses(), 0);
    remove_root(root);
}

TEST(without_video_meta_the_heaps_buffers_have_the_plain_layout)
{
    char *root = make_root("");
    rig rig = start_in(root, VIDEO("NV12", SMALL));
    g_autoptr(GstBuffer) output = rig_filter(&rig, noise_buffer(&rig.input, NULL));
    assert_true(gst_is_dmabuf_memory(gst_buffer_peek_memory(output, 0)));
    assert_int_equal(gst_buffer_get_size(output), rig.input.size);
    g_autoptr(GstBuffer) copy = gst_buffer_copy_deep(output);
    assert_int_equal(gst_buffer_get_size(copy), rig.input.size);
    rig_stop(&rig);
    remove_root(root);
}

TEST(outputs_that_pile_up_downstream_do_not_each_take_a_descriptor)
{
    char *root = make_root("");
    rig rig = start_in(root, VIDEO("NV12", SMALL));
    GstBuffer *held[40];
    for (size_t i = 0; i < G_N_ELEMENTS(held); i++)
        held[i] = rig_filter(&rig, noise_buffer(&rig.input, NULL));
    for (size_t i = 0; i < G_N_ELEMENTS(held); i++) {
        assert_int_equal(gst_is_dmabuf_memory(gst_buffer_peek_memory(held[i], 0)), i < 32);
        gst_buffer_unref(held[i]);
    }
    rig_stop(&rig);
    remove_root(root);
}

TEST(a_heap_that_has_run_out_leaves_plain_memory)
{
    char *root = make_root("full");
    rig rig = start_in(root, VIDEO("NV12", ALIGNED));
    assert_false(gives_a_dmabuf(&rig));
    assert_no_message(&rig, GST_MESSAGE_WARNING | GST_MESSAGE_ERROR);
    rig_stop(&rig);
    remove_root(root);
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_decoders_and_an_encoders_buffers_are_imported_once_and_never_copied),
        cmocka_unit_test(rows_that_a_gpu_cannot_reach_are_still_right),
        cmocka_unit_test(deep_and_scored_frames_are_imported_too),
        cmocka_unit_test(new_pixels_in_a_known_buffer_are_seen),
        cmocka_unit_test(planes_in_buffers_of_their_own),
        cmocka_unit_test(what_cannot_be_imported_is_mapped),
        cmocka_unit_test(buffers_are_let_go_when_upstream_is_done_with_them),
        cmocka_unit_test(with_no_pool_on_offer_the_outputs_come_from_the_heap),
        cmocka_unit_test(without_video_meta_the_heaps_buffers_have_the_plain_layout),
        cmocka_unit_test(outputs_that_pile_up_downstream_do_not_each_take_a_descriptor),
        cmocka_unit_test(a_heap_that_has_run_out_leaves_plain_memory),
    };
    device = count > 1 ? arguments[1] : "cpu";
    gst_init(NULL, NULL);
    allocator = new_allocator();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
