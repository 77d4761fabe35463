/* Every format gives what its grey would, by every way in, at seeded sizes and strides. */
#include "cpu/native.h"
#include "pipeline/context.h"
#include "support/dmabufs.h"
#include "support/guarded.h"

#include <math.h>

typedef struct format {
    ep_format format;
    int group, group_bytes; /* the pixels that are stored together */
} format;

static const format FORMATS[] = {
    {EP_FORMAT_RGB, 1, 3},    {EP_FORMAT_BGR, 1, 3},  {EP_FORMAT_RGBA, 1, 4},
    {EP_FORMAT_BGRA, 1, 4},   {EP_FORMAT_YUYV, 2, 4}, {EP_FORMAT_UYVY, 2, 4},
    {EP_FORMAT_GREY16, 1, 2}, {EP_FORMAT_P010, 1, 2}, {EP_FORMAT_NV15, 4, 5},
    {EP_FORMAT_I444, 1, 1},
};

static uint64_t seed = 1;

static int weighed(const uint8_t *pixel, int red)
{
    return (9798 * pixel[red] + 19235 * pixel[1] + 3735 * pixel[2 - red] + 16384) >> 15;
}

static int bits_at(const uint8_t *row, int first, int count)
{
    int value = 0;
    for (int i = 0; i < count; i++)
        value |= (row[(first + i) / 8] >> (first + i) % 8 & 1) << i;
    return value;
}

static int narrowed(const uint8_t *row, int x, int bits, ep_window window)
{
    const int value = bits_at(row, x * bits, bits);
    if (window.kind == EP_WINDOW_NONE)
        return value >> (bits - 8);
    return (int)fmax(
        0, fmin(255, floor(255 * (value - window.low) / (window.high - window.low) + 0.5)));
}

static int grey_at(ep_format format, const uint8_t *row, int x, ep_window window)
{
    switch (format) {
    case EP_FORMAT_RGB:
    case EP_FORMAT_BGR:
        return weighed(row + 3 * x, format == EP_FORMAT_RGB ? 0 : 2);
    case EP_FORMAT_RGBA:
    case EP_FORMAT_BGRA:
        return weighed(row + 4 * x, format == EP_FORMAT_RGBA ? 0 : 2);
    case EP_FORMAT_YUYV:
    case EP_FORMAT_UYVY:
        return row[2 * x + (format == EP_FORMAT_UYVY)];
    case EP_FORMAT_I444:
        return row[x];
    default:
        return narrowed(row, x, format == EP_FORMAT_NV15 ? 10 : 16, window);
    }
}

/* One picture, with room for its grey, the output that is due, and the one that comes. */
typedef struct trial {
    const ep_params *filter;
    ep_context *context;
    format format;
    int width, height;
    size_t row_bytes;
    uint8_t *grey, *expected, *found;
} trial;

/* The chroma of I444 may be any rows, such as the luma's. */
static ep_image image_at(const trial *trial, ep_plane plane)
{
    return (ep_image){trial->format.format, trial->width, trial->height, {plane, plane, plane}};
}

static void draw(const trial *trial, uint8_t *top, ptrdiff_t stride)
{
    for (int y = 0; y < trial->height; y++) {
        uint8_t *row = top + y * stride;
        for (size_t i = 0; i < trial->row_bytes; i++)
            row[i] = (uint8_t)(random_below(&seed, 8) ? random_below(&seed, 256) : 255);
        for (int x = 0; x < trial->width; x++)
            trial->grey[y * trial->width + x] =
                (uint8_t)grey_at(trial->format.format, row, x, trial->filter->window);
    }
    reference_filter(trial->filter, trial->width, trial->height, trial->grey, trial->expected);
}

static ep_image output_of(const trial *trial)
{
    memset(trial->found, UNTOUCHED, (size_t)trial->width * (size_t)trial->height);
    return ep_image_of(EP_FORMAT_GREY, trial->width, trial->height, trial->found, trial->width);
}

static void expect_found(const trial *trial, const char *way)
{
    if (memcmp(trial->found, trial->expected, (size_t)trial->width * (size_t)trial->height) != 0)
        fail_msg("format %d at %dx%d is wrong %s", trial->format.format, trial->width,
                 trial->height, way);
}

