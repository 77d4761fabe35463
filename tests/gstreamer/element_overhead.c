/*
 * A benchmark, not a test: the time of a 1080p NV12 frame through the element, over that of
 * ep_process() on the same pixels, both with native code. The two take turns in short rounds, so
 * that other load falls on both alike. It finds the element through GST_PLUGIN_PATH.
 */
#include "edgepipe.h"

#include <gst/check/gstharness.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WIDTH = 1920,
    HEIGHT = 1080,
    LUMA_BYTES = WIDTH * HEIGHT,
    FRAME_BYTES = LUMA_BYTES * 3 / 2,
    ROUNDS = 500,
    FRAMES_IN_ROUND = 20,
};

typedef struct contest {
    ep_context *context;
    GstHarness *harness;
    uint8_t *input, *output;
    GstBuffer *buffer; /* wraps `input` */
} contest;

static void call_library(const contest *contest)
{
    ep_error error;
    if (ep_process(contest->context, WIDTH, HEIGHT, contest->input, WIDTH, contest->output, WIDTH,
                   &error) != EP_OK)
        g_error("%s", error.message);
}

static void call_element(const contest *contest)
{
    if (gst_harness_push(contest->harness, gst_buffer_ref(contest->buffer)) != GST_FLOW_OK)
        g_error("the element failed");
    gst_buffer_unref(gst_harness_pull(contest->harness));
}

static double milliseconds_a_frame(void (*call)(const contest *), const contest *contest)
{
    const gint64 start = g_get_monotonic_time();
    for (int i = 0; i < FRAMES_IN_ROUND; i++)
        call(contest);
    return (double)(g_get_monotonic_time() - start) / 1000 / FRAMES_IN_ROUND;
}

static int compare(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double median(double values[ROUNDS])
{
    qsort(values, ROUNDS, sizeof *values, compare);
    return values[ROUNDS / 2];
}

static long resident_kib(void)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents("/proc/self/statm", &text, NULL, NULL))
        g_error("/proc/self/statm cannot be read");
    return strtol(strchr(text, ' '), NULL, 10) * sysconf(_SC_PAGESIZE) / 1024;
}

static void measure(contest *contest, const char *format)
{
    g_autofree char *output_caps = g_strconcat("video/x-raw,format=", format, NULL);
    contest->harness = gst_harness_new_parse("edgepipe device=cpu");
    gst_harness_set_caps_str(contest->harness,
                             "video/x-raw,format=NV12,width=1920,height=1080,framerate=30/1",
                             output_caps);
    milliseconds_a_frame(call_library, contest);
    milliseconds_a_frame(call_element, contest);

    double library[ROUNDS] = {0}, element[ROUNDS] = {0}, ratios[ROUNDS] = {0};
    const long resident = resident_kib();
    for (int i = 0; i < ROUNDS; i++) {
        library[i] = milliseconds_a_frame(call_library, contest);
        element[i] = milliseconds_a_frame(call_element, contest);
        ratios[i] = element[i] / library[i];
    }
    const long growth = resident_kib() - resident;
    printf("%-6s %10.3f %10.3f %6.2f %+10ld\n", format, median(library), median(element),
           median(ratios), growth);
    gst_harness_teardown(contest->harness);
}

int main(void)
{
    gst_init(NULL, NULL);
    contest contest = {.input = g_malloc(FRAME_BYTES), .output = g_malloc(LUMA_BYTES)};
    for (int i = 0; i < FRAME_BYTES; i++)
        contest.input[i] = (uint8_t)g_random_int();
    contest.buffer = gst_buffer_new_wrapped(contest.input, FRAME_BYTES);
    ep_params params;
    ep_error error;
    ep_params_init(&params);
    params.device = EP_DEVICE_CPU;
    if (ep_open(&params, &contest.context, &error) != EP_OK)
        g_error("%s", error.message);

    printf("Medians of %d rounds of %d frames, and the growth of resident memory over them all\n"
           "output library ms element ms  ratio growth KiB\n",
           ROUNDS, FRAMES_IN_ROUND);
    measure(&contest, "GRAY8");
    measure(&contest, "NV12");
    ep_close(&contest.context);
    gst_buffer_unref(contest.buffer);
    g_free(contest.output);
    return 0;
}
