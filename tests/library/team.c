/*
 * One frame on several threads: its steps give the right pixels, the serial one gets a big core,
 * and idle threads sleep. The linker wraps the calls that show who does what.
 */
#include "base/cores.h"
#include "base/spin.h"
#include "base/threads.h"
#include "cpu/band.h"
#include "cpu/deal.h"
#include "cpu/hysteresis.h"
#include "cpu/morphology.h"
#include "support/fake_board.h"
#include "support/sample_frames.h"

enum {
    /* Several bands, which would have an odd number of rows if nothing prevented it. */
    WIDTH = 1950,
    HEIGHT = 141,
    PATIENCE_MS = 20000,
};

static uint64_t seed = 22;

static _Thread_local bool is_caller;
static atomic_int lingerings, sleepers, seams_on_big_core, seams_by_caller, confined_bands;
static atomic_bool bands_go_to_little_core;
static bool has_quota;
static size_t little_core, big_core;
static atomic_int dilated_rows, rows_to_await;

static void await_at_least(const atomic_int *count, int least)
{
    for (int waited = 0; *count < least; waited++) {
        assert_in_range(waited, 0, PATIENCE_MS);
        usleep(1000);
    }
}

static void run_on(size_t core)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(core, &one);
    sched_setaffinity(0, sizeof one, &one);
}

__typeof__(ep_filter_band) __real_ep_filter_band, __wrap_ep_filter_band;
__typeof__(ep_trace_seams) __real_ep_trace_seams, __wrap_ep_trace_seams;
__typeof__(ep_dilate) __real_ep_dilate, __wrap_ep_dilate;
__typeof__(ep_default_threads) __real_ep_default_threads, __wrap_ep_default_threads;
__typeof__(ep_spin_on) __real_ep_spin_on, __wrap_ep_spin_on;
__typeof__(pthread_cond_wait) __real_pthread_cond_wait, __wrap_pthread_cond_wait;

void __wrap_ep_filter_band(const ep_job *job, const ep_row_kernels *kernels, int first_row,
                           int end_row, ep_band_scratch *scratch)
{
    __real_ep_filter_band(job, kernels, first_row, end_row, scratch);
    cpu_set_t usual;
    if (!is_caller && bands_go_to_little_core && sched_getaffinity(0, sizeof usual, &usual) == 0) {
        confined_bands += !CPU_ISSET(little_core, &usual);
        run_on(little_core);
        sched_setaffinity(0, sizeof usual, &usual);
    }
}

void __wrap_ep_trace_seams(void *block, int width, int height)
{
    seams_on_big_core += sched_getcpu() == (int)big_core;
    seams_by_caller += is_caller;
    __real_ep_trace_seams(block, width, height);
}

/* If there are rows to await, the first band stands still until other threads have done them. */
void __wrap_ep_dilate(ep_bitmap from, ep_bitmap to, int side, int first_row, int end_row)
{
    __real_ep_dilate(from, to, side, first_row, end_row);
    dilated_rows += end_row - first_row;
    await_at_least(&dilated_rows, atomic_exchange(&rows_to_await, 0));
}

/* Threads linger only where each has a core, and they are to do so on any machine. */
int __wrap_ep_default_threads(const char *sysfs_root)
{
    return has_quota ? __real_ep_default_threads(sysfs_root) : 64;
}

bool __wrap_ep_spin_on(const atomic_uint *counter, unsigned seen, const atomic_int *limit)
{
    lingerings += !is_caller;
    return __real_ep_spin_on(counter, seen, limit);
}

int __wrap_pthread_cond_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    sleepers += !is_caller;
    const int result = __real_pthread_cond_wait(condition, mutex);
    sleepers -= !is_caller;
    return result;
}

static void check_on_threads(ep_params params, ep_format format, pattern pattern)
{
    sample sample = sample_draw(&params, format, WIDTH, HEIGHT, pattern, &seed);
    for (params.threads = 2; params.threads <= 8; params.threads *= 4) {
        ep_context *context = open_or_fail(&params);
        for (int i = 0; i < 3; i++)
            assert_true(sample_passes(&sample, context, "the plain call", &seed));
        queue_sample(context, &sample, NULL, NULL);
        queue_sample(context, &sample, NULL, NULL);
        expect_sample(context, &sample);
        expect_sample(context, &sample);
        ep_close(&context);
    }
    sample_free(&sample);
}

