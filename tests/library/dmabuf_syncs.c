/* The CPU touches a dma-buf only between two syncs, and the GPU's direct use needs none. */
#include "support/dmabufs.h"
#include "support/fake_dmabuf.h"

#include <signal.h>
#include <sys/wait.h>

static const layout RAGGED = {3, 1, 1};

static fake_syncs *const syncs = &fake_dmabuf_syncs;
static uint64_t seed = 5;
static ep_context *context;
static sample picture;
static placed from, to;

static int set_up(void **state __attribute__((unused)))
{
    const ep_params params = blur_alone();
    context = open_or_fail(&params);
    picture = sample_draw(&params, EP_FORMAT_NV12, 128, 90, NOISE, &seed);
    from = place(context, &picture, &picture.input, RAGGED);
    to = place(context, &picture, &picture.expected, RAGGED);
    write_input(&picture, &from.mapped);
    syncs->begun = syncs->ended = 0;
    return 0;
}

static int tear_down(void **state __attribute__((unused)))
{
    ep_close(&context);
    dmabuf_close(&from.buffer);
    dmabuf_close(&to.buffer);
    sample_free(&picture);
    return 0;
}

static ep_status process(void)
{
    return ep_process_image(context, &from.image, &to.image, NULL);
}

TEST(each_buffer_is_synced_once_around_its_use)
{
    syncs->is_strict = true;
    for (int frames = 1; frames <= 2; frames++) {
        assert_int_equal(process(), EP_OK);
        assert_true(syncs->begun == 2 * frames && syncs->ended == 2 * frames);
    }
    syncs->is_strict = false;
    assert_int_equal(mprotect(to.buffer.bytes, to.buffer.size, PROT_READ | PROT_WRITE), 0);
    expect_placed(&picture, &to);
}

TEST(an_interrupted_sync_is_repeated)
{
    syncs->interruptions = 4;
    assert_int_equal(process(), EP_OK);
    expect_placed(&picture, &to);
}

TEST(a_failed_sync_costs_one_frame)
{
    for (int failing = 1; failing <= 4; failing++) {
        syncs->begun = syncs->ended = 0;
        syncs->failing = failing;
        assert_int_equal(process(), EP_ERROR_IO);
        assert_int_equal(syncs->begun - syncs->ended, failing > 2);
        assert_int_equal(process(), EP_OK);
        expect_placed(&picture, &to);
    }
}

TEST(a_frame_that_is_never_received_ends_its_access)
{
    ep_frame *frame;
    assert_int_equal(ep_acquire_image(context, &from.image, &to.image, 0, 0, &frame, NULL), EP_OK);
    assert_int_equal(syncs->begun, 0);
    assert_int_equal(ep_submit(context, frame, NULL), EP_OK);
    ep_close(&context);
    assert_true(syncs->begun == 2 && syncs->ended == 2);
}

static void count_warnings(void *count, ep_log_level level, const char *message)
{
    *(int *)count += level == EP_LOG_WARNING && strstr(message, "clImportMemoryARM");
}

TEST(a_mali_needs_no_sync_unless_its_driver_refuses_the_buffer)
{
    if (!strstr(info_of(context).device_name, "Mali"))
        skip();
    int warnings = 0;
    ep_params params = blur_alone();
    params.log = count_warnings;
    params.user = &warnings;
    ep_context *mali = open_or_fail(&params);
    for (int refusals = 0; refusals <= 1; refusals++) {
        setenv("DRIVER_FAIL", refusals ? "clImportMemoryARM:1+" : "", 1);
        placed aligned = place(mali, &picture, &picture.input, (layout){0, 16, 1});
        write_input(&picture, &aligned.mapped);
        ep_frame *frame;
        syncs->begun = 0;
        assert_int_equal(ep_acquire_image(mali, &aligned.image, NULL, 0, 0, &frame, NULL), EP_OK);
        assert_int_equal(ep_submit(mali, frame, NULL), EP_OK);
        expect_sample(mali, &picture);
        assert_true(syncs->begun == refusals && warnings == refusals);
        dmabuf_close(&aligned.buffer);
    }
    unsetenv("DRIVER_FAIL");
    ep_close(&mali);
}