static void process(const trial *trial, ep_plane plane, const char *way)
{
    const ep_image input = image_at(trial, plane), output = output_of(trial);
    ep_error error;
    if (ep_process_image(trial->context, &input, &output, &error) != EP_OK)
        fail_msg("%s", error.message);
    expect_found(trial, way);
}

static void between_guards(const trial *trial)
{
    guarded_rows rows = guarded_rows_map(trial->row_bytes, trial->height, random_below(&seed, 2));
    const bool is_flipped = random_below(&seed, 4) == 0;
    const ep_plane plane = {.data = guarded_row(&rows, is_flipped ? trial->height - 1 : 0),
                            .stride = is_flipped ? -rows.stride : rows.stride};
    draw(trial, plane.data, plane.stride);
    process(trial, plane, "in plain memory");
    guarded_rows_unmap(&rows);
}

static void in_a_dmabuf(const trial *trial)
{
    const size_t stride = ep_round_up(trial->row_bytes, 16) + 16 * (size_t)random_below(&seed, 3);
    dmabuf buffer =
        dmabuf_open(trial->context, 32 + stride * (size_t)(trial->height - 1) + trial->row_bytes);
    draw(trial, buffer.bytes + 32, (ptrdiff_t)stride);
    process(trial, (ep_plane){.memory = buffer.memory, .offset = 32, .stride = (ptrdiff_t)stride},
            "in a dma-buf");
    dmabuf_close(&buffer);
}

static void from_the_pool(const trial *trial)
{
    const ep_image input = image_at(trial, (ep_plane){0}), output = output_of(trial);
    ep_frame *frame;
    assert_int_equal(ep_acquire_image(trial->context, &input, &output, 0, 0, &frame, NULL), EP_OK);
    draw(trial, frame->input, (ptrdiff_t)frame->stride);
    assert_int_equal(ep_submit(trial->context, frame, NULL), EP_OK);
    assert_int_equal(ep_receive(trial->context, EP_FOREVER, &frame, NULL), EP_OK);
    ep_release(trial->context, frame);
    expect_found(trial, "from the pool");
}

static void try_size(ep_context *context, const ep_params *filter, format format, int width,
                     int height)
{
    const size_t pixels = (size_t)width * (size_t)height;
    uint8_t *room = malloc(3 * pixels);
    assert_non_null(room);
    const trial trial = {filter,
                         context,
                         format,
                         width,
                         height,
                         ep_divide_up((size_t)width, (size_t)format.group) *
                             (size_t)format.group_bytes,
                         room,
                         room + pixels,
                         room + 2 * pixels};
    between_guards(&trial);
    in_a_dmabuf(&trial);
    from_the_pool(&trial);
    free(room);
}

/* Noise in 16 bits is in no doubt, which settles it for the tiny frames that follow. */
static ep_context *open_judged(const ep_params *filter)
{
    ep_context *context = open_or_fail(filter);
    try_size(context, filter, (format){EP_FORMAT_GREY16, 1, 2}, 64, 64);
    return context;
}

static void try_formats(ep_context *context, const ep_params *filter, int sizes)
{
    for (size_t i = 0; i < EP_COUNT(FORMATS); i++)
        for (int k = 0; k < sizes; k++)
            try_size(context, filter, FORMATS[i], k < 2 ? 1 + k : 1 + random_below(&seed, 150),
                     k < 2 ? 1 : 1 + random_below(&seed, 12));
}

static ep_params filter_with(const char *name, const char *value)
{
    ep_params params = test_params();
    assert_int_equal(ep_params_set(&params, name, value, NULL), EP_OK);
    return params;
}

TEST(each_instruction_set_makes_the_same_grey)
{
    ep_params unfiltered = filter_with("edges", "none");
    unfiltered.blur = 1;
    ep_context *context = open_judged(&unfiltered);
    ep_backend *native = context->engine->backends.native;
    for (int i = 0; native ? ep_row_kernels_at(i) != NULL : i == 0; i++) {
        if (native)
            ep_native_use(native, ep_row_kernels_at(i));
        try_formats(context, &unfiltered, native ? 60 : 20);
    }
    ep_close(&context);
}

