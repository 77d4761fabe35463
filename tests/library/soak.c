/* 100,000 frames of mixed sizes must leave memory, descriptors and OpenCL objects flat. */
#include "base/files.h"
#include "support/contexts.h"
#include "support/loaded_driver.h"

#include <dirent.h>

enum {
    FRAMES = 100000,
    WARM_UP = 10000,
    SPARE_KIB = 1024, /* 12 bytes a frame */
};

typedef struct usage {
    long long resident_kib, descriptors, objects;
} usage;

static usage measure(void)
{
    usage usage = {0};
    assert_true(ep_read_keyed_integer("/proc/self/smaps_rollup", "Rss:", &usage.resident_kib));
    DIR *listing = opendir("/proc/self/fd");
    while (listing && readdir(listing))
        usage.descriptors++;
    assert_true(listing && closedir(listing) == 0);
    if (getenv("EDGEPIPE_OPENCL_LIBRARY"))
        usage.objects = driver()->objects;
    return usage;
}

static void receive(ep_context *context, int number)
{
    ep_frame *frame;
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_OK);
    if (number % 1000 == 0)
        assert_true(is_filtered_noise(frame->output, frame->stride, frame->width, frame->height,
                                      (uint64_t)number));
    ep_release(context, frame);
}

static void run_frames(ep_context *context, int count, uint64_t seed)
{
    int received = 0;
    for (int number = 0; number < count; number++) {
        const int width = 1 + random_below(&seed, 130), height = 1 + random_below(&seed, 16);
        const size_t extra = number % 20 == 0 ? 6 << 10 : 0;
        ep_frame *frame;
        ep_status status;
        while ((status = ep_acquire(context, width, height, extra, 0, &frame, NULL)) == EP_TIMEOUT)
            receive(context, received++);
        assert_int_equal(status, EP_OK);
        if (number % 1000 == 0)
            fill_with_noise(frame->input, frame->stride, width, height, (uint64_t)number);
        assert_int_equal(ep_submit(context, frame, NULL), EP_OK);
    }
    while (received < count)
        receive(context, received++);
}

TEST(a_long_run_stays_flat)
{
    ep_params params = test_params();
    params.max_frames = 4;
    params.memory_bytes = 12 << 10; /* so that frames are evicted and made again all the time */
    ep_context *context = open_or_fail(&params);
    run_frames(context, WARM_UP, 1);
    const usage before = measure();
    run_frames(context, FRAMES, 2);
    const usage after = measure();
    ep_info info;
    ep_get_info(context, &info);
    ep_close(&context);

    assert_true(info.buffers_created > 1000);
    assert_in_range(after.resident_kib, 1, before.resident_kib + SPARE_KIB);
    assert_int_equal(after.descriptors, before.descriptors);
    /* The pool may hold more frames now, each with two planes and five events. */
    assert_in_range(after.objects, 0, before.objects + 7LL * params.max_frames);
    assert_int_equal(measure().objects, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_long_run_stays_flat)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
