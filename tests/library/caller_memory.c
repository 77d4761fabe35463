/* Frames in the caller's memory: any layout is filtered, and no byte beside the rows is touched. */
#include "base/common.h"
#include "support/contexts.h"
#include "support/guarded.h"
#include "support/loaded_driver.h"

enum {
    ARENA_BYTES = 1 << 14,
    HALF = ARENA_BYTES / 2,
    WIDTH = 37,
    HEIGHT = 19,
    MAX_PIXELS = 1 << 12,
};

typedef enum way {
    PLAIN_CALL,
    QUEUE,
    WAY_COUNT,
} way;

static ep_context *context;
static uint8_t arena[ARENA_BYTES];

static int open_context(void **state __attribute__((unused)))
{
    const ep_params params = test_params();
    return ep_open(&params, &context, NULL) != EP_OK;
}

static int close_context(void **state __attribute__((unused)))
{
    ep_close(&context);
    return 0;
}

static bool is_native(void)
{
    return test_params().device == EP_DEVICE_CPU;
}

static uint8_t *row_of(const ep_image *image, int y)
{
    const ep_plane *plane = &image->planes[0];
    return (uint8_t *)plane->data + plane->offset + y * plane->stride;
}

static void filter(way way, const ep_image *input, const ep_image *output)
{
    if (way == PLAIN_CALL) {
        assert_int_equal(ep_process_image(context, input, output, NULL), EP_OK);
        return;
    }
    ep_image copies[] = {*input, *output};
    ep_frame *frame;
    assert_int_equal(ep_acquire_image(context, &copies[0], &copies[1], 0, 0, &frame, NULL), EP_OK);
    memset(copies, 0xff, sizeof copies);
    assert_null(frame->input);
    assert_int_equal(ep_submit(context, frame, NULL), EP_OK);
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_OK);
    assert_null(frame->output);
    assert_ptr_equal(row_of(frame->input_image, 1), row_of(input, 1));
    assert_ptr_equal(row_of(frame->output_image, 1), row_of(output, 1));
    ep_release(context, frame);
}

/* Gives the packed output that is due for what the image holds now. */
static const uint8_t *reference_of(const ep_image *image)
{
    static uint8_t input[MAX_PIXELS], output[MAX_PIXELS];
    const ep_params params = test_params();
    assert_in_range(image->width * image->height, 1, MAX_PIXELS);
    for (int y = 0; y < image->height; y++)
        memcpy(input + y * image->width, row_of(image, y), (size_t)image->width);
    reference_filter(&params, image->width, image->height, input, output);
    return output;
}

/* An image in the arena, whose row with the lowest address starts at `start`. */
static ep_image region(int start, int stride)
{
    ep_image image = ep_image_of(EP_FORMAT_GREY, WIDTH, HEIGHT, arena, stride);
    image.planes[0].offset = (size_t)(stride < 0 ? start - (HEIGHT - 1) * stride : start);
    return image;
}

/* The output's rows must be right, and the rest of the arena as it was. */
static void check_in_arena(ep_image input, ep_image output, bool is_copied_natively)
{
    static uint8_t expected[ARENA_BYTES];
    for (way way = 0; way < WAY_COUNT; way++) {
        fill_with_noise(arena, 0, ARENA_BYTES, 1, way);
        memcpy(expected, arena, sizeof arena);
        const uint8_t *rows = reference_of(&input);
        for (int y = 0; y < HEIGHT; y++)
            memcpy(expected + (row_of(&output, y) - arena), rows + y * WIDTH, WIDTH);
        const uint64_t copied = info_of(context).copied_frames;
        filter(way, &input, &output);
        assert_memory_equal(arena, expected, sizeof arena);
        assert_int_equal(info_of(context).copied_frames - copied,
                         is_copied_natively || !is_native());
    }
}

TEST(any_pointer_and_stride_serves)
{
    static const int STRIDES[] = {WIDTH, WIDTH + 1, 64, 201, -WIDTH, -64, -101};
    for (int i = 0; i < (int)EP_COUNT(STRIDES); i++)
        for (int k = 0; k < (int)EP_COUNT(STRIDES); k++)
            check_in_arena(region(1 + k, STRIDES[i]), region(HALF + 3 * i, STRIDES[k]), false);
    assert_int_equal(info_of(context).buffers_created, is_native() ? 0 : 1);
    assert_int_equal(info_of(context).peak_bytes == 0, is_native());
}

