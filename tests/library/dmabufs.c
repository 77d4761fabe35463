/* Frames in dma-bufs: their pixels, when they are copied, what is refused, and what is freed. */
#include "support/dmabufs.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>

static const layout ALIGNED = {48, 16, 1}, RAGGED = {3, 1, 1};

static uint64_t seed = 11;

/* Whether frames in aligned buffers need no copy: everywhere but on a GPU that cannot import. */
static bool can_work_in_place(ep_context *context)
{
    const ep_info info = info_of(context);
    return strcmp(info.backend, "cpu") == 0 || strstr(info.device_name, "Mali");
}

/* Filters the sample with a plain call and through the queue. Gives whether that took copies. */
static bool check_sample(ep_context *context, const sample *sample, layout in, layout out)
{
    const uint64_t copied_before = info_of(context).copied_frames;
    placed from = place(context, sample, &sample->input, in);
    placed to = place(context, sample, &sample->expected, out);
    write_input(sample, &from.mapped);
    assert_int_equal(ep_process_image(context, &from.image, &to.image, NULL), EP_OK);
    expect_placed(sample, &to);

    ep_frame *frame;
    assert_int_equal(ep_acquire_image(context, &from.image, NULL, 0, 0, &frame, NULL), EP_OK);
    assert_int_equal(ep_submit(context, frame, NULL), EP_OK);
    expect_sample(context, sample);
    assert_int_equal(ep_submit(context, acquire_sample(context, sample, NULL, &to.image), NULL),
                     EP_OK);
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_OK);
    ep_release(context, frame);
    expect_placed(sample, &to);
    dmabuf_close(&from.buffer);
    dmabuf_close(&to.buffer);
    return info_of(context).copied_frames > copied_before;
}

static void check_formats(const ep_params *filter, ep_format last)
{
    static const int WIDTHS[] = {1, 7, 8, 13, 24, 32, 61, 64, 72, 139, 160};
    ep_context *context = open_or_fail(filter);
    const bool is_native = strcmp(info_of(context).backend, "cpu") == 0;
    for (ep_format format = EP_FORMAT_GREY; format <= last; format++) {
        for (size_t i = 0; i < EP_COUNT(WIDTHS); i++) {
            const int width = WIDTHS[i], height = 1 + random_below(&seed, 150);
            sample sample = sample_draw(filter, format, width, height, NOISE, &seed);
            const bool is_copied = check_sample(context, &sample, ALIGNED, ALIGNED);
            if (width % 32 == 0)
                assert_int_equal(is_copied, !can_work_in_place(context));
            assert_int_equal(check_sample(context, &sample, RAGGED, ALIGNED), !is_native);
            check_sample(context, &sample, ALIGNED, RAGGED);
            sample_free(&sample);
        }
    }
    ep_close(&context);
}

TEST(every_filter_and_format_keeps_to_its_rows)
{
    ep_params wide = test_params();
    wide.sigma = 2;
    wide.edges = EP_EDGES_L2;
    const ep_params grey_filters[] = {test_params(), wide, gradients(), canny(30, 100)};
    for (size_t i = 0; i < EP_COUNT(grey_filters); i++)
        check_formats(&grey_filters[i], EP_FORMAT_GREY);
    const ep_params blur = blur_alone();
    check_formats(&blur, EP_FORMAT_I444);
}

TEST(the_rockchip_decoders_layouts_need_no_copy)
{
    static const layout DECODED[] = {{0, 1984, 16}, {0, 2304, 16}}, FOR_ENCODER = {0, 16, 16};
    const ep_params filters[] = {test_params(), blur_alone()};
    for (size_t i = 0; i < EP_COUNT(filters); i++) {
        ep_context *context = open_or_fail(&filters[i]);
        sample sample =
            sample_draw(&filters[i], i ? EP_FORMAT_NV12 : EP_FORMAT_GREY, 1920, 1080, NOISE, &seed);
        for (size_t k = 0; k < EP_COUNT(DECODED); k++)
            assert_int_equal(check_sample(context, &sample, DECODED[k], FOR_ENCODER),
                             !can_work_in_place(context));
        sample_free(&sample);
        ep_close(&context);
    }
}

