/* Which device `auto` gives a frame, on the test driver's poses. */
#include "support/automatic.h"
#include "inspect/tuning.h"

#include <ftw.h>

static char cache[] = "/tmp/edgepipe-automatic-XXXXXX";

static ep_params filter_named(const char *name, const char *value)
{
    ep_params params = automatic_params();
    assert_int_equal(ep_params_set(&params, name, value, NULL), EP_OK);
    return params;
}

/* A letter for each way: G for the GPU, and n for native code. */
static const char *devices_for(const ep_params *params)
{
    static char letters[EP_WAY_COUNT + 1];
    ep_context *context = open_or_fail(params);
    for (ep_way way = 0; way <= EP_WAY_DMABUF; way++) {
        const bool is_on_gpu = goes_to_gpu(context, params, way);
        letters[way] = is_on_gpu ? 'G' : 'n';
        assert_string_equal(info_of(context).backend, is_on_gpu ? "opencl" : "cpu");
        assert_true(strlen(info_of(context).reason) > 0);
    }
    ep_close(&context);
    return letters;
}

TEST(unmeasured_it_goes_by_the_kind_of_gpu)
{
    const ep_params plain = automatic_params(), wide = filter_named("sigma", "2"),
                    canny = filter_named("canny", "30,100");
    const struct {
        const char *pose, *plain, *wide, *canny;
    } cases[] = {{"mali", "GnG", "GGG", "GnG"},
                 {"panfrost", "nnn", "GGG", "nnn"},
                 {"discrete", "Gnn", "Gnn", "nnn"},
                 {"cpu", "nnn", "nnn", "nnn"}};
    for (size_t i = 0; i < EP_COUNT(cases); i++) {
        setenv("DRIVER_PLATFORMS", cases[i].pose, 1);
        assert_string_equal(devices_for(&plain), cases[i].plain);
        assert_string_equal(devices_for(&wide), cases[i].wide);
        assert_string_equal(devices_for(&canny), cases[i].canny);
    }
    unsetenv("DRIVER_PLATFORMS");
}

static ep_path store(ep_params params, const ep_timings *timings)
{
    params.device = EP_DEVICE_GPU;
    ep_context *context = open_or_fail(&params);
    ep_path saved;
    assert_int_equal(ep_save_timings(context, timings, &saved, NULL), EP_OK);
    ep_close(&context);
    return saved;
}

static ep_params with_own_cache(ep_params params, int threads)
{
    params.cache_dir = cache;
    params.threads = threads;
    return params;
}

TEST(timings_decide_for_their_own_filter)
{
    const ep_params params = with_own_cache(automatic_params(), 4);
    const ep_params other = with_own_cache(filter_named("canny", "30,100"), 4);
    const ep_params with_threshold = with_own_cache(filter_named("threshold", "40"), 4);
    const ep_params one_thread = with_own_cache(params, 1);
    ep_timings timings = {.gpu = {{1.11, 0.1}, {1.09, 9}, {5, 1.51}},
                          .native = {{1, 3}, {1, 3}, {1, 3}}};
    store(params, &timings);
    assert_string_equal(devices_for(&params), "nGn");
    assert_string_equal(devices_for(&with_threshold), "nGn");
    assert_string_equal(devices_for(&other), "GnG");
    assert_string_equal(devices_for(&one_thread), "GGn");

    timings.gpu[EP_WAY_DMABUF].cpu_ms = 1.49;
    timings.gpu[EP_WAY_PLAIN] = (ep_cost){0};
    const ep_path saved = store(params, &timings);
    assert_string_equal(devices_for(&params), "nnG");

    assert_int_equal(truncate(saved.text, 100), 0);
    assert_string_equal(devices_for(&params), "GnG");
}

static long long objects_in_driver_with(ep_params params, unsigned ways)
{
    params.ways = ways;
    ep_context *context = open_or_fail(&params);
    const long long objects = driver()->objects;
    ep_close(&context);
    return objects;
}

TEST(the_gpu_is_opened_only_for_the_ways_that_were_announced)
{
    assert_int_equal(objects_in_driver_with(automatic_params(), 1 << EP_WAY_PLAIN), 0);
    assert_int_not_equal(objects_in_driver_with(automatic_params(), 1 << EP_WAY_QUEUE), 0);
    assert_int_not_equal(objects_in_driver_with(filter_named("sigma", "2"), 1 << EP_WAY_PLAIN), 0);
}

