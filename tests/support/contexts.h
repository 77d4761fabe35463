/* What the library's tests share. It includes cmocka. */
#ifndef EP_TESTS_CONTEXTS_H
#define EP_TESTS_CONTEXTS_H

#include "edgepipe.h"
#include "support/reference.h"
#include "support/unit.h"

/* TEST_DEVICE is "cpu", or else OpenCL is used. Nothing of the real board is touched. */
static inline ep_params test_params(void)
{
    const char *device = getenv("TEST_DEVICE");
    ep_params params;
    ep_params_init(&params);
    params.device = device && strcmp(device, "cpu") == 0 ? EP_DEVICE_CPU : EP_DEVICE_OPENCL;
    params.no_lock = true;
    params.sysfs_root = params.state_dir = "/nonexistent";
    return params;
}

static inline ep_context *open_or_fail(const ep_params *params)
{
    ep_context *context;
    ep_error error;
    if (ep_open(params, &context, &error) != EP_OK)
        fail_msg("%s", error.message);
    return context;
}

static inline void fill_with_noise(uint8_t *pixels, size_t stride, int width, int height,
                                   uint64_t seed)
{
    for (size_t y = 0; y < (size_t)height; y++)
        for (size_t x = 0; x < (size_t)width; x++)
            pixels[y * stride + x] = (uint8_t)random_below(&seed, 256);
}

/* Whether this is the filter's output for the noise of that seed. */
static inline bool is_noise_through(const ep_params *filter, const uint8_t *pixels, size_t stride,
                                    int width, int height, uint64_t seed)
{
    const size_t row = (size_t)width, size = row * (size_t)height;
    uint8_t *input = malloc(2 * size);
    if (!input)
        abort();
    fill_with_noise(input, row, width, height, seed);
    reference_filter(filter, width, height, input, input + size);
    bool is_same = true;
    for (size_t y = 0; y < (size_t)height; y++)
        is_same = is_same && memcmp(pixels + y * stride, input + size + y * row, row) == 0;
    free(input);
    return is_same;
}

/* The same for the default filter. */
static inline bool is_filtered_noise(const uint8_t *pixels, size_t stride, int width, int height,
                                     uint64_t seed)
{
    const ep_params params = test_params();
    return is_noise_through(&params, pixels, stride, width, height, seed);
}

static inline ep_params levels(double gain, int threshold)
{
    ep_params params = test_params();
    params.gain = gain;
    params.threshold = threshold;
    return params;
}

static inline ep_info info_of(ep_context *context)
{
    ep_info info;
    ep_get_info(context, &info);
    return info;
}

enum {
    NOISE_WIDTH = 70,
    NOISE_HEIGHT = 21,
};

static inline ep_frame *acquire_noise(ep_context *context, uint64_t seed)
{
    ep_frame *frame;
    assert_int_equal(ep_acquire(context, NOISE_WIDTH, NOISE_HEIGHT, 0, 0, &frame, NULL), EP_OK);
    fill_with_noise(frame->input, frame->stride, NOISE_WIDTH, NOISE_HEIGHT, seed);
    return frame;
}

static inline void queue_noise(ep_context *context, uint64_t seed)
{
    assert_int_equal(ep_submit(context, acquire_noise(context, seed), NULL), EP_OK);
}

/* Receives the next frame, checks it and releases it. */
static inline void expect_noise(ep_context *context, const ep_params *filter, uint64_t seed)
{
    ep_frame *frame;
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_OK);
    assert_true(
        is_noise_through(filter, frame->output, frame->stride, frame->width, frame->height, seed));
    ep_release(context, frame);
}

/* Whether a plain call applies this filter. It asserts nothing, so any thread may call it. */
static inline bool filters_with(ep_context *context, const ep_params *filter)
{
    uint8_t input[NOISE_WIDTH * NOISE_HEIGHT], output[sizeof input];
    fill_with_noise(input, NOISE_WIDTH, NOISE_WIDTH, NOISE_HEIGHT, 1);
    return ep_process(context, NOISE_WIDTH, NOISE_HEIGHT, input, NOISE_WIDTH, output, NOISE_WIDTH,
                      NULL) == EP_OK &&
           is_noise_through(filter, output, NOISE_WIDTH, NOISE_WIDTH, NOISE_HEIGHT, 1);
}

#endif
