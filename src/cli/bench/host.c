#include "cli/bench/host.h"

#include "base/wait.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/standard_streams.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_LATENCIES = 1 << 14, /* the latest are kept */
    MAX_RATES = 60,
};

typedef struct loop {
    frame_set *set;
    host_style style;
    uint64_t limit, submitted, received;
    double start, deadline;
    ep_frame *frames[MAX_SET]; /* the pooled frame in which each picture lies */
    double submitted_at[MAX_SET], latencies[MAX_LATENCIES];

    json_t *rates;
    double interval, last_sample;
    uint64_t received_at_sample;
} loop;

static int picture_in(const loop *loop, const ep_frame *frame)
{
    int index = 0;
    while (index < loop->set->count - 1 && loop->frames[index] != frame)
        index++;
    return index;
}

static ep_status submit_one(loop *loop, ep_error *error)
{
    const frame_set *set = loop->set;
    ep_frame *frame;
    if (loop->style == HOST_ONE_FRESH)
        ep_empty_pool(set->context);
    EP_TRY(frame_set_take(set, &frame, error));
    int index = (int)(loop->submitted % (uint64_t)set->count);
    if (loop->style == HOST_QUEUE_FULL)
        index = picture_in(loop, frame);
    else
        memcpy(frame->input, set->inputs[index], set->plane_bytes);
    frame->tag = &loop->submitted_at[index];
    loop->submitted_at[index] = ep_now();
    loop->submitted++;
    return ep_submit(set->context, frame, error);
}

static void sample_rate(loop *loop, double now)
{
    if (!loop->rates || now - loop->last_sample < loop->interval)
        return;
    ep_info info;
    ep_get_info(loop->set->context, &info);
    const double rate =
        (double)(loop->received - loop->received_at_sample) / (now - loop->last_sample);
    char heat[32] = "";
    if (!isnan(info.peak_celsius))
        snprintf(heat, sizeof heat, ", peak %.1f C", info.peak_celsius);
    show("  at %6.1f s: %9.1f frames/s%s", now - loop->start, rate, heat);
    json_array_append_new(loop->rates, json_pack("{s:f, s:f, s:o}", "seconds", now - loop->start,
                                                 "frames_per_second", rate, "peak_celsius",
                                                 json_measure(info.peak_celsius)));
    loop->last_sample = now;
    loop->received_at_sample = loop->received;
}

static ep_status receive_one(loop *loop, ep_frame **frame, ep_error *error)
{
    EP_TRY(ep_receive(loop->set->context, EP_FOREVER, frame, error));
    const double now = ep_now();
    loop->latencies[loop->received++ % MAX_LATENCIES] = now - *(double *)(*frame)->tag;
    sample_rate(loop, now);
    return EP_OK;
}

static bool wants_more(const loop *loop)
{
    return loop->submitted == 0 ||
           (loop->submitted < loop->limit && ep_now() < loop->deadline && !signals_caught());
}

/* The frames that come last are kept, and checked once the clock has stopped. */
static ep_status run_loop(loop *loop, timing *timing, ep_error *error)
{
    const frame_set *set = loop->set;
    const uint64_t depth = loop->style == HOST_QUEUE_FULL ? (uint64_t)set->count : 1;
    ep_frame *kept[MAX_SET];
    int kept_count = 0;
    while (loop->submitted < depth && wants_more(loop))
        EP_TRY(submit_one(loop, error));
    while (loop->received < loop->submitted) {
        EP_TRY(receive_one(loop, &kept[kept_count], error));
        if (wants_more(loop)) {
            ep_release(set->context, kept[kept_count]);
            EP_TRY(submit_one(loop, error));
        } else {
            kept_count++;
        }
    }
    *timing = (struct timing){.frames = loop->received, .seconds = ep_now() - loop->start};
    for (int i = 0; i < kept_count; i++) {
        const int index = (int)((double *)kept[i]->tag - loop->submitted_at);
        EP_TRY(frame_set_check(set, index, kept[i], EP_TASK_FILTER, error));
        ep_release(set->context, kept[i]);
    }
    return EP_OK;
}

static int compare_seconds(const void *a, const void *b)
{
    const double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static void find_latencies(loop *loop, timing *timing)
{
    const size_t count = EP_MIN(loop->received, MAX_LATENCIES);
    qsort(loop->latencies, count, sizeof(double), compare_seconds);
    timing->p50 = loop->latencies[count / 2];
    timing->p99 = loop->latencies[count * 99 / 100];
}

static ep_status process_one(const frame_set *set, uint64_t turn, uint8_t *outputs, ep_error *error)
{
    const size_t index = turn % (uint64_t)set->count;
    const ep_image input = frame_set_image(set, set->inputs[index]);
    const ep_image output = frame_set_image(set, outputs + index * set->plane_bytes);
    return ep_process_image(set->context, &input, &output, error);
}

static ep_status run_plain_calls(loop *loop, uint8_t *outputs, timing *timing, ep_error *error)
{
    const frame_set *set = loop->set;
    for (; wants_more(loop); loop->submitted++) {
        const double start = ep_now();
        EP_TRY(process_one(set, loop->submitted, outputs, error));
        loop->latencies[loop->received++ % MAX_LATENCIES] = ep_now() - start;
    }
    *timing = (struct timing){.frames = loop->received, .seconds = ep_now() - loop->start};
    for (size_t i = 0; i < EP_MIN((size_t)set->count, loop->received); i++)
        EP_TRY(frame_set_compare(set, outputs + i * set->plane_bytes, set->expected[i], error));
    return EP_OK;
}

static void start_clock(loop *loop, double seconds)
{
    loop->start = loop->last_sample = ep_now();
    loop->deadline = seconds > 0 ? loop->start + seconds : INFINITY;
}

static ep_status time_plain_calls(loop *loop, double seconds, timing *timing, ep_error *error)
{
    const frame_set *set = loop->set;
    uint8_t *outputs = malloc((size_t)set->count * set->plane_bytes);
    if (!outputs)
        return ep_out_of_memory(error);
    /* Fills them with wrong pixels, which also faults their pages in before the clock starts. */
    for (size_t i = 0; i < (size_t)set->count; i++)
        memcpy(outputs + i * set->plane_bytes, set->inputs[i], set->plane_bytes);
    start_clock(loop, seconds);
    const ep_status status = run_plain_calls(loop, outputs, timing, error);
    free(outputs);
    return status;
}

ep_status time_host(frame_set *set, host_style style, int frames, double seconds, timing *timing,
                    json_t *rates, ep_error *error)
{
    loop loop = {.set = set,
                 .style = style,
                 .limit = frames ? (uint64_t)frames : UINT64_MAX,
                 .rates = rates,
                 .interval = fmax(fmin(1, seconds / 4), seconds / MAX_RATES)};
    EP_TRY(frame_set_spoil(set, error));
    memcpy(loop.frames, set->frames, sizeof loop.frames);
    frame_set_release(set);
    start_clock(&loop, seconds);
    EP_TRY(style == HOST_PLAIN_CALL ? time_plain_calls(&loop, seconds, timing, error)
                                    : run_loop(&loop, timing, error));
    find_latencies(&loop, timing);
    return signals_caught() ? ep_fail(error, EP_CANCELLED, "cancelled")
                            : frame_set_acquire(set, error);
}