TEST(every_finish_is_right_across_its_bands)
{
    const struct {
        int dilate, close, overlay;
        ep_format format;
    } finishes[] = {{0, 0, -1, EP_FORMAT_GREY},       {3, 0, -1, EP_FORMAT_GREY},
                    {0, 9, -1, EP_FORMAT_GREY},       {0, 0, 0x123456, EP_FORMAT_NV12},
                    {7, 0, 0x123456, EP_FORMAT_I420}, {0, 3, 0x123456, EP_FORMAT_RGB}};
    check_on_threads(canny(20, 150), EP_FORMAT_GREY, FAINT_TRAIL);
    for (size_t i = 0; i < EP_COUNT(finishes); i++) {
        ep_params params = canny(100, 220);
        params.dilate = finishes[i].dilate;
        params.close = finishes[i].close;
        params.overlay = finishes[i].overlay;
        check_on_threads(params, finishes[i].format, NOISE);
    }
}

static uint8_t pixels[WIDTH * HEIGHT];

static void process_in_place(ep_context *context)
{
    assert_int_equal(ep_process(context, WIDTH, HEIGHT, pixels, WIDTH, pixels, WIDTH, NULL), EP_OK);
}

TEST(edges_may_replace_their_picture)
{
    ep_params params = canny(30, 150);
    params.threads = 4;
    ep_context *context = open_or_fail(&params);
    fill_with_noise(pixels, WIDTH, WIDTH, HEIGHT, 1);
    process_in_place(context);
    assert_true(is_noise_through(&params, pixels, WIDTH, WIDTH, HEIGHT, 1));
    ep_close(&context);
}

TEST(the_others_finish_the_share_of_a_thread_that_is_held_up)
{
    ep_params params = canny(30, 150);
    params.dilate = 3;
    params.threads = 2;
    ep_context *context = open_or_fail(&params);
    dilated_rows = 0;
    rows_to_await = HEIGHT;
    process_in_place(context);
    assert_int_equal(rows_to_await, 0);
    assert_int_equal(dilated_rows, HEIGHT);
    ep_close(&context);
}

TEST(a_deal_gives_each_row_once)
{
    static ep_share shares[16];
    ep_deal deal = {.shares = shares};
    for (int trial = 0; trial < 2000; trial++) {
        uint8_t times_taken[400] = {0};
        ep_stretch rows = {.first = (uint16_t)random_below(&seed, 100),
                           .thickest = (uint16_t)(1 + random_below(&seed, 70))};
        rows.end = (uint16_t)(rows.first + 1 + random_below(&seed, 300));
        rows.thinnest = (uint16_t)(1 + random_below(&seed, rows.thickest));
        ep_deal_out(&deal, rows, 1 + random_below(&seed, EP_COUNT(shares)));
        for (ep_stretch band; ep_deal_take(&deal, random_below(&seed, 20), &band);) {
            assert_in_range(band.end - band.first, 1, rows.thickest);
            assert_true(band.first % 2 == 0 || rows.first % 2 || rows.thickest % 2);
            for (int y = band.first; y < band.end; y++)
                times_taken[y]++;
        }
        for (int y = 0; y < (int)sizeof times_taken; y++)
            assert_int_equal(times_taken[y], y >= rows.first && y < rows.end);
    }
}

typedef struct rival {
    pthread_t thread;
    ep_context *context;
    sample sample;
    uint64_t seed;
    bool queues;
    int right_frames;
} rival;

enum {
    RIVALS_FRAMES = 12
};

static void *compete(void *argument)
{
    rival *rival = argument;
    for (int i = 0; i < RIVALS_FRAMES; i++) {
        if (rival->queues) {
            queue_sample(rival->context, &rival->sample, NULL, NULL);
            expect_sample(rival->context, &rival->sample);
        }
        rival->right_frames +=
            sample_passes(&rival->sample, rival->context, "a rival", &rival->seed);
    }
    return NULL;
}

/* One is too small to be dealt out, and one too tall to be dealt out whole. */
TEST(the_steps_of_several_callers_may_mingle)
{
    static const int HEIGHTS[] = {9, HEIGHT, HEIGHT, 5 * HEIGHT};
    rival rivals[EP_COUNT(HEIGHTS)];
    for (size_t i = 0; i < EP_COUNT(rivals); i++) {
        ep_params params = i % 2 ? canny(100, 220) : test_params();
        params.close = i == 1 ? 3 : 0;
        params.threads = 3;
        params.share = i ? rivals[0].context : NULL;
        rivals[i] =
            (rival){.context = open_or_fail(&params),
                    .sample = sample_draw(&params, EP_FORMAT_GREY, WIDTH, HEIGHTS[i], NOISE, &seed),
                    .seed = i + 1,
                    .queues = i == 1};
    }
    for (size_t i = 0; i < EP_COUNT(rivals); i++)
        assert_int_equal(pthread_create(&rivals[i].thread, NULL, compete, &rivals[i]), 0);
    for (size_t i = 0; i < EP_COUNT(rivals); i++) {
        pthread_join(rivals[i].thread, NULL);
        assert_int_equal(rivals[i].right_frames, RIVALS_FRAMES);
        ep_close(&rivals[i].context);
        sample_free(&rivals[i].sample);
    }
}

