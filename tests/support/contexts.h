/* What the library's tests share. It includes cmocka. */
#ifndef EP_TESTS_CONTEXTS_H
#define EP_TESTS_CONTEXTS_H

#include "edgepipe.h"
#include "support/reference.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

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

/* Whether this is the default filter's output for the noise of that seed. */
static inline bool is_filtered_noise(const uint8_t *pixels, size_t stride, int width, int height,
                                     uint64_t seed)
{
    const size_t row = (size_t)width, size = row * (size_t)height;
    const ep_params params = test_params();
    uint8_t *input = malloc(2 * size);
    if (!input)
        abort();
    fill_with_noise(input, row, width, height, seed);
    reference_filter(&params, width, height, input, input + size);
    bool is_same = true;
    for (size_t y = 0; y < (size_t)height; y++)
        is_same = is_same && memcmp(pixels + y * stride, input + size + y * row, row) == 0;
    free(input);
    return is_same;
}

#endif
