/*
 * The element on a board: waits that a flush or a stop must end, failures, and the shared device.
 * Every timeout is longer than the whole test may take, so a wait that is not ended fails it.
 */
#include "gstreamer/rig.h"
#include "support/fake_board.h"
#include "support/loaded_driver.h"

#include <malloc.h>

#define ON_THE_BOARD "sysfs-root=. state-dir=. lock-file=lock lock-timeout=9999 cool-timeout=9999 "
#define INPUT VIDEO("NV12", SMALL)

enum {
    MOST_SECONDS = 200
};

static void *push_noise(void *data)
{
    rig *rig = data;
    GstFlowReturn *flow = g_new(GstFlowReturn, 1);
    *flow = gst_harness_push(rig->harness, noise_buffer(&rig->input, NULL));
    return flow;
}

/* Returns once the element has said why the frame waits. */
static GThread *push_and_wait(rig *rig, const char *reason)
{
    assert_no_message(rig, GST_MESSAGE_ERROR);
    GThread *thread = g_thread_new("source", push_noise, rig);
    assert_message(rig, GST_MESSAGE_INFO, reason);
    return thread;
}

static void assert_ends_with(GThread *thread, GstFlowReturn expected)
{
    g_autofree GstFlowReturn *flow = g_thread_join(thread);
    assert_int_equal(*flow, expected);
}

static void flush(rig *rig, GThread *thread)
{
    assert_true(gst_harness_push_event(rig->harness, gst_event_new_flush_start()));
    assert_ends_with(thread, GST_FLOW_FLUSHING);
    assert_true(gst_harness_push_event(rig->harness, gst_event_new_flush_stop(TRUE)));
    rig_restart_stream(rig);
    assert_no_message(rig, GST_MESSAGE_ERROR);
}

static void set_state(const rig *rig, GstState state)
{
    assert_int_equal(gst_element_set_state(rig->element, state), GST_STATE_CHANGE_SUCCESS);
}

/* Another process holds it until pclose(). */
static FILE *hold_lock(void)
{
    put("lock", "");
    FILE *holder = popen("flock lock cat", "we");
    while (!is_locked("lock"))
        g_usleep(1000);
    return holder;
}

TEST(a_flush_ends_the_wait_for_the_lock)
{
    FILE *holder = hold_lock();
    rig rig = rig_start(ON_THE_BOARD, INPUT, NULL);
    flush(&rig, push_and_wait(&rig, "waiting for the GPU lock"));
    GThread *thread = push_and_wait(&rig, "waiting for the GPU lock");
    pclose(holder);
    assert_ends_with(thread, GST_FLOW_OK);
    assert_true(is_locked("lock"));
    rig_stop(&rig);
}

TEST(stopping_ends_the_wait_for_the_lock)
{
    FILE *holder = hold_lock();
    rig rig = rig_start(ON_THE_BOARD, INPUT, NULL);
    GThread *thread = push_and_wait(&rig, "waiting for the GPU lock");
    set_state(&rig, GST_STATE_NULL);
    assert_ends_with(thread, GST_FLOW_FLUSHING);
    assert_no_message(&rig, GST_MESSAGE_ERROR);
    set_state(&rig, GST_STATE_PLAYING);
    rig_stop(&rig);
    pclose(holder);
}

TEST(a_flush_or_a_stop_ends_a_cool_down)
{
    rig rig = rig_start(ON_THE_BOARD "batch=1", INPUT, NULL);
    rig_check_noise(&rig);
    set_celsius(90);
    flush(&rig, push_and_wait(&rig, "too hot"));
    assert_null(gst_harness_try_pull(rig.harness));
    set_celsius(40);
    rig_check_noise(&rig);

    set_celsius(90);
    GThread *thread = push_and_wait(&rig, "too hot");
    set_state(&rig, GST_STATE_READY);
    assert_ends_with(thread, GST_FLOW_FLUSHING);
    assert_false(is_locked("lock"));
    assert_no_message(&rig, GST_MESSAGE_ERROR);
    set_state(&rig, GST_STATE_PLAYING);
    rig_stop(&rig);
}

static void seek_to(GstElement *pipeline, GstClockTime time)
{
    assert_true(
        gst_element_seek_simple(pipeline, GST_FORMAT_TIME, GST_SEEK_FLAG_FLUSH, (gint64)time));
}

