/* Colour, gradients and Canny in the caller's planes and the pool's, and no byte beside them. */
#include "base/common.h"
#include "support/guarded.h"
#include "support/sample_frames.h"

/* Around the widths of vectors, tiles and a bitmap's words, for each number of channels. */
static const int WIDTHS[] = {1,  2,  3,  5,  8,  11, 15, 16, 17,  21,
                             31, 32, 33, 43, 63, 64, 65, 66, 127, 130};

static uint64_t seed = 7;

typedef struct guarded_image {
    ep_image image;
    int plane_count;
    guarded_rows planes[EP_MAX_PLANES];
} guarded_image;

/* Each plane runs up or down by chance. */
static guarded_image map_image(const sample *sample, const sample_image *shape, bool ends_at_guard)
{
    guarded_image mapped = {.image =
                                ep_image_of(shape->format, sample->width, sample->height, NULL, 0),
                            .plane_count = shape->plane_count};
    for (int i = 0; i < shape->plane_count; i++) {
        const int height = (int)shape->planes[i].rows;
        const guarded_rows rows =
            guarded_rows_map(shape->planes[i].row_bytes, height, ends_at_guard);
        const bool is_flipped = random_below(&seed, 2);
        mapped.planes[i] = rows;
        mapped.image.planes[i] = (ep_plane){.data = guarded_row(&rows, is_flipped ? height - 1 : 0),
                                            .stride = is_flipped ? -rows.stride : rows.stride};
    }
    return mapped;
}

static void unmap_image(guarded_image *mapped)
{
    for (int i = 0; i < mapped->plane_count; i++)
        guarded_rows_unmap(&mapped->planes[i]);
}

/* So that one way's result cannot pass for the next one's. */
static void spoil_output(const sample *sample, const ep_image *image)
{
    for (int i = 0; i < sample->expected.plane_count; i++)
        for (size_t y = 0; y < sample->expected.planes[i].rows; y++)
            memset(row_in(image, i, y), 0x5a, sample->expected.planes[i].row_bytes);
}

static void check_plain_call(ep_context *context, const sample *sample, const ep_image *input,
                             const ep_image *output)
{
    write_input(sample, input);
    assert_int_equal(ep_process_image(context, input, output, NULL), EP_OK);
    expect_output(sample, output);
}

static void check_every_way(ep_context *context, const sample *sample, bool ends_at_guard)
{
    guarded_image from = map_image(sample, &sample->input, ends_at_guard);
    guarded_image to = map_image(sample, &sample->expected, ends_at_guard);
    check_plain_call(context, sample, &from.image, &to.image);
    for (int own = 0; own < 4; own++) {
        spoil_output(sample, &to.image);
        queue_sample(context, sample, own & 1 ? &from.image : NULL, own & 2 ? &to.image : NULL);
        expect_sample(context, sample);
    }

    /* In place. For gradients, the input lies in the rows of gy. */
    ep_image within = to.image;
    within.format = sample->input.format;
    if (to.image.format == EP_FORMAT_GRADIENTS)
        within.planes[0] = to.image.planes[1];
    check_plain_call(context, sample, &within, &to.image);
    queue_sample(context, sample, &within, &to.image);
    expect_sample(context, sample);
    unmap_image(&from);
    unmap_image(&to);
}

static void check_formats(const ep_params *filter, ep_format last)
{
    ep_context *context = open_or_fail(filter);
    for (ep_format format = EP_FORMAT_GREY; format <= last; format++) {
        for (size_t i = 0; i < 2 * EP_COUNT(WIDTHS); i++) {
            const int height = 1 + random_below(&seed, 9);
            sample sample = sample_draw(filter, format, WIDTHS[i / 2], height, NOISE, &seed);
            check_every_way(context, &sample, i % 2);
            sample_free(&sample);
        }
    }
    ep_close(&context);
}

TEST(every_colour_format_keeps_to_its_rows)
{
    const ep_params filter = blur_alone();
    check_formats(&filter, EP_FORMAT_I444);
}

