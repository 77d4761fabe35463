/* Samples in images and in the pool's frames, and the filters to try them with. */
#ifndef EP_TESTS_SAMPLE_FRAMES_H
#define EP_TESTS_SAMPLE_FRAMES_H

#include "support/contexts.h"
#include "support/samples.h"

/* pixels.c has these three filters too, so a driver's cache spares their builds. */
static inline ep_params canny(double low, double high)
{
    ep_params params = test_params();
    params.canny_low = low;
    params.canny_high = high;
    return params;
}

static inline ep_params blur_alone(void)
{
    ep_params params = test_params();
    params.edges = EP_EDGES_NONE;
    return params;
}

static inline ep_params gradients(void)
{
    ep_params params = test_params();
    params.edges = EP_EDGES_GRADIENTS;
    params.border = EP_BORDER_REPLICATE;
    return params;
}

static inline uint8_t *row_in(const ep_image *image, int plane, size_t y)
{
    const ep_plane *rows = &image->planes[plane];
    return (uint8_t *)rows->data + rows->offset + (ptrdiff_t)y * rows->stride;
}

static inline void write_input(const sample *sample, const ep_image *image)
{
    for (int i = 0; i < sample->input.plane_count; i++) {
        const sample_plane *plane = &sample->input.planes[i];
        for (size_t y = 0; y < plane->rows; y++)
            memcpy(row_in(image, i, y), plane->bytes + y * plane->row_bytes, plane->row_bytes);
    }
}

static inline void expect_output(const sample *sample, const ep_image *image)
{
    assert_int_equal(image->format, sample->expected.format);
    for (int i = 0; i < sample->expected.plane_count; i++) {
        const sample_plane *plane = &sample->expected.planes[i];
        for (size_t y = 0; y < plane->rows; y++)
            assert_memory_equal(row_in(image, i, y), plane->bytes + y * plane->row_bytes,
                                plane->row_bytes);
    }
}

/* It fills the input. A side that is NULL comes from the pool. */
static inline ep_frame *acquire_sample(ep_context *context, const sample *sample,
                                       const ep_image *input, const ep_image *output)
{
    const ep_image pooled =
        ep_image_of(sample->input.format, sample->width, sample->height, NULL, 0);
    ep_frame *frame;
    assert_int_equal(ep_acquire_image(context, input ? input : &pooled, output, 0, 0, &frame, NULL),
                     EP_OK);
    write_input(sample, frame->input_image);
    return frame;
}

static inline void queue_sample(ep_context *context, const sample *sample, const ep_image *input,
                                const ep_image *output)
{
    assert_int_equal(ep_submit(context, acquire_sample(context, sample, input, output), NULL),
                     EP_OK);
}

/* Receives the next frame, checks it and releases it. */
static inline void expect_sample(ep_context *context, const sample *sample)
{
    ep_frame *frame;
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_OK);
    expect_output(sample, frame->output_image);
    ep_release(context, frame);
}

#endif