TEST(a_driver_that_copies_is_handed_the_callers_rows)
{
    if (!getenv("DRIVER_PLATFORMS"))
        skip();
    const long long whole = driver()->transfers, by_rows = driver()->row_transfers;
    check_in_arena(region(1, 40), region(HALF, 50), false);
    assert_int_equal(driver()->transfers, whole);
    assert_int_equal(driver()->row_transfers - by_rows, 2 * WAY_COUNT);
}

TEST(an_output_may_lie_on_its_input)
{
    static const int SHIFTS[] = {
        0, 1, -1, WIDTH - 1, 1 - WIDTH, 100, -100, 503, 100 * (HEIGHT - 1) + WIDTH - 1};
    for (size_t i = 0; i < EP_COUNT(SHIFTS); i++) {
        check_in_arena(region(HALF, 100), region(HALF + SHIFTS[i], 100), true);
        check_in_arena(region(HALF, 100), region(HALF + SHIFTS[i], -100), true);
    }
    check_in_arena(region(0, 100), region(WIDTH, 99), true);
    assert_int_equal(info_of(context).buffers_created, 1);
}

TEST(regions_of_one_image_are_not_copied_unless_they_share_a_byte)
{
    static const int SHIFTS[] = {WIDTH, -WIDTH, 100 - WIDTH, 300 + WIDTH,
                                 100 * (HEIGHT - 1) + WIDTH};
    for (size_t i = 0; i < EP_COUNT(SHIFTS); i++) {
        check_in_arena(region(HALF, 100), region(HALF + SHIFTS[i], 100), false);
        check_in_arena(region(HALF, -100), region(HALF + SHIFTS[i], 100), false);
    }
    check_in_arena(region(HALF, 100), region(HALF + 101 - WIDTH, 100), true);
}

static ep_image between_guards(const guarded_rows *rows, int width, int height, bool is_flipped)
{
    return ep_image_of(EP_FORMAT_GREY, width, height,
                       guarded_row(rows, is_flipped ? height - 1 : 0),
                       is_flipped ? -rows->stride : rows->stride);
}

static void check_between_guards(int width, int height, bool ends_at_guard)
{
    guarded_rows from = guarded_rows_map((size_t)width, height, ends_at_guard);
    guarded_rows to = guarded_rows_map((size_t)width, height, ends_at_guard);
    const ep_image input = between_guards(&from, width, height, width % 3 == 0);
    const ep_image output = between_guards(&to, width, height, width % 5 == 0);
    fill_with_noise(from.first, (size_t)from.stride, width, height, (uint64_t)width);
    const uint8_t *expected = reference_of(&input);
    filter(width % 2 ? PLAIN_CALL : QUEUE, &input, &output);
    filter(width % 2 ? QUEUE : PLAIN_CALL, &input, &input);
    for (int y = 0; y < height; y++) {
        assert_memory_equal(row_of(&output, y), expected + y * width, (size_t)width);
        assert_memory_equal(row_of(&input, y), expected + y * width, (size_t)width);
    }
    guarded_rows_unmap(&from);
    guarded_rows_unmap(&to);
}

TEST(rows_may_start_or_end_at_an_inaccessible_page)
{
    for (int width = 1; width <= 131; width++) {
        check_between_guards(width, 1 + width % 7, false);
        check_between_guards(width, 1 + width % 9, true);
    }
}

static void submit_and_receive(ep_frame *frame)
{
    ep_frame *received;
    assert_int_equal(ep_submit(context, frame, NULL), EP_OK);
    assert_int_equal(ep_receive(context, EP_FOREVER, &received, NULL), EP_OK);
    assert_ptr_equal(received, frame);
}

TEST(the_pool_provides_the_output)
{
    const ep_image input = region(1, 41);
    ep_frame *frame;
    assert_int_equal(ep_acquire_image(context, &input, NULL, 0, 0, &frame, NULL), EP_OK);
    assert_null(frame->input);
    assert_null(frame->output_image->planes[0].data);
    /* The planes are borrowed only from the submit on. */
    fill_with_noise(row_of(&input, 0), 41, WIDTH, HEIGHT, 7);
    submit_and_receive(frame);
    assert_true(is_filtered_noise(frame->output, frame->stride, WIDTH, HEIGHT, 7));
    assert_ptr_equal(row_of(frame->output_image, 1), frame->output + frame->stride);
    assert_int_equal(info_of(context).copied_frames, !is_native());
    assert_int_equal(info_of(context).buffers_created, 1);
}

