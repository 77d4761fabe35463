/* Frames by each way in, for the tests of `auto`. */
#ifndef EP_TESTS_AUTOMATIC_H
#define EP_TESTS_AUTOMATIC_H

#include "support/dmabufs.h"
#include "support/loaded_driver.h"

/* A Mali can use rows of this length in a dma-buf. */
enum {
    WAY_WIDTH = 80,
    WAY_HEIGHT = 21,
    WAY_BYTES = WAY_WIDTH * WAY_HEIGHT,
};

static inline ep_params automatic_params(void)
{
    ep_params params = test_params();
    params.device = EP_DEVICE_AUTO;
    return params;
}

static inline ep_image in_dmabuf(const dmabuf *buffer)
{
    return ep_image_in(EP_FORMAT_GREY, WAY_WIDTH, WAY_HEIGHT, buffer->memory, 0, WAY_WIDTH);
}

/* The caller's frames are filtered in place, so that a second try would show a spoilt input. */
static inline void filter_in_place(ep_context *context, const ep_params *filter, ep_way way)
{
    dmabuf buffer = dmabuf_open(context, WAY_BYTES);
    const ep_image image = way == EP_WAY_DMABUF ? in_dmabuf(&buffer)
                                                : ep_image_of(EP_FORMAT_GREY, WAY_WIDTH, WAY_HEIGHT,
                                                              buffer.bytes, WAY_WIDTH);
    fill_with_noise(buffer.bytes, WAY_WIDTH, WAY_WIDTH, WAY_HEIGHT, 1);
    assert_int_equal(ep_process_image(context, &image, &image, NULL), EP_OK);
    assert_true(is_noise_through(filter, buffer.bytes, WAY_WIDTH, WAY_WIDTH, WAY_HEIGHT, 1));
    dmabuf_close(&buffer);
}

/* Filters a frame, checks it, and tells where it was done. */
static inline bool goes_to_gpu(ep_context *context, const ep_params *filter, ep_way way)
{
    const uint64_t before = info_of(context).opencl_frames;
    if (way == EP_WAY_QUEUE) {
        queue_noise(context, 1);
        expect_noise(context, filter, 1);
    } else {
        filter_in_place(context, filter, way);
    }
    return info_of(context).opencl_frames > before;
}

#endif
