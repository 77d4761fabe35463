/* From the kernel's vivid camera, with the Rockchip decoder's padding, into vgem's buffers. */
#include "filter/dmabuf.h"
#include "support/dmabufs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <sys/ioctl.h>

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    STRIDE = 1984,
    BUFFERS = 3,
    TYPE = V4L2_BUF_TYPE_VIDEO_CAPTURE,
    VIVID_UNPLUG = 0xf0f041,
};

#define ASK(request, argument) assert_int_equal(ioctl(camera, (request), (argument)), 0)

static int camera;
static ep_memory *memories[BUFFERS];
static const uint8_t *mappings[BUFFERS];

static void start_camera(ep_context *context)
{
    camera = open("/dev/video0", O_RDWR);
    struct v4l2_format format = {.type = TYPE,
                                 .fmt.pix = {.width = WIDTH,
                                             .height = HEIGHT,
                                             .pixelformat = V4L2_PIX_FMT_NV12,
                                             .bytesperline = STRIDE}};
    ASK(VIDIOC_S_FMT, &format);
    assert_true(format.fmt.pix.height == HEIGHT && format.fmt.pix.bytesperline == STRIDE);
    struct v4l2_requestbuffers request = {
        .count = BUFFERS, .type = TYPE, .memory = V4L2_MEMORY_MMAP};
    ASK(VIDIOC_REQBUFS, &request);
    for (unsigned i = 0; i < BUFFERS; i++) {
        struct v4l2_exportbuffer exported = {.type = TYPE, .index = i, .flags = O_RDONLY};
        struct v4l2_buffer buffer = {.index = i, .type = TYPE, .memory = V4L2_MEMORY_MMAP};
        ASK(VIDIOC_EXPBUF, &exported);
        assert_int_equal(ep_import_dmabuf(context, exported.fd, &memories[i], NULL), EP_OK);
        assert_false(memories[i]->is_coherent); /* vivid has a USB camera's exporter */
        mappings[i] = mmap(NULL, (size_t)STRIDE * HEIGHT, PROT_READ, MAP_SHARED, exported.fd, 0);
        close(exported.fd);
        ASK(VIDIOC_QBUF, &buffer);
    }
    ASK(VIDIOC_STREAMON, &(int){TYPE});
}

/* The picture has a running clock in it, so no two frames are the same. */
static unsigned capture(sample *sample)
{
    struct v4l2_buffer buffer = {.type = TYPE, .memory = V4L2_MEMORY_MMAP};
    ASK(VIDIOC_DQBUF, &buffer);
    const ep_params params = test_params();
    uint8_t *pixels = sample->input.planes[0].bytes, *edges = sample->expected.planes[0].bytes;
    for (size_t y = 0; y < HEIGHT; y++)
        memcpy(pixels + y * WIDTH, mappings[buffer.index] + y * STRIDE, WIDTH);
    reference_filter(&params, WIDTH, HEIGHT, pixels, edges);
    assert_non_null(memchr(edges, 255, (size_t)WIDTH * HEIGHT));
    return buffer.index;
}

static ep_frame *acquire(ep_context *context, unsigned index, const placed *output)
{
    const ep_image luma = ep_image_in(EP_FORMAT_GREY, WIDTH, HEIGHT, memories[index], 0, STRIDE);
    ep_frame *frame;
    assert_int_equal(ep_acquire_image(context, &luma, &output->image, 0, 0, &frame, NULL), EP_OK);
    return frame;
}

static void finish(ep_context *context, ep_frame *frame, const sample *sample, const placed *output)
{
    assert_int_equal(ep_submit(context, frame, NULL), EP_OK);
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_OK);
    ep_release(context, frame);
    expect_placed(sample, output);
}

/* After this, only a frame that is out holds any of the camera's buffers. */
static void unplug_camera(void)
{
    ASK(VIDIOC_S_CTRL, &(struct v4l2_control){.id = VIVID_UNPLUG});
    struct v4l2_buffer buffer = {.type = TYPE, .memory = V4L2_MEMORY_MMAP};
    assert_true(ioctl(camera, VIDIOC_DQBUF, &buffer) != 0 && errno == ENODEV);
    close(camera);
    for (int i = 0; i < BUFFERS; i++) {
        ep_memory_release(&memories[i]);
        munmap((void *)mappings[i], (size_t)STRIDE * HEIGHT);
    }
}

TEST(frames_take_no_copy_and_outlast_the_camera)
{
    const ep_params params = test_params();
    ep_context *context = open_or_fail(&params);
    sample sample = sample_draw(&params, EP_FORMAT_GREY, WIDTH, HEIGHT, WHITE, &(uint64_t){1});
    placed output = place(context, &sample, &sample.expected, (layout){0, 2304, 16});
    assert_true(output.buffer.memory->is_coherent);
    start_camera(context);
    for (int round = 0; round <= BUFFERS; round++) {
        struct v4l2_buffer buffer = {
            .index = capture(&sample), .type = TYPE, .memory = V4L2_MEMORY_MMAP};
        ep_frame *frame = acquire(context, buffer.index, &output);
        if (round == BUFFERS)
            unplug_camera();
        finish(context, frame, &sample, &output);
        if (round < BUFFERS)
            ASK(VIDIOC_QBUF, &buffer);
    }
    assert_int_equal(info_of(context).copied_frames, 0);
    dmabuf_close(&output.buffer);
    sample_free(&sample);
    ep_close(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_take_no_copy_and_outlast_the_camera)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
