/*
 * camera DEVICE FRAMES >edges.raw
 *
 * A V4L2 capture loop with no copy on the way in. It asks for NV12 at the camera's current size,
 * and writes the edges of each Y plane. Rockchip's cameras have the multi-planar interface used
 * here.
 */
#include <edgepipe.h>
#include <fcntl.h>
#include <linux/videodev2.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    BUFFERS = 4,
    TYPE = V4L2_BUF_TYPE_VIDEO_CAPTURE_MPLANE,
};

static int camera;
static ep_context *context;
static ep_error error;
static ep_memory *memories[VIDEO_MAX_FRAME];

static void clean_up(void)
{
    for (int i = 0; i < VIDEO_MAX_FRAME; i++)
        ep_memory_release(&memories[i]);
    ep_close(&context);
}

static void check(ep_status status)
{
    if (status != EP_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static void require(bool has_worked, const char *what)
{
    if (!has_worked) {
        perror(what);
        exit(1);
    }
}

#define ASK(request, argument) require(ioctl(camera, request, argument) == 0, #request)

static struct v4l2_pix_format_mplane choose_nv12(void)
{
    struct v4l2_format format = {.type = TYPE};
    ASK(VIDIOC_G_FMT, &format);
    format.fmt.pix_mp.pixelformat = V4L2_PIX_FMT_NV12;
    format.fmt.pix_mp.plane_fmt[0] = (struct v4l2_plane_pix_format){0};
    ASK(VIDIOC_S_FMT, &format);
    if (format.fmt.pix_mp.pixelformat != V4L2_PIX_FMT_NV12) {
        fprintf(stderr, "the camera has no NV12\n");
        exit(1);
    }
    return format.fmt.pix_mp;
}

/* Each buffer is imported once, before the first frame. */
static void import_and_queue_buffers(void)
{
    struct v4l2_requestbuffers request = {
        .count = BUFFERS, .type = TYPE, .memory = V4L2_MEMORY_MMAP};
    ASK(VIDIOC_REQBUFS, &request);
    for (unsigned i = 0; i < request.count; i++) {
        struct v4l2_exportbuffer exported = {.type = TYPE, .index = i, .flags = O_RDONLY};
        ASK(VIDIOC_EXPBUF, &exported);
        check(ep_import_dmabuf(context, exported.fd, &memories[i], &error));
        close(exported.fd);

        struct v4l2_plane plane = {0};
        struct v4l2_buffer buffer = {
            .index = i, .type = TYPE, .memory = V4L2_MEMORY_MMAP, .m.planes = &plane, .length = 1};
        ASK(VIDIOC_QBUF, &buffer);
    }
}

/* False for a frame that the camera marked as damaged. */
static bool filter_next_frame(const struct v4l2_pix_format_mplane *format, const ep_image *edges)
{
    struct v4l2_plane plane = {0};
    struct v4l2_buffer buffer = {
        .type = TYPE, .memory = V4L2_MEMORY_MMAP, .m.planes = &plane, .length = 1};
    ASK(VIDIOC_DQBUF, &buffer);
    const bool is_whole = !(buffer.flags & V4L2_BUF_FLAG_ERROR);
    const ep_image luma =
        ep_image_in(EP_FORMAT_GREY, edges->width, edges->height, memories[buffer.index],
                    plane.data_offset, format->plane_fmt[0].bytesperline);
    if (is_whole)
        check(ep_process_image(context, &luma, edges, &error));
    ASK(VIDIOC_QBUF, &buffer);
    return is_whole;
}

int main(int count, char **words)
{
    if (count != 3) {
        fprintf(stderr, "usage: camera DEVICE FRAMES >edges.raw\n");
        return 2;
    }
    camera = open(words[1], O_RDWR);
    require(camera >= 0, words[1]);
    check(ep_open(NULL, &context, &error));
    atexit(clean_up);
    const struct v4l2_pix_format_mplane format = choose_nv12();
    import_and_queue_buffers();

    const int width = (int)format.width, height = (int)format.height;
    uint8_t *pixels = malloc((size_t)width * format.height);
    require(pixels, "malloc");
    const ep_image edges = ep_image_of(EP_FORMAT_GREY, width, height, pixels, width);
    fprintf(stderr, "%dx%d\n", width, height);
    ASK(VIDIOC_STREAMON, &(int){TYPE});
    for (long left = strtol(words[2], NULL, 10); left > 0;) {
        if (filter_next_frame(&format, &edges)) {
            require(fwrite(pixels, format.width, format.height, stdout) == format.height, "write");
            left--;
        }
    }
    free(pixels);
    return 0;
}