TEST(the_pool_provides_the_input)
{
    const ep_image input = ep_image_of(EP_FORMAT_GREY, WIDTH, HEIGHT, NULL, 0),
                   output = region(1, 41);
    ep_frame *frame;
    assert_int_equal(ep_acquire_image(context, &input, &output, 0, 0, &frame, NULL), EP_OK);
    assert_ptr_equal(row_of(frame->input_image, 1), frame->input + frame->stride);
    fill_with_noise(frame->input, frame->stride, WIDTH, HEIGHT, 8);
    submit_and_receive(frame);
    assert_null(frame->output);
    assert_null(frame->input_image->planes[0].data);
    assert_true(is_filtered_noise(row_of(&output, 0), 41, WIDTH, HEIGHT, 8));
    assert_int_equal(info_of(context).copied_frames, !is_native());
    ep_release(context, frame);

    const ep_params params = test_params();
    queue_noise(context, 9);
    expect_noise(context, &params, 9);
    assert_int_equal(info_of(context).copied_frames, !is_native());
}

static void assert_refused(const ep_image *input, const ep_image *output, const char *words)
{
    ep_frame unset, *frame = &unset;
    ep_error error;
    assert_int_equal(ep_process_image(context, input, output, &error), EP_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, words));
    assert_int_equal(ep_acquire_image(context, input, output, 0, 0, &frame, NULL),
                     EP_ERROR_ARGUMENT);
    assert_null(frame);
}

/* Spoils one field, of the input and then of the output. */
#define ASSERT_REFUSED(field, value, words)                                                        \
    do {                                                                                           \
        ep_image bad = good;                                                                       \
        bad.field = (value);                                                                       \
        assert_refused(&bad, &good, words);                                                        \
        assert_refused(&good, &bad, words);                                                        \
    } while (0)

TEST(a_bad_image_is_refused)
{
    const ep_image good = region(0, 64);
    ASSERT_REFUSED(format, (ep_format)99, "unknown format");
    ASSERT_REFUSED(width, 0, "cannot be");
    ASSERT_REFUSED(height, -1, "cannot be");
    ASSERT_REFUSED(width, EP_MAX_SIDE + 1, "cannot be");
    ASSERT_REFUSED(height, EP_MAX_SIDE + 1, "cannot be");
    ASSERT_REFUSED(width, WIDTH - 1, "but the output is");
    ASSERT_REFUSED(height, HEIGHT - 1, "but the output is");
    ASSERT_REFUSED(planes[0].stride, 0, "less than");
    ASSERT_REFUSED(planes[0].stride, WIDTH - 1, "less than");
    ASSERT_REFUSED(planes[0].stride, 1 - WIDTH, "less than");
    ASSERT_REFUSED(planes[0].stride, PTRDIFF_MAX / 2, "too large");
    ASSERT_REFUSED(planes[0].stride, PTRDIFF_MIN, "too large");
    ASSERT_REFUSED(planes[0].memory, (ep_memory *)arena, "both data and memory");
    const ep_image huge = ep_image_of(EP_FORMAT_GREY, EP_MAX_SIDE, EP_MAX_SIDE, arena, EP_MAX_SIDE);
    assert_refused(&huge, &huge, "cannot be");
    assert_refused(NULL, &good, "NULL");

    const ep_image pooled = ep_image_of(EP_FORMAT_GREY, WIDTH, HEIGHT, NULL, 64);
    assert_int_equal(ep_process_image(context, &good, NULL, NULL), EP_ERROR_ARGUMENT);
    assert_int_equal(ep_process_image(context, &good, &pooled, NULL), EP_ERROR_ARGUMENT);
    assert_int_equal(ep_process_image(context, &pooled, &good, NULL), EP_ERROR_ARGUMENT);
    assert_int_equal(info_of(context).buffers_created, 0);
    check_in_arena(good, region(HALF, 64), false);
}

#define IN_A_CONTEXT(test) cmocka_unit_test_setup_teardown(test, open_context, close_context)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_CONTEXT(any_pointer_and_stride_serves),
        IN_A_CONTEXT(a_driver_that_copies_is_handed_the_callers_rows),
        IN_A_CONTEXT(an_output_may_lie_on_its_input),
        IN_A_CONTEXT(regions_of_one_image_are_not_copied_unless_they_share_a_byte),
        IN_A_CONTEXT(rows_may_start_or_end_at_an_inaccessible_page),
        IN_A_CONTEXT(the_pool_provides_the_output),
        IN_A_CONTEXT(the_pool_provides_the_input),
        IN_A_CONTEXT(a_bad_image_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