/* Native code fetches a band's rows into a block, in which these leave room for few or none. */
TEST(long_rows_get_thin_bands_and_then_a_copy)
{
    ep_params params = canny(30, 100);
    params.device = EP_DEVICE_CPU;
    for (params.blur = 5; params.blur <= 9; params.blur += 2) {
        ep_context *context = open_or_fail(&params);
        sample sample = sample_draw(&params, EP_FORMAT_GREY, EP_MAX_SIDE, 37, NOISE, &seed);
        assert_int_equal(check_sample(context, &sample, RAGGED, RAGGED), params.blur == 9);
        sample_free(&sample);
        ep_close(&context);
    }
}

typedef struct scene {
    ep_context *context;
    sample sample;
    placed from, to;
} scene;

static scene open_scene(void)
{
    const ep_params params = test_params();
    scene made = {.context = open_or_fail(&params),
                  .sample = sample_draw(&params, EP_FORMAT_GREY, 256, 160, NOISE, &seed)};
    made.from = place(made.context, &made.sample, &made.sample.input, ALIGNED);
    made.to = place(made.context, &made.sample, &made.sample.expected, ALIGNED);
    write_input(&made.sample, &made.from.mapped);
    return made;
}

/* The context goes first, since memory may outlast it. */
static void close_scene(scene *scene)
{
    ep_close(&scene->context);
    dmabuf_close(&scene->from.buffer);
    dmabuf_close(&scene->to.buffer);
    sample_free(&scene->sample);
}

TEST(a_buffer_that_was_imported_twice_can_be_filtered_in_place)
{
    scene scene = open_scene();
    ep_image again = scene.from.image;
    ep_memory **memory = &again.planes[0].memory;
    assert_int_equal(ep_import_dmabuf(scene.context, scene.from.buffer.descriptor, memory, NULL),
                     EP_OK);
    assert_int_equal(ep_process_image(scene.context, &scene.from.image, &again, NULL), EP_OK);
    expect_placed(&scene.sample, &scene.from);
    ep_memory_release(memory);
    close_scene(&scene);
}

TEST(rows_may_run_upward_and_serve_another_device)
{
    scene scene = open_scene();
    const ep_params params = test_params();
    ep_context *other = open_or_fail(&params);
    assert_int_equal(ep_process_image(other, &scene.from.image, &scene.to.image, NULL), EP_OK);
    assert_int_equal(info_of(other).copied_frames, params.device != EP_DEVICE_CPU);
    expect_placed(&scene.sample, &scene.to);
    ep_close(&other);

    ep_image *images[] = {&scene.from.image, &scene.from.mapped};
    for (size_t i = 0; i < EP_COUNT(images); i++) {
        ep_plane *plane = &images[i]->planes[0];
        plane->offset += (size_t)(plane->stride * (scene.sample.height - 1));
        plane->stride = -plane->stride;
    }
    write_input(&scene.sample, &scene.from.mapped);
    assert_int_equal(ep_process_image(scene.context, &scene.from.image, &scene.to.image, NULL),
                     EP_OK);
    expect_placed(&scene.sample, &scene.to);
    close_scene(&scene);
}

static void expect_refusal(const scene *scene, ep_image input, ep_image output, const char *words)
{
    ep_error error;
    assert_int_equal(ep_process_image(scene->context, &input, &output, &error), EP_ERROR_ARGUMENT);
    if (!strstr(error.message, words))
        fail_msg("%s", error.message);
}

TEST(rows_must_lie_within_their_buffer)
{
    scene scene = open_scene();
    const size_t last_offset = scene.to.buffer.size - (size_t)256 * 160;
    ep_image moved = scene.to.image;
    moved.planes[0].offset = last_offset;
    assert_int_equal(ep_process_image(scene.context, &scene.from.image, &moved, NULL), EP_OK);
    moved.planes[0].offset = last_offset + 1;
    expect_refusal(&scene, scene.from.image, moved, "the output's dma-buf is too small");
    moved.planes[0].offset = SIZE_MAX;
    expect_refusal(&scene, moved, scene.from.image, "the input's dma-buf is too small");
    moved.planes[0] = (ep_plane){NULL, -256, 256 * 159 - 1, moved.planes[0].memory};
    expect_refusal(&scene, moved, scene.from.image, "before the start");
    close_scene(&scene);
}

