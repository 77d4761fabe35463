/* A device that fails while frames are out. It runs on the test driver. */
#include "support/contexts.h"

TEST(pending_frames_come_back_and_held_ones_stay_readable)
{
    /* Each of the three buffers waits once when it is made; then the second frame fails. */
    setenv("DRIVER_FAIL", "clWaitForEvents:5", 1);
    const ep_params params = test_params();
    ep_context *context = open_or_fail(&params);
    ep_frame *frames[3], *frame;
    ep_error error;
    for (int i = 0; i < 3; i++) {
        assert_int_equal(ep_acquire(context, 40, 30, 0, 0, &frames[i], NULL), EP_OK);
        fill_with_noise(frames[i]->input, frames[i]->stride, 40, 30, 1);
    }
    assert_int_equal(ep_submit(context, frames[0], NULL), EP_OK);
    assert_int_equal(ep_submit(context, frames[1], NULL), EP_OK);
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, NULL), EP_OK);
    assert_int_equal(ep_receive(context, EP_FOREVER, &frame, &error), EP_ERROR_DEVICE);
    assert_ptr_equal(frame, frames[1]);
    assert_null(frame->output);
    assert_string_equal(error.message,
                        "clWaitForEvents gave CL_OUT_OF_RESOURCES (-5) while waiting for a frame");
    ep_release(context, frame);

    assert_int_equal(ep_submit(context, frames[2], NULL), EP_ERROR_DEVICE);
    assert_int_equal(ep_acquire(context, 40, 30, 0, 0, &frame, NULL), EP_ERROR_DEVICE);
    assert_true(is_filtered_noise(frames[0]->output, frames[0]->stride, 40, 30, 1));
    frames[2]->input[0] = 1;
    ep_close(&context);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pending_frames_come_back_and_held_ones_stay_readable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
