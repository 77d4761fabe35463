/*
 * Four threads on two contexts that share a device, while the filters change. Each context has a
 * thread for its queue and one for plain calls, and both change its filter.
 */
#include "base/common.h"
#include "support/contexts.h"

#include <pthread.h>
#include <stdatomic.h>

enum {
    ROUNDS = 100,
    FILTERS = 3,
    DEPTH = 3,
    /* Natively, a frame of this size is split among threads. */
    WIDTH = 2048,
    HEIGHT = 40,
    PIXELS = WIDTH * HEIGHT,
};

typedef struct camera {
    ep_context *context;
    ep_params filters[FILTERS];
    uint8_t input[PIXELS], outputs[FILTERS][PIXELS];
    atomic_int failures, filters_seen;
} camera;

static camera cameras[2];

/* The other thread may have changed the filter, but only to another of this camera's. */
static void check_pixels(camera *camera, const uint8_t *pixels)
{
    int matches = 0;
    for (int i = 0; i < FILTERS; i++)
        matches |= (memcmp(pixels, camera->outputs[i], PIXELS) == 0) << i;
    camera->failures += !matches;
    camera->filters_seen |= matches;
}

static void change_filter(camera *camera, int number)
{
    camera->failures +=
        ep_set_filter(camera->context, &camera->filters[number % FILTERS], NULL) != EP_OK;
    camera->failures += !*info_of(camera->context).variant;
}

static void *call_plainly(void *argument)
{
    camera *camera = argument;
    uint8_t output[PIXELS];
    for (int round = 0; round < ROUNDS; round++) {
        change_filter(camera, round);
        memcpy(output, camera->input, PIXELS);
        const uint8_t *input = round % 2 ? output : camera->input;
        camera->failures +=
            ep_process(camera->context, WIDTH, HEIGHT, input, WIDTH, output, WIDTH, NULL) != EP_OK;
        check_pixels(camera, output);
    }
    return NULL;
}

static bool submit(camera *camera, bool is_pooled, void *tag)
{
    const ep_image input =
        ep_image_of(EP_FORMAT_GREY, WIDTH, HEIGHT, is_pooled ? NULL : camera->input, WIDTH);
    ep_frame *frame;
    if (ep_acquire_image(camera->context, &input, NULL, 0, EP_FOREVER, &frame, NULL) != EP_OK)
        return false;
    if (is_pooled)
        memcpy(frame->input, camera->input, PIXELS);
    frame->tag = tag;
    return ep_submit(camera->context, frame, NULL) == EP_OK;
}

static bool receive(camera *camera, const void *tag)
{
    ep_frame *frame;
    if (ep_receive(camera->context, EP_FOREVER, &frame, NULL) != EP_OK || frame->tag != tag)
        return false;
    check_pixels(camera, frame->output);
    ep_release(camera->context, frame);
    return true;
}

static void *use_queue(void *argument)
{
    camera *camera = argument;
    char tags[ROUNDS];
    bool is_well = true;
    for (int round = 0; is_well && round < ROUNDS + DEPTH; round++) {
        change_filter(camera, round);
        is_well = (round < DEPTH || receive(camera, &tags[round - DEPTH])) &&
                  (round >= ROUNDS || submit(camera, round % 2, &tags[round]));
    }
    camera->failures += !is_well;
    return NULL;
}

static void open_camera(int number)
{
    camera *camera = &cameras[number];
    fill_with_noise(camera->input, WIDTH, WIDTH, HEIGHT, 1);
    camera->filters[0] = levels(1 + number, -1);
    camera->filters[1] = levels(1, 40 + number);
    camera->filters[2] = levels(1, 90 + number);
    for (int i = 0; i < FILTERS; i++)
        reference_filter(&camera->filters[i], WIDTH, HEIGHT, camera->input, camera->outputs[i]);
    ep_params params = camera->filters[0];
    params.threads = 3;
    params.share = cameras[0].context;
    camera->context = open_or_fail(&params);
}

TEST(every_frame_gets_one_whole_filter_of_its_own_context)
{
    pthread_t threads[4];
    open_camera(0);
    open_camera(1);
    for (size_t i = 0; i < EP_COUNT(threads); i++)
        assert_int_equal(
            pthread_create(&threads[i], NULL, i % 2 ? call_plainly : use_queue, &cameras[i / 2]),
            0);
    /* The first closes while the second may still be at work. */
    for (size_t i = 0; i < EP_COUNT(cameras); i++) {
        pthread_join(threads[2 * i], NULL);
        pthread_join(threads[2 * i + 1], NULL);
        ep_close(&cameras[i].context);
    }
    for (size_t i = 0; i < EP_COUNT(cameras); i++) {
        assert_int_equal(cameras[i].failures, 0);
        assert_int_equal(cameras[i].filters_seen, (1 << FILTERS) - 1);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_frame_gets_one_whole_filter_of_its_own_context),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
