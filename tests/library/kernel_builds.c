/* What a change of filter builds, keeps and survives. It runs on the test driver. */
#include "opencl/program_cache.h"
#include "support/fake_board.h"
#include "support/loaded_driver.h"

/* Gives the number of programs that the change built. Each has two kernels. */
static long long change_levels(ep_context *context, double gain, int threshold)
{
    const ep_params params = levels(gain, threshold);
    const long long before = driver()->kernels;
    assert_int_equal(ep_set_filter(context, &params, NULL), EP_OK);
    assert_true(filters_with(context, &params));
    return (driver()->kernels - before + 1) / 2;
}

TEST(only_turning_a_level_on_builds_and_only_once)
{
    const ep_params params = test_params();
    ep_context *context = open_or_fail(&params);
    assert_int_equal(change_levels(context, 1, 40), 1);
    assert_int_equal(change_levels(context, 2, -1), 1);
    for (int threshold = 0; threshold <= 255; threshold += 51)
        assert_int_equal(change_levels(context, 1 + threshold / 100.0, threshold), 0);
    assert_int_equal(change_levels(context, 1.0 / 256, -1), 0);
    assert_int_equal(change_levels(context, 64, -1), 0);
    assert_int_equal(change_levels(context, 1, -1), 0);

    ep_params shared = levels(1, 7);
    shared.share = context;
    const long long kernels = driver()->kernels;
    ep_context *second = open_or_fail(&shared);
    assert_int_equal(driver()->kernels, kernels);
    ep_close(&context);
    ep_close(&second);
    assert_int_equal(driver()->objects, 0);
}

TEST(turning_a_level_on_keeps_the_tuning)
{
    char tuning[1024] = "";
    FILE *file = fopen(FORMATS_FOLDER "/release-0.1/14d89f900003a443-2adfea6d.tuning", "r");
    assert_non_null(file);
    assert_true(fread(tuning, 1, sizeof tuning - 1, file) > 0);
    fclose(file);
    put("plain.tuning", tuning);
    assert_int_equal(chmod("plain.tuning", 0644), 0);
    setenv("DRIVER_DEVICE", "OpenCL 3.0 v1.g13p0-01eac0", 1);
    ep_params params = test_params();
    params.binaries_dir = ".";
    params.cache_dir = "";
    ep_context *context = open_or_fail(&params);
    unsetenv("DRIVER_DEVICE");
    assert_int_equal(remove("plain.tuning"), 0);

    change_levels(context, 1, 40);
    assert_true(info_of(context).is_tuned);
    assert_int_equal(driver()->last_group_width, 48);
    ep_close(&context);
}

TEST(a_failed_build_leaves_the_old_filter_and_the_device)
{
    static const char *const FAILURES[] = {"clBuildProgram:1+", "clCreateKernel:1+",
                                           "clEnqueueNDRangeKernel:1+"};
    const ep_params old = test_params(), wanted = levels(1, 40);
    ep_context *context = open_or_fail(&old);
    for (size_t i = 0; i < EP_COUNT(FAILURES); i++) {
        ep_frame *frame = acquire_noise(context, i);
        setenv("DRIVER_FAIL", FAILURES[i], 1);
        const ep_status status = ep_set_filter(context, &wanted, NULL);
        unsetenv("DRIVER_FAIL");
        assert_int_equal(status, EP_ERROR_DEVICE);
        assert_int_equal(ep_submit(context, frame, NULL), EP_OK);
        expect_noise(context, &old, i);
        assert_true(filters_with(context, &old));
    }
    assert_int_equal(change_levels(context, 1, 40), 1);
    ep_close(&context);
    assert_int_equal(driver()->objects, 0);
}

static int released;

static cl_int count_release(cl_program program)
{
    (void)program;
    released++;
    return CL_SUCCESS;
}

/* With stand-ins, as real programs would take a second each to build. */
TEST(a_program_in_use_outlives_its_place_in_the_cache)
{
    const ep_cl_api api = {.clReleaseProgram = count_release};
    ep_cl_program_cache cache;
    ep_cl_cache_init(&cache);
    ep_cl_shared_program *in_use = NULL;
    for (int i = 0; i < EP_CL_CACHED_PROGRAMS + 2; i++) {
        ep_cl_shared_program *program = calloc(1, sizeof *program);
        if (!program)
            abort();
        program->references = 1;
        program->built.handle = (cl_program)program;
        snprintf(program->options, sizeof program->options, "%d", i);
        ep_cl_cache_add(&cache, &api, program);
        if (i == 0)
            in_use = program;
        else
            ep_cl_shared_program_release(&api, program);
        ep_cl_shared_program_release(&api, ep_cl_cache_find(&cache, "1"));
    }
    assert_null(ep_cl_cache_find(&cache, "0"));
    assert_null(ep_cl_cache_find(&cache, "2"));
    assert_int_equal(released, 1);
    ep_cl_shared_program_release(&api, in_use);
    assert_int_equal(released, 2);
    ep_cl_cache_destroy(&cache, &api);
    assert_int_equal(released, EP_CL_CACHED_PROGRAMS + 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_turning_a_level_on_builds_and_only_once),
        ON_A_BOARD(turning_a_level_on_keeps_the_tuning),
        cmocka_unit_test(a_failed_build_leaves_the_old_filter_and_the_device),
        cmocka_unit_test(a_program_in_use_outlives_its_place_in_the_cache),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
