/* A program's pool gives memory back, and opens in a small address space. */
#include "base/files.h"
#include "support/contexts.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    MIB = 1 << 20,
    SIDE = 4096,
};

static long long resident_bytes(void)
{
    long long kibibytes = 0;
    assert_true(ep_read_keyed_integer("/proc/self/smaps_rollup", "Rss:", &kibibytes));
    return kibibytes * 1024;
}

static void filter_one(ep_context *context, int width, int height, size_t extra_bytes)
{
    ep_frame *frame;
    assert_int_equal(ep_acquire(context, width, height, extra_bytes, 0, &frame, NULL), EP_OK);
    fill_with_noise(frame->input, frame->stride, width, height, 1);
    assert_int_equal(ep_submit(context, frame, NULL), EP_OK);
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_OK);
    ep_release(context, frame);
}

TEST(a_small_address_space_means_fewer_threads)
{
    long long pages = 0;
    struct rlimit before;
    assert_true(ep_read_integer("/proc/self/statm", &pages));
    assert_int_equal(getrlimit(RLIMIT_AS, &before), 0);
    const rlim_t limit = (rlim_t)(pages * getpagesize() + 200LL * MIB);
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){limit, before.rlim_max}), 0);

    ep_params params = test_params();
    params.device = EP_DEVICE_CPU;
    params.threads = 1024;
    ep_context *context = open_or_fail(&params);
    filter_one(context, SIDE, SIDE, 0);
    ep_info info;
    ep_get_info(context, &info);
    char in_name[32];
    snprintf(in_name, sizeof in_name, " %d thread", info.threads);
    assert_in_range(info.threads, 1, 100);
    assert_non_null(strstr(info.device_name, in_name));
    ep_close(&context);
    assert_int_equal(setrlimit(RLIMIT_AS, &before), 0);
}

TEST(an_evicted_frame_goes_back_to_the_system)
{
    /* This program's allocator keeps everything that is freed. */
    assert_true(mallopt(M_MMAP_MAX, 0) && mallopt(M_TRIM_THRESHOLD, -1));
    ep_params params = test_params();
    params.device = EP_DEVICE_CPU;
    params.memory_bytes = 40ULL * MIB;
    ep_context *context = open_or_fail(&params);
    filter_one(context, SIDE, SIDE, 0);
    const long long with_frame = resident_bytes();
    filter_one(context, 8, 8, 39UL * MIB);
    assert_in_range(resident_bytes(), 1, with_frame - 30LL * MIB);
    ep_close(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_small_address_space_means_fewer_threads),
                                       cmocka_unit_test(an_evicted_frame_goes_back_to_the_system)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
