/*
 * The kernel that makes grey, for each format, on any OpenCL device. Frames reach it only where a
 * driver imports dma-bufs, so this gives it the known frame. An argument asks for a GPU.
 */
#include "inspect/tuning.h"
#include "opencl/known_frame.h"
#include "pipeline/context.h"
#include "support/contexts.h"

static ep_params params;

TEST(it_agrees_with_plain_c)
{
    ep_error error;
    ep_context *context = open_or_fail(&params);
    ep_tuning tuning = ep_describe_kernels(context).untuned;
    tuning.variant = "fused-8";
    assert_int_equal(ep_use_tuning(context, &tuning, &error), EP_OK);
    const ep_cl_filter *filter = (ep_cl_filter *)ep_selection_only(&context->selection);
    const ep_opencl *opencl = ep_opencl_of(filter->base.backend);
    const ep_cl_launch launch = {.device = &opencl->device,
                                 .plan = &filter->base.plan,
                                 .tuning = &filter->tuning,
                                 .kernels = filter->program->built.kernels,
                                 .work_per_sample = 1};
    for (ep_format format = EP_FORMAT_RGB; format <= EP_FORMAT_NV15; format++)
        if (ep_cl_filter_known_frame(&launch, opencl->context, format, false, &error) != EP_OK)
            fail_msg("format %d: %s", format, error.message);
    ep_close(&context);
}

int main(int argc, char **argv __attribute__((unused)))
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(it_agrees_with_plain_c)};
    params = test_params();
    if (argc > 1)
        params.device = EP_DEVICE_GPU;
    return cmocka_run_group_tests(tests, NULL, NULL);
}