TEST(gradients_keep_to_their_rows)
{
    const ep_params filter = gradients();
    check_formats(&filter, EP_FORMAT_GREY);
}

TEST(canny_keeps_to_its_rows)
{
    const ep_params filter = canny(30, 100);
    check_formats(&filter, EP_FORMAT_GREY);
}

static void check_several_bands(const ep_params *filter, ep_format format, pattern pattern)
{
    ep_context *context = open_or_fail(filter);
    sample sample = sample_draw(filter, format, 701, 403, pattern, &seed);
    check_every_way(context, &sample, true);
    sample_free(&sample);
    ep_close(&context);
}

TEST(a_frame_of_several_bands_is_filtered_in_place_and_upside_down)
{
    const ep_params edges = canny(30, 100), blur = blur_alone();
    check_several_bands(&edges, EP_FORMAT_GREY, FAINT_TRAIL);
    check_several_bands(&blur, EP_FORMAT_NV12, NOISE);
}

enum {
    WIDTH = 9,
    HEIGHT = 5,
    STRIDE = 4 * WIDTH,
};

static ep_image blank(ep_format format)
{
    static uint8_t planes[EP_MAX_PLANES][STRIDE * HEIGHT];
    ep_image image = ep_image_of(format, WIDTH, HEIGHT, NULL, 0);
    for (int i = 0; i < EP_MAX_PLANES; i++)
        image.planes[i] = (ep_plane){.data = planes[i], .stride = STRIDE};
    return image;
}

static void assert_refused(ep_context *context, ep_image input, ep_image output, const char *words)
{
    ep_frame unset, *frame = &unset;
    ep_error error;
    assert_int_equal(ep_process_image(context, &input, &output, &error), EP_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, words));
    assert_int_equal(ep_acquire_image(context, &input, &output, 0, 0, &frame, NULL),
                     EP_ERROR_ARGUMENT);
    assert_null(frame);
}

/* The formats are checked before any device is involved, so native code stands for them all. */
static ep_context *open_natively(ep_params filter)
{
    filter.device = EP_DEVICE_CPU;
    return open_or_fail(&filter);
}

TEST(only_a_blur_alone_gives_colour_or_takes_channels_in_no_order)
{
    ep_params filters[] = {blur_alone(), blur_alone(), test_params(), canny(30, 100), gradients()};
    filters[0].gain = 2;
    filters[1].threshold = 0;
    for (size_t i = 0; i < EP_COUNT(filters); i++) {
        ep_context *context = open_natively(filters[i]);
        for (ep_format format = EP_FORMAT_2_CHANNELS; format <= EP_FORMAT_I444; format++)
            assert_refused(context, blank(format), blank(format),
                           format <= EP_FORMAT_4_CHANNELS ? "can only be blurred"
                                                          : "in EP_FORMAT_GR");
        ep_close(&context);
    }
}

TEST(formats_that_do_not_match_are_refused)
{
    const ep_image grey = blank(EP_FORMAT_GREY), signs = blank(EP_FORMAT_GRADIENTS);
    ep_context *context = open_natively(blur_alone());
    assert_refused(context, blank(EP_FORMAT_NV12), blank(EP_FORMAT_I420), "the input's format");
    assert_refused(context, blank(EP_FORMAT_3_CHANNELS), grey, "the input's format");
    assert_refused(context, grey, signs, "EP_FORMAT_GREY");
    assert_refused(context, signs, signs, "cannot be an input");
    assert_refused(context, blank(EP_FORMAT_NV15 + 1), grey, "unknown format");
    ep_close(&context);

    context = open_natively(gradients());
    assert_refused(context, grey, grey, "EP_FORMAT_GRADIENTS");
    assert_refused(context, signs, signs, "cannot be an input");
    assert_int_equal(ep_process(context, WIDTH, HEIGHT, grey.planes[0].data, STRIDE,
                                signs.planes[1].data, STRIDE, NULL),
                     EP_ERROR_ARGUMENT);
    ep_close(&context);
}