TEST(every_filter_takes_them)
{
    const ep_params filters[] = {test_params(), filter_with("canny", "30,100"),
                                 filter_with("sigma", "2"), filter_with("window", "100.5,900")};
    for (size_t i = 0; i < EP_COUNT(filters); i++) {
        ep_context *context = open_judged(&filters[i]);
        try_formats(context, &filters[i], 4);
        try_size(context, &filters[i], FORMATS[i], 1100, 300);
        ep_close(&context);
    }
}

TEST(rows_too_long_for_a_band_are_made_grey_first)
{
    const ep_params wide = filter_with("sigma", "2");
    ep_context *context = open_or_fail(&wide);
    try_size(context, &wide, FORMATS[4], EP_MAX_SIDE, 17);
    assert_int_not_equal(info_of(context).copied_frames, 0);
    ep_close(&context);
}

TEST(a_dmabuf_of_colour_is_not_copied)
{
    const ep_params params = test_params();
    ep_context *context = open_or_fail(&params);
    dmabuf from = dmabuf_open(context, 192 * 20), to = dmabuf_open(context, 64 * 20);
    const ep_image input = ep_image_in(EP_FORMAT_BGR, 64, 20, from.memory, 0, 192),
                   output = ep_image_in(EP_FORMAT_GREY, 64, 20, to.memory, 0, 64);
    assert_int_equal(ep_process_image(context, &input, &output, NULL), EP_OK);
    assert_int_equal(info_of(context).copied_frames, getenv("DRIVER_PLATFORMS") != NULL);
    dmabuf_close(&from);
    dmabuf_close(&to);
    ep_close(&context);
}

static ep_status process_ramp(ep_context *context, ep_format format, int step, uint8_t output[256])
{
    uint16_t ramp[256];
    for (int x = 0; x < 256; x++)
        ramp[x] = (uint16_t)(x * step);
    const ep_image from = ep_image_of(format, 256, 1, ramp, sizeof ramp),
                   to = ep_image_of(EP_FORMAT_GREY, 256, 1, output, 256);
    return ep_process_image(context, &from, &to, NULL);
}

TEST(a_video_of_16_bits_is_judged_once_and_stills_each)
{
    uint8_t output[256];
    ep_params params = test_params();
    for (int are_stills = 0; are_stills < 2; are_stills++) {
        params.are_stills = are_stills;
        ep_context *context = open_or_fail(&params);
        assert_int_equal(process_ramp(context, EP_FORMAT_GREY16, 0, output), EP_OK);
        assert_int_equal(process_ramp(context, EP_FORMAT_P010, 15, output), EP_OK);
        assert_int_equal(process_ramp(context, EP_FORMAT_GREY16, 15, output), EP_ERROR_ARGUMENT);
        assert_int_equal(process_ramp(context, EP_FORMAT_GREY16, 250, output), EP_OK);
        assert_int_equal(process_ramp(context, EP_FORMAT_GREY16, 15, output),
                         are_stills ? EP_ERROR_ARGUMENT : EP_OK);
        ep_close(&context);
    }
}

TEST(each_frame_gets_its_own_automatic_window)
{
    uint8_t output[256];
    ep_params params = filter_with("window", "auto");
    params.edges = EP_EDGES_NONE;
    params.blur = 1;
    ep_context *context = open_or_fail(&params);
    for (int step = 1; step < 256; step *= 15) {
        assert_int_equal(process_ramp(context, EP_FORMAT_GREY16, step, output), EP_OK);
        for (int x = 0; x < 256; x++)
            assert_int_equal(output[x], x);
    }
    ep_close(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_instruction_set_makes_the_same_grey),
        cmocka_unit_test(every_filter_takes_them),
        cmocka_unit_test(rows_too_long_for_a_band_are_made_grey_first),
        cmocka_unit_test(a_dmabuf_of_colour_is_not_copied),
        cmocka_unit_test(a_video_of_16_bits_is_judged_once_and_stills_each),
        cmocka_unit_test(each_frame_gets_its_own_automatic_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