TEST(a_read_only_buffer_is_only_an_input)
{
    scene scene = open_scene();
    const int descriptor = new_read_only_dmabuf(scene.from.buffer.size);
    ep_image zeros = scene.from.image;
    assert_int_equal(ep_import_dmabuf(scene.context, descriptor, &zeros.planes[0].memory, NULL),
                     EP_OK);
    close(descriptor);
    expect_refusal(&scene, scene.to.image, zeros, "read-only");
    assert_int_equal(ep_process_image(scene.context, &zeros, &scene.to.image, NULL), EP_OK);
    memset(scene.sample.expected.planes[0].bytes, 0, (size_t)256 * 160);
    expect_placed(&scene.sample, &scene.to);
    ep_memory_release(&zeros.planes[0].memory);
    close_scene(&scene);
}

static int count_descriptors_and_mappings(void)
{
    int count = 0;
    DIR *descriptors = opendir("/proc/self/fd");
    FILE *maps = fopen("/proc/self/maps", "r");
    if (!descriptors || !maps)
        abort();
    while (readdir(descriptors))
        count++;
    for (char line[512]; fgets(line, sizeof line, maps);)
        count += strstr(line, "dmabuf") != NULL;
    closedir(descriptors);
    fclose(maps);
    return count;
}

TEST(other_descriptors_are_refused)
{
    scene scene = open_scene();
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    const int descriptors[] = {ends[0],
                               ends[1],
                               open("/proc/self/exe", O_RDONLY),
                               open("/dev/null", O_RDWR),
                               memfd_create("plain", 0),
                               -1};
    const int before = count_descriptors_and_mappings();
    for (size_t i = 0; i < EP_COUNT(descriptors); i++) {
        ep_memory *memory;
        ep_error error;
        assert_int_equal(ep_import_dmabuf(scene.context, descriptors[i], &memory, &error),
                         EP_ERROR_ARGUMENT);
        assert_null(memory);
        assert_non_null(strstr(error.message, descriptors[i] < 0 ? "not open" : "not a dma-buf"));
    }
    assert_int_equal(count_descriptors_and_mappings(), before);
    for (size_t i = 0; descriptors[i] >= 0; i++)
        close(descriptors[i]);
    close_scene(&scene);
}

TEST(frames_keep_their_buffers_until_release_or_close)
{
    const int before = count_descriptors_and_mappings();
    scene scene = open_scene();
    ep_frame *frames[3];
    for (size_t i = 0; i < EP_COUNT(frames); i++)
        assert_int_equal(ep_acquire_image(scene.context, &scene.from.image,
                                          i ? NULL : &scene.to.image, 0, 0, &frames[i], NULL),
                         EP_OK);
    dmabuf_close(&scene.from.buffer);
    ep_memory_release(&scene.to.buffer.memory);
    assert_int_equal(ep_submit(scene.context, frames[0], NULL), EP_OK);
    assert_int_equal(ep_submit(scene.context, frames[1], NULL), EP_OK);
    assert_int_equal(ep_receive(scene.context, EP_FOREVER, &frames[0], NULL), EP_OK);
    expect_placed(&scene.sample, &scene.to);
    dmabuf_close(&scene.to.buffer);
    assert_true(count_descriptors_and_mappings() > before);
    ep_close(&scene.context);
    assert_int_equal(count_descriptors_and_mappings(), before);
    sample_free(&scene.sample);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_filter_and_format_keeps_to_its_rows),
        cmocka_unit_test(the_rockchip_decoders_layouts_need_no_copy),
        cmocka_unit_test(long_rows_get_thin_bands_and_then_a_copy),
        cmocka_unit_test(a_buffer_that_was_imported_twice_can_be_filtered_in_place),
        cmocka_unit_test(rows_may_run_upward_and_serve_another_device),
        cmocka_unit_test(rows_must_lie_within_their_buffer),
        cmocka_unit_test(a_read_only_buffer_is_only_an_input),
        cmocka_unit_test(other_descriptors_are_refused),
        cmocka_unit_test(frames_keep_their_buffers_until_release_or_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