static void await_gpu(ep_context *context, const ep_params *filter, ep_way way)
{
    for (int tries = 0; !goes_to_gpu(context, filter, way); usleep(10000))
        assert_in_range(++tries, 0, 12000);
}

TEST(a_frame_by_another_way_has_the_gpu_opened_behind_it)
{
    ep_params params = automatic_params();
    params.ways = 1 << EP_WAY_PLAIN;
    ep_context *context = open_or_fail(&params);
    assert_false(goes_to_gpu(context, &params, EP_WAY_PLAIN));
    assert_int_equal(driver()->objects, 0);
    assert_false(goes_to_gpu(context, &params, EP_WAY_DMABUF));
    await_gpu(context, &params, EP_WAY_DMABUF);
    ep_close(&context);
}

TEST(a_later_filter_opens_the_gpu_for_new_levels_and_earlier_imports)
{
    ep_params params = automatic_params(), wide = filter_named("sigma", "2");
    params.ways = 1 << EP_WAY_PLAIN;
    ep_context *context = open_or_fail(&params);
    dmabuf from = dmabuf_open(context, WAY_BYTES), to = dmabuf_open(context, WAY_BYTES);
    for (int i = 0; i < 20; i++) {
        wide.threshold = 20 + i;
        assert_int_equal(ep_set_filter(context, &wide, NULL), EP_OK);
        assert_true(filters_with(context, &wide));
    }
    await_gpu(context, &wide, EP_WAY_PLAIN);
    assert_non_null(info_of(context).kernel_origin);
    wide.threshold = 90;
    assert_int_equal(ep_set_filter(context, &wide, NULL), EP_OK);
    assert_true(goes_to_gpu(context, &wide, EP_WAY_PLAIN));

    const ep_info before = info_of(context);
    const ep_image input = in_dmabuf(&from), output = in_dmabuf(&to);
    assert_int_equal(ep_process_image(context, &input, &output, NULL), EP_OK);
    assert_int_equal(info_of(context).opencl_frames, before.opencl_frames + 1);
    assert_int_equal(info_of(context).copied_frames, before.copied_frames);
    dmabuf_close(&from);
    dmabuf_close(&to);
    ep_close(&context);
    assert_int_equal(driver()->objects, 0);
}

/* It is last, as it leaves a thread in the driver. */
TEST(frames_go_on_while_a_build_never_ends)
{
    const ep_params params = automatic_params(), wide = filter_named("sigma", "2");
    ep_context *context = open_or_fail(&params);
    setenv("DRIVER_HANG", "clBuildProgram:1+", 1);
    assert_int_equal(ep_set_filter(context, &wide, NULL), EP_OK);
    while (!driver()->hanging)
        assert_false(goes_to_gpu(context, &wide, EP_WAY_QUEUE));
    assert_false(goes_to_gpu(context, &wide, EP_WAY_QUEUE));
    assert_non_null(strstr(info_of(context).reason, "being built"));
    assert_true(info_of(context).is_building);
    assert_int_equal(ep_set_filter(context, &params, NULL), EP_OK);
    assert_true(goes_to_gpu(context, &params, EP_WAY_QUEUE));
    ep_close(&context);
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int kind __attribute__((unused)), struct FTW *at __attribute__((unused)))
{
    return remove(path);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(unmeasured_it_goes_by_the_kind_of_gpu),
        cmocka_unit_test(timings_decide_for_their_own_filter),
        cmocka_unit_test(the_gpu_is_opened_only_for_the_ways_that_were_announced),
        cmocka_unit_test(a_frame_by_another_way_has_the_gpu_opened_behind_it),
        cmocka_unit_test(a_later_filter_opens_the_gpu_for_new_levels_and_earlier_imports),
        cmocka_unit_test(frames_go_on_while_a_build_never_ends),
    };
    if (!mkdtemp(cache))
        return 1;
    setenv("DRIVER_RELEASE", "25.0", 1);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    nftw(cache, remove_entry, 4, FTW_DEPTH);
    return failures;
}