static void assert_prerolls_at(GstElement *pipeline, GstClockTime time)
{
    assert_int_equal(gst_element_get_state(pipeline, NULL, NULL, GST_CLOCK_TIME_NONE),
                     GST_STATE_CHANGE_SUCCESS);
    g_autoptr(GstSample) sample = NULL;
    gst_child_proxy_get(GST_CHILD_PROXY(pipeline), "sink::last-sample", &sample, NULL);
    assert_int_equal(gst_sample_get_buffer(sample)->pts, time);
}

TEST(a_pipeline_seeks_even_while_it_cools)
{
    gst_object_unref(gst_plugin_load_file(SYSTEM_PLUGINS "/libgstcoreelements.so", NULL));
    gst_object_unref(gst_plugin_load_file(SYSTEM_PLUGINS "/libgstvideotestsrc.so", NULL));
    g_autoptr(GstElement) pipeline = gst_object_ref_sink(
        gst_parse_launch("videotestsrc ! " INPUT " ! edgepipe device=cpu batch=1 " ON_THE_BOARD
                         "! fakesink name=sink",
                         NULL));
    const rig watcher = {.bus = GST_ELEMENT_BUS(pipeline)};
    gst_element_set_state(pipeline, GST_STATE_PAUSED);
    assert_prerolls_at(pipeline, 0);
    seek_to(pipeline, 5 * GST_SECOND);
    assert_prerolls_at(pipeline, 5 * GST_SECOND);

    set_celsius(90);
    seek_to(pipeline, 9 * GST_SECOND);
    assert_message(&watcher, GST_MESSAGE_INFO, "too hot");
    seek_to(pipeline, 2 * GST_SECOND);
    set_celsius(40);
    assert_prerolls_at(pipeline, 2 * GST_SECOND);
    assert_no_message(&watcher, GST_MESSAGE_ERROR);
    gst_element_set_state(pipeline, GST_STATE_NULL);
}

static void assert_frame_fails(rig *rig, const char *words)
{
    assert_int_equal(gst_harness_push(rig->harness, noise_buffer(&rig->input, NULL)),
                     GST_FLOW_ERROR);
    assert_message(rig, GST_MESSAGE_ERROR, words);
    assert_null(gst_harness_try_pull(rig->harness));
}

TEST(a_board_that_stays_hot_is_an_error)
{
    set_celsius(70);
    rig rig = rig_start(ON_THE_BOARD "max-temp=65 cool-timeout=0.05", INPUT, NULL);
    assert_frame_fails(&rig, "still too hot");
    rig_stop(&rig);
}

TEST(a_lock_that_stays_held_is_an_error)
{
    FILE *holder = hold_lock();
    rig rig = rig_start(ON_THE_BOARD "lock-timeout=0.05", INPUT, NULL);
    assert_frame_fails(&rig, "still held");
    rig_stop(&rig);
    pclose(holder);
}

TEST(a_lost_device_is_an_error_and_a_new_start_recovers)
{
    rig rig = rig_start(ON_THE_BOARD "device=gpu", INPUT, NULL);
    rig_check_noise(&rig);
    setenv("DRIVER_FAIL", "clEnqueueNDRangeKernel:1+", 1);
    assert_frame_fails(&rig, "clEnqueueNDRangeKernel");
    unsetenv("DRIVER_FAIL");
    set_state(&rig, GST_STATE_READY);
    set_state(&rig, GST_STATE_PLAYING);
    rig_set_input(&rig, INPUT);
    rig_check_noise(&rig);
    rig_stop(&rig);
}

static bool is_on_gpu(const rig *rig)
{
    g_autoptr(GstStructure) stats = NULL;
    g_object_get(rig->element, "stats", &stats, NULL);
    return g_strcmp0(gst_structure_get_string(stats, "backend"), "opencl") == 0;
}

/* A wide blur gains from a Mali even in plain memory. The cache is empty, so kernels are built. */
static rig start_on_autos_gpu(void)
{
    rig rig = rig_start(ON_THE_BOARD "device=auto cache-dir=cache sigma=2",
                        VIDEO("BGR", "width=640,height=480"), NULL);
    rig.expected.sigma = 2;
    rig_check_noise(&rig);
    assert_true(is_on_gpu(&rig));
    return rig;
}

TEST(auto_goes_on_natively_when_the_gpu_fails)
{
    rig rig = start_on_autos_gpu();
    setenv("DRIVER_FAIL", "clEnqueueNDRangeKernel:1+", 1);
    rig_check_noise(&rig);
    rig_check_noise(&rig);
    unsetenv("DRIVER_FAIL");
    assert_false(is_on_gpu(&rig));
    assert_message(&rig, GST_MESSAGE_WARNING, "clEnqueueNDRangeKernel");
    rig_stop(&rig);
}