static void check_bad_planes(const ep_params *filter, ep_format format)
{
    ep_context *context = open_natively(*filter);
    sample sample = sample_draw(filter, format, WIDTH, HEIGHT, WHITE, &seed);
    const ep_image input = blank(format), output = blank(sample.expected.format);
    for (int i = 0; i < sample.expected.plane_count; i++) {
        const struct {
            ep_plane plane;
            const char *words;
        } faults[] = {
            {{.data = &seed, .stride = (ptrdiff_t)sample.expected.planes[i].row_bytes - 1},
             "less than"},
            {{.data = &seed, .stride = PTRDIFF_MIN}, "too large"},
            {{.data = &seed, .stride = STRIDE, .memory = (ep_memory *)&seed},
             "both data and memory"},
            {{.stride = STRIDE}, "NULL"},
        };
        /* A first plane of NULL asks for the pool's. */
        for (size_t k = 0; k < EP_COUNT(faults) - (i == 0); k++) {
            ep_image bad = output;
            bad.planes[i] = faults[k].plane;
            assert_refused(context, input, bad, faults[k].words);
            if (bad.format == format)
                assert_refused(context, bad, output, faults[k].words);
        }
    }
    sample_free(&sample);
    ep_close(&context);
}

TEST(a_fault_in_any_plane_is_refused)
{
    const ep_params blur = blur_alone(), signs = gradients();
    for (ep_format format = EP_FORMAT_2_CHANNELS; format <= EP_FORMAT_I444; format++)
        check_bad_planes(&blur, format);
    check_bad_planes(&signs, EP_FORMAT_GREY);
}

TEST(an_outputs_planes_may_interleave_but_not_share_a_byte)
{
    enum {
        ROW = 2 * WIDTH,
        PITCH = 2 * ROW,
        LAST = (HEIGHT - 1) * PITCH,
    };
    static const struct {
        int start, stride;
        bool overlaps;
    } SECONDS[] = {
        {0, PITCH, true},         {ROW - 1, PITCH, true},      {ROW, PITCH, false},
        {ROW + 1, PITCH, true},   {LAST + ROW - 1, ROW, true}, {LAST + ROW, ROW, false},
        {ROW, 2 * PITCH, false},  {ROW, PITCH + 1, true},      {LAST + ROW, -PITCH, false},
        {2 * LAST, -PITCH, true},
    };
    static uint8_t memory[3 * LAST];
    const ep_image input = blank(EP_FORMAT_GREY);
    ep_image output = ep_image_of(EP_FORMAT_GRADIENTS, WIDTH, HEIGHT, memory, PITCH);
    ep_context *context = open_natively(gradients());
    for (size_t i = 0; i < EP_COUNT(SECONDS); i++) {
        output.planes[1] =
            (ep_plane){.data = memory + SECONDS[i].start, .stride = SECONDS[i].stride};
        if (SECONDS[i].overlaps)
            assert_refused(context, input, output, "planes overlap");
        else
            assert_int_equal(ep_process_image(context, &input, &output, NULL), EP_OK);
    }
    ep_close(&context);
}

TEST(only_an_input_may_use_one_plane_twice)
{
    ep_image twice = blank(EP_FORMAT_I420);
    twice.planes[2] = twice.planes[1];
    const ep_image apart = blank(EP_FORMAT_I420);
    ep_context *context = open_natively(blur_alone());
    assert_refused(context, apart, twice, "planes overlap");
    assert_int_equal(ep_process_image(context, &twice, &apart, NULL), EP_OK);
    ep_close(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_colour_format_keeps_to_its_rows),
        cmocka_unit_test(gradients_keep_to_their_rows),
        cmocka_unit_test(canny_keeps_to_its_rows),
        cmocka_unit_test(a_frame_of_several_bands_is_filtered_in_place_and_upside_down),
        cmocka_unit_test(only_a_blur_alone_gives_colour_or_takes_channels_in_no_order),
        cmocka_unit_test(formats_that_do_not_match_are_refused),
        cmocka_unit_test(a_fault_in_any_plane_is_refused),
        cmocka_unit_test(an_outputs_planes_may_interleave_but_not_share_a_byte),
        cmocka_unit_test(only_an_input_may_use_one_plane_twice),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