TEST(a_lost_frame_is_no_longer_being_written_when_it_comes_back)
{
    if (!strstr(info_of(context).device_name, "Mali"))
        skip();
    const ep_params params = blur_alone();
    sample large = sample_draw(&params, EP_FORMAT_GREY, 1920, 1080, NOISE, &seed);
    placed input = place(context, &large, &large.input, (layout){0, 16, 1});
    placed output = place(context, &large, &large.expected, (layout){0, 16, 1});
    write_input(&large, &input.mapped);
    ep_frame *frame;
    assert_int_equal(ep_acquire_image(context, &input.image, &output.image, 0, 0, &frame, NULL),
                     EP_OK);
    setenv("DRIVER_FAIL", "clWaitForEvents:1+", 1);
    assert_int_equal(ep_submit(context, frame, NULL), EP_OK);
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_ERROR_DEVICE);
    expect_placed(&large, &output);
    unsetenv("DRIVER_FAIL");
    dmabuf_close(&input.buffer);
    dmabuf_close(&output.buffer);
    sample_free(&large);
}

TEST(a_forked_child_gives_up_a_buffer_without_the_driver)
{
    const pid_t child = fork();
    if (child == 0) {
        setenv("DRIVER_CRASH", "1+", 1);
        signal(SIGABRT, SIG_DFL);
        ep_memory_release(&from.buffer.memory);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

#define WITH_BUFFERS(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

/* Moves the image into a buffer of this exporter's. */
static placed place_in(const char *exporter, const sample_image *shape)
{
    placed made = place(context, &picture, shape, (layout){0, 16, 1});
    const size_t size = made.buffer.size;
    dmabuf_close(&made.buffer);
    made.buffer = dmabuf_adopt(context, new_dmabuf_from(exporter, size));
    for (int i = 0; i < shape->plane_count; i++) {
        made.image.planes[i].memory = made.buffer.memory;
        made.mapped.planes[i].data = made.buffer.bytes;
    }
    return made;
}

/* The CPU syncs each buffer that it touches, so this counts those that the GPU is kept from. */
static int count_syncs(const char *input_exporter, const char *output_exporter)
{
    placed input = place_in(input_exporter, &picture.input);
    placed output = place_in(output_exporter, &picture.expected);
    write_input(&picture, &input.mapped);
    syncs->begun = 0;
    assert_int_equal(ep_process_image(context, &input.image, &output.image, NULL), EP_OK);
    expect_placed(&picture, &output);
    dmabuf_close(&input.buffer);
    dmabuf_close(&output.buffer);
    return syncs->begun;
}

TEST(a_mali_never_gets_a_usb_cameras_buffers)
{
    static const char *const COHERENT[] = {"system",           "linux,cma", "videobuf2_dma_contig",
                                           "videobuf2_dma_sg", "drm",       "rockchipdrm"};
    static const char *const SUSPECT[] = {"videobuf2_vmalloc", "unreadable"};
    if (!strstr(info_of(context).device_name, "Mali"))
        skip();
    for (size_t i = 0; i < EP_COUNT(COHERENT); i++)
        assert_int_equal(count_syncs(COHERENT[i], COHERENT[i]), 0);
    assert_int_equal(info_of(context).copied_frames, 0);
    for (size_t i = 0; i < EP_COUNT(SUSPECT); i++) {
        assert_int_equal(count_syncs(SUSPECT[i], "system"), 1);
        assert_int_equal(count_syncs("system", SUSPECT[i]), 1);
    }
    assert_int_equal(info_of(context).copied_frames, 2 * EP_COUNT(SUSPECT));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_BUFFERS(each_buffer_is_synced_once_around_its_use),
        WITH_BUFFERS(an_interrupted_sync_is_repeated),
        WITH_BUFFERS(a_failed_sync_costs_one_frame),
        WITH_BUFFERS(a_frame_that_is_never_received_ends_its_access),
        WITH_BUFFERS(a_lost_frame_is_no_longer_being_written_when_it_comes_back),
        WITH_BUFFERS(a_forked_child_gives_up_a_buffer_without_the_driver),
        WITH_BUFFERS(a_mali_needs_no_sync_unless_its_driver_refuses_the_buffer),
        WITH_BUFFERS(a_mali_never_gets_a_usb_cameras_buffers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