TEST(threads_linger_only_between_calls_that_follow_at_once)
{
    ep_params params = test_params();
    params.threads = 2;
    ep_context *context = open_or_fail(&params);
    lingerings = 0;
    for (int i = 0; i < 10; i++) {
        process_in_place(context);
        usleep(1000);
    }
    assert_int_equal(lingerings, 0);
    for (int calls = 0; lingerings == 0; calls++) {
        static uint8_t output[sizeof pixels];
        assert_in_range(calls, 0, 100000);
        assert_int_equal(ep_process(context, WIDTH, HEIGHT, pixels, WIDTH, output, WIDTH, NULL),
                         EP_OK);
    }
    /* The team's two, and the one that watches the queue. */
    await_at_least(&sleepers, 3);
    ep_close(&context);
}

TEST(threads_do_not_linger_beyond_a_cpu_quota)
{
    assert_int_equal(ep_make_folders("fs/cgroup", 0755, NULL), EP_OK);
    put("fs/cgroup/cpu.max", "100000 100000\n");
    ep_params params = canny(30, 150);
    params.sysfs_root = ".";
    params.threads = 2;
    has_quota = true;
    ep_context *context = open_or_fail(&params);
    has_quota = false;
    lingerings = 0;
    for (int i = 0; i < 100; i++)
        process_in_place(context);
    ep_close(&context);
    assert_int_equal(lingerings, 0);
}

/* The first core that this thread may use gets one capacity, and all others the second. */
static cpu_set_t give_capacities(int first, int others)
{
    cpu_set_t usable;
    assert_int_equal(sched_getaffinity(0, sizeof usable, &usable), 0);
    if (CPU_COUNT(&usable) < 2)
        skip();
    for (size_t core = 0, count = 0; core < CPU_SETSIZE; core++) {
        if (!CPU_ISSET(core, &usable))
            continue;
        const ep_path folder = ep_path_of("devices/system/cpu/cpu%zu", core);
        assert_int_equal(ep_make_folders(folder.text, 0755, NULL), EP_OK);
        put(ep_path_join(folder.text, "cpu_capacity").text,
            ep_path_of("%d\n", count ? others : first).text);
        *(count++ ? &little_core : &big_core) = core;
    }
    return usable;
}

TEST(cores_are_mixed_only_if_their_capacities_differ_widely)
{
    assert_false(ep_cores_find(".").are_mixed);
    static const int NOT_MIXED[] = {1024, 1002, 0, -1};
    for (size_t i = 0; i < EP_COUNT(NOT_MIXED); i++) {
        give_capacities(1024, NOT_MIXED[i]);
        assert_false(ep_cores_find(".").are_mixed);
    }
    give_capacities(1024, 485);
    const ep_cores cores = ep_cores_find(".");
    assert_true(cores.are_mixed);
    assert_int_equal(CPU_COUNT(&cores.big), 1);
    assert_true(CPU_ISSET(big_core, &cores.big));
}

TEST(the_seams_are_traced_on_a_big_core)
{
    enum {
        FRAMES = 40
    };
    const cpu_set_t usable = give_capacities(1024, 485);
    ep_params params = canny(30, 150);
    params.sysfs_root = ".";
    params.threads = 4;
    ep_context *context = open_or_fail(&params);
    run_on(little_core);
    seams_on_big_core = seams_by_caller = 0;
    bands_go_to_little_core = true;
    for (int i = 0; i < FRAMES; i++)
        process_in_place(context);
    bands_go_to_little_core = false;
    ep_close(&context);

    cpu_set_t callers;
    sched_getaffinity(0, sizeof callers, &callers);
    sched_setaffinity(0, sizeof usable, &usable);
    assert_true(CPU_COUNT(&callers) == 1 && CPU_ISSET(little_core, &callers));
    assert_int_equal(confined_bands, 0);
    assert_int_equal(seams_by_caller, 0);
    /* A thread that finds itself on a big core is not confined, and may rarely be moved off it. */
    assert_in_range(seams_on_big_core, FRAMES - 2, FRAMES);
}

int main(void)
{
    is_caller = true;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_finish_is_right_across_its_bands),
        cmocka_unit_test(edges_may_replace_their_picture),
        cmocka_unit_test(the_others_finish_the_share_of_a_thread_that_is_held_up),
        cmocka_unit_test(a_deal_gives_each_row_once),
        cmocka_unit_test(the_steps_of_several_callers_may_mingle),
        cmocka_unit_test(threads_linger_only_between_calls_that_follow_at_once),
        ON_A_BOARD(threads_do_not_linger_beyond_a_cpu_quota),
        ON_A_BOARD(cores_are_mixed_only_if_their_capacities_differ_widely),
        ON_A_BOARD(the_seams_are_traced_on_a_big_core),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