/* It is last, as it leaves a thread in the driver. */
TEST(frames_go_on_while_a_changed_filters_build_hangs)
{
    rig rig = start_on_autos_gpu();
    setenv("DRIVER_HANG", "clBuildProgram:2+", 1);
    g_object_set(rig.element, "sigma", rig.expected.sigma = 3, NULL);
    do
        rig_check_noise(&rig);
    while (!driver()->hanging);
    rig_check_noise(&rig);
    assert_false(is_on_gpu(&rig));
    assert_no_message(&rig, GST_MESSAGE_ERROR);
    rig_stop(&rig);
}

static int count_entries(const char *path)
{
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    int count = 0;
    while (g_dir_read_name(folder))
        count++;
    return count;
}

TEST(each_start_takes_the_board_and_each_stop_gives_it_back)
{
    rig rig = rig_start(ON_THE_BOARD "governor=performance", INPUT, NULL);
    const int descriptors = count_entries("/proc/self/fd");
    for (int round = 0; round < 20; round++) {
        rig_check_noise(&rig);
        assert_int_equal(rig_count(&rig, "frames"), 1);
        assert_governor("performance");
        assert_true(is_locked("lock"));
        set_state(&rig, round % 2 ? GST_STATE_NULL : GST_STATE_READY);
        assert_governor("simple_ondemand");
        assert_false(is_locked("lock"));
        set_state(&rig, GST_STATE_PLAYING);
        rig_set_input(&rig, INPUT);
    }
    assert_int_equal(count_entries("/proc/self/fd"), descriptors);
    rig_stop(&rig);
}

TEST(elements_with_the_same_device_options_share_the_lock)
{
    rig first = rig_start(ON_THE_BOARD, INPUT, NULL);
    rig second = rig_start(ON_THE_BOARD "sigma=2", VIDEO("GRAY8", SMALL), NULL);
    rig other = rig_start(ON_THE_BOARD "threads=1", INPUT, NULL);
    second.expected.sigma = 2;
    rig_check_noise(&first);
    rig_check_noise(&second);
    rig_check_noise(&first);
    assert_frame_fails(&other, "this process");
    rig_stop(&first);
    rig_check_noise(&second);
    assert_true(is_locked("lock"));
    rig_stop(&second);
    assert_false(is_locked("lock"));
    rig_stop(&other);
}

/* A sanitizer has a heap of its own, and finds leaks by itself. */
TEST(memory_stays_flat)
{
    if (g_strcmp0(getenv("EDGEPIPE_SANITIZE"), "") > 0)
        skip();
    rig rig = rig_start("", VIDEO("YUY2", SMALL), "video/x-raw,format=NV12");
    g_autoptr(GstBuffer) input = noise_buffer(&rig.input, NULL);
    size_t warm = 0;
    for (int i = -100; i < 10000; i++) {
        warm = i == 0 ? mallinfo2().uordblks : warm;
        g_object_set(rig.element, "threshold", i & 255, NULL);
        gst_buffer_unref(gst_harness_push_and_pull(rig.harness, gst_buffer_ref(input)));
    }
    assert_in_range(mallinfo2().uordblks, 1, warm + 10000);
    rig_stop(&rig);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ON_A_BOARD(a_flush_ends_the_wait_for_the_lock),
        ON_A_BOARD(stopping_ends_the_wait_for_the_lock),
        ON_A_BOARD(a_flush_or_a_stop_ends_a_cool_down),
        ON_A_BOARD(a_pipeline_seeks_even_while_it_cools),
        ON_A_BOARD(a_board_that_stays_hot_is_an_error),
        ON_A_BOARD(a_lock_that_stays_held_is_an_error),
        ON_A_BOARD(a_lost_device_is_an_error_and_a_new_start_recovers),
        ON_A_BOARD(each_start_takes_the_board_and_each_stop_gives_it_back),
        ON_A_BOARD(elements_with_the_same_device_options_share_the_lock),
        ON_A_BOARD(memory_stays_flat),
        ON_A_BOARD(auto_goes_on_natively_when_the_gpu_fails),
        ON_A_BOARD(frames_go_on_while_a_changed_filters_build_hangs),
    };
    alarm(MOST_SECONDS);
    gst_init(NULL, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
