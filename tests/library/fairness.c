/*
 * A small frame does not wait for another context's large ones. Nothing is timed: the linker wraps
 * the bands and the test driver holds a queue, so that the large frames stand still.
 */
#include "cpu/band.h"
#include "support/contexts.h"
#include "support/loaded_driver.h"

#include <pthread.h>
#include <semaphore.h>

enum {
    LARGE = 2048,
    VGA_WIDTH = 640,
    VGA_HEIGHT = 480,
};

/* Only a frame that is held up would take this long. */
static const double PATIENCE = 20;

static ep_context *large, *small;
static sem_t has_begun_large_band, may_do_large_band;
static atomic_bool holds_large_bands;
static atomic_int large_bands, small_bands, small_bands_before_second_large;

__typeof__(ep_filter_band) __real_ep_filter_band, __wrap_ep_filter_band;

void __wrap_ep_filter_band(const ep_job *job, const ep_row_kernels *kernels, int first_row,
                           int end_row, ep_band_scratch *scratch)
{
    if (job->input.width != LARGE) {
        small_bands++;
    } else if (holds_large_bands) {
        if (++large_bands == 2)
            small_bands_before_second_large = small_bands;
        sem_post(&has_begun_large_band);
        sem_wait(&may_do_large_band);
    }
    __real_ep_filter_band(job, kernels, first_row, end_row, scratch);
}

static void open_both(ep_device device)
{
    ep_params params = test_params();
    params.device = device;
    params.threads = 1;
    params.max_frames = 16;
    params.share = large = open_or_fail(&params);
    small = open_or_fail(&params);
    sem_init(&has_begun_large_band, 0, 0);
    sem_init(&may_do_large_band, 0, 0);
    large_bands = small_bands = 0;
    holds_large_bands = device == EP_DEVICE_CPU;
}

static void let_large_bands_go(void)
{
    holds_large_bands = false;
    sem_post(&may_do_large_band);
}

static void close_both(void)
{
    ep_close(&small);
    ep_close(&large);
}

static void queue_frame(ep_context *context, int width, int height)
{
    ep_frame *frame;
    assert_int_equal(ep_acquire(context, width, height, 0, 0, &frame, NULL), EP_OK);
    fill_with_noise(frame->input, frame->stride, width, height, 1);
    assert_int_equal(ep_submit(context, frame, NULL), EP_OK);
}

static void expect_vga(void)
{
    ep_frame *frame;
    assert_int_equal(ep_receive(small, PATIENCE, &frame, NULL), EP_OK);
    assert_true(is_filtered_noise(frame->output, frame->stride, VGA_WIDTH, VGA_HEIGHT, 1));
}

/* The small frame comes in the middle of the large one, whose next band is held. */
static void expect_vga_after_one_band(void)
{
    for (int i = 0; i < 10; i++) {
        sem_wait(&has_begun_large_band);
        sem_post(&may_do_large_band);
    }
    sem_wait(&has_begun_large_band);
    queue_frame(small, VGA_WIDTH, VGA_HEIGHT);
    sem_post(&may_do_large_band);
    expect_vga();
    let_large_bands_go();
}

TEST(a_small_frame_waits_for_one_band_of_a_queue)
{
    open_both(EP_DEVICE_CPU);
    queue_frame(large, LARGE, LARGE);
    queue_frame(large, LARGE, LARGE);
    expect_vga_after_one_band();
    close_both();
}

static void *process_large(void *pixels)
{
    uint8_t *input = pixels, *output = input + (size_t)LARGE * LARGE;
    return ep_process(large, LARGE, LARGE, input, LARGE, output, LARGE, NULL) == EP_OK ? pixels
                                                                                       : NULL;
}

TEST(a_small_frame_waits_for_one_band_of_a_plain_call)
{
    open_both(EP_DEVICE_CPU);
    void *pixels = calloc(2, (size_t)LARGE * LARGE), *result;
    pthread_t caller;
    assert_int_equal(pthread_create(&caller, NULL, process_large, pixels), 0);
    expect_vga_after_one_band();
    pthread_join(caller, &result);
    assert_ptr_equal(result, pixels);
    free(pixels);
    close_both();
}

TEST(many_small_frames_do_not_starve_a_large_one)
{
    open_both(EP_DEVICE_CPU);
    queue_frame(large, LARGE, LARGE);
    sem_wait(&has_begun_large_band);
    for (int i = 0; i < 16; i++)
        queue_frame(small, VGA_WIDTH, VGA_HEIGHT);
    sem_post(&may_do_large_band);
    sem_wait(&has_begun_large_band);
    let_large_bands_go();
    for (int i = 0; i < 16; i++)
        expect_vga();
    assert_in_range(small_bands_before_second_large, 1, small_bands / 4);
    close_both();
}

TEST(on_a_gpu_a_small_frame_passes_the_other_queue)
{
    open_both(EP_DEVICE_GPU);
    IN_DRIVER(test_driver_hold)(true);
    queue_frame(large, LARGE, LARGE);
    queue_frame(small, VGA_WIDTH, VGA_HEIGHT);
    expect_vga();
    ep_frame *frame;
    assert_int_equal(ep_receive(large, 0, &frame, NULL), EP_TIMEOUT);
    IN_DRIVER(test_driver_hold)(false);
    close_both();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_frame_waits_for_one_band_of_a_queue),
        cmocka_unit_test(a_small_frame_waits_for_one_band_of_a_plain_call),
        cmocka_unit_test(many_small_frames_do_not_starve_a_large_one),
        cmocka_unit_test(on_a_gpu_a_small_frame_passes_the_other_queue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
