/* `edgepipe bench`. docs/performance.md says what each row measures. */
#include "base/wait.h"
#include "cli/bench/explain.h"
#include "cli/bench/stages.h"
#include "cli/commands.h"
#include "cli/measuring/host.h"
#include "cli/open_context.h"
#include "cli/report.h"
#include "cli/standard_streams.h"
#include "inspect/tuning.h"

#include <math.h>
#include <string.h>

static const double MEASURE_SECONDS = 0.5;

typedef struct bench {
    const options *options;
    frame_set set;
    json_t *results;
    timing copy;
    findings findings;
} bench;

static void show_heading(const char *heading)
{
    show("%s", "");
    show("%s", heading);
}

static void add_row(bench *bench, const char *key, const timing *timing)
{
    const double milliseconds = mean_milliseconds(timing), rate = 1e3 / milliseconds;
    const double pixels = (double)bench->set.width * bench->set.height;
    const double gigabytes = 2 * pixels * rate / 1e9; /* one read and one write */
    const double share = mean_milliseconds(&bench->copy) / milliseconds;
    json_t *row =
        json_pack("{s:I, s:f, s:f, s:f, s:f, s:f}", "frames", (json_int_t)timing->frames,
                  "ms_per_frame", milliseconds, "frames_per_second", rate, "megapixels_per_second",
                  pixels * rate / 1e6, "gigabytes_per_second", gigabytes, "share_of_copy", share);
    char latency[32] = "";
    if (timing->p50_ms > 0) {
        snprintf(latency, sizeof latency, " %8.3f %8.3f", timing->p50_ms, timing->p99_ms);
        json_object_set_new(row, "latency_p50_ms", json_real(timing->p50_ms));
        json_object_set_new(row, "latency_p99_ms", json_real(timing->p99_ms));
    }
    show("%-16s %9.4f %9.1f %9.0f %7.1f %6.0f%%%s", key, milliseconds, rate, pixels * rate / 1e6,
         gigabytes, 100 * share, latency);
    json_object_set_new(bench->results, key, row);
}

static ep_status add_resident(bench *bench, frame_set *set, const char *key, ep_task task,
                              ep_error *error)
{
    timing timing;
    EP_TRY(frame_set_time(set, task, bench->options->frames, MEASURE_SECONDS, &timing, error));
    if (task == EP_TASK_COPY)
        bench->copy = timing;
    add_row(bench, key, &timing);
    return EP_OK;
}

static ep_status add_host(bench *bench, frame_set *set, const char *key, host_style style,
                          ep_error *error)
{
    timing timing;
    /* These rows are extras, and a slow one must not make a large --frames take minutes. */
    const host_load load = {style, bench->options->frames, .seconds = MEASURE_SECONDS};
    EP_TRY(time_host(set, &set->context, 1, &load, &timing, error));
    EP_TRY(frame_set_acquire(set, error));
    add_row(bench, key, &timing);
    return EP_OK;
}

static ep_status add_main_host(bench *bench, ep_error *error)
{
    const options *options = bench->options;
    const bool is_sustained = options->seconds > 0;
    json_t *rates = is_sustained ? json_array() : NULL;
    timing timing;
    if (is_sustained)
        json_object_set_new(bench->results, "sustained", json_incref(rates));
    const host_load load = {HOST_QUEUE, is_sustained ? 0 : options->frames,
                            is_sustained || options->frames ? options->seconds : MEASURE_SECONDS,
                            .rates = rates};
    const ep_status status = time_host(&bench->set, &bench->set.context, 1, &load, &timing, error);
    json_decref(rates);
    EP_TRY(status);
    add_row(bench, "host", &timing);
    report_done(timing.frames);
    return EP_OK;
}

static ep_status add_transfers(bench *bench, ep_error *error)
{
    const int count = bench->options->frames ? bench->options->frames : 2000;
    timing timing = {.frames = (uint64_t)count};
    const frame_set *set = &bench->set;
    EP_TRY(ep_time_transfers(set->context, set->frames[0], count, &timing.seconds, error));
    add_row(bench, "transfers", &timing);
    return EP_OK;
}

/* These get no rows, and only show what limits native code. */
static ep_status time_native_parts(bench *bench, frame_set *set, ep_error *error)
{
    timing copy, resident;
    const int frames = bench->options->frames;
    EP_TRY(frame_set_time(set, EP_TASK_COPY, frames, MEASURE_SECONDS, &copy, error));
    EP_TRY(frame_set_time(set, EP_TASK_FILTER, frames, MEASURE_SECONDS, &resident, error));
    bench->findings.native =
        (device_times){.copy = mean_milliseconds(&copy), .resident = mean_milliseconds(&resident)};
    return EP_OK;
}

static ep_status add_native(bench *bench, ep_error *error)
{
    const ep_params params = native_params(&bench->options->params);
    ep_context *context;
    frame_set set;
    EP_TRY(ep_open(&params, &context, error));
    ep_status status = frame_set_open_sized(&set, context, bench->options, error);
    if (status == EP_OK)
        status = time_native_parts(bench, &set, error);
    if (status == EP_OK)
        status = add_host(bench, &set, "native_host", HOST_QUEUE, error);
    frame_set_close(&set);
    ep_close(&context);
    return status;
}

static ep_status add_timeline(bench *bench, ep_error *error)
{
    ep_timeline timeline;
    /* The first trip warms the new queue's paths in the driver. */
    for (int trip = 0; trip < 2; trip++)
        EP_TRY(ep_time_stages(bench->set.context, bench->set.frames[0], &timeline, error));
    json_t *stages = json_array();
    show_heading("One frame's events    queued    submit     start       end (ms)");
    for (int i = 0; i < timeline.count; i++) {
        const ep_stage *stage = &timeline.stages[i];
        show("  %-16s %9.3f %9.3f %9.3f %9.3f", stage->name, 1e3 * stage->queued,
             1e3 * stage->submitted, 1e3 * stage->started, 1e3 * stage->ended);
        json_array_append_new(
            stages, json_pack("{s:s, s:f, s:f, s:f, s:f}", "name", stage->name, "queued_ms",
                              1e3 * stage->queued, "submit_ms", 1e3 * stage->submitted, "start_ms",
                              1e3 * stage->started, "end_ms", 1e3 * stage->ended));
    }
    json_object_set_new(bench->results, "stages", stages);
    return EP_OK;
}

static ep_status add_cold_start(bench *bench, double open_seconds, ep_error *error)
{
    frame_set *set = &bench->set;
    ep_info info;
    ep_get_info(set->context, &info);
    const double start = ep_now();
    EP_TRY(ep_submit(set->context, set->frames[0], error));
    EP_TRY(ep_receive(set->context, EP_FOREVER, &set->frames[0], error));
    const double first = ep_now() - start;
    frame_set_release(set);

    show("%s, %s; %dx%d, %d frames in rotation", info.device_name, info.variant, set->width,
         set->height, set->count);
    show("Cold start: %.1f ms to open%s%s, %.3f ms for the first frame.", 1e3 * open_seconds,
         info.kernel_origin ? " with kernels from " : "",
         info.kernel_origin ? info.kernel_origin : "", 1e3 * first);
    json_object_set_new(bench->results, "size",
                        json_pack("{s:i, s:i}", "width", set->width, "height", set->height));
    json_object_set_new(
        bench->results, "cold_start",
        json_pack("{s:f, s:f}", "open_ms", 1e3 * open_seconds, "first_frame_ms", 1e3 * first));
    return frame_set_acquire(set, error);
}

static void add_conditions(bench *bench)
{
    ep_info info;
    ep_get_info(bench->set.context, &info);
    char clock[32] = "unknown", heat[32] = "unknown";
    if (info.highest_mhz)
        snprintf(clock, sizeof clock, "%d to %d MHz", info.lowest_mhz, info.highest_mhz);
    if (!isnan(info.peak_celsius))
        snprintf(heat, sizeof heat, "%.1f C", info.peak_celsius);
    const bool is_throttled = info.throttled_batches > 0 || info.pauses > 0;
    show_heading("Every measurement's pixels were checked.");
    show("GPU governor %s, clock %s, peak temperature %s",
         *info.governor ? info.governor : "unknown", clock, heat);
    if (is_throttled)
        show("THROTTLED: the board was too hot, so these figures understate it.");
    json_object_set_new(bench->results, "throttled", json_boolean(is_throttled));
    bench->findings.is_throttled = is_throttled;
    bench->findings.is_gpu = strcmp(info.device_type, "gpu") == 0;
    bench->findings.has_canny = bench->options->params.canny_low >= 0;
    explain_verdict(&bench->findings, bench->options, bench->results);
}

static ep_status add_rows(bench *bench, ep_error *error)
{
    frame_set *set = &bench->set;
    ep_info info;
    ep_get_info(set->context, &info);
    const bool is_opencl = strcmp(info.backend, "opencl") == 0;
    show_heading(
        "                  ms/frame  frames/s  Mpixel/s    GB/s of copy   p50 ms   p99 ms");
    EP_TRY(add_resident(bench, set, "copy", EP_TASK_COPY, error));
    EP_TRY(add_resident(bench, set, "resident", EP_TASK_FILTER, error));
    /* The textbook has no Canny and no colour. */
    if (is_opencl && bench->options->params.canny_low < 0 && !bench->options->params.color)
        EP_TRY(add_resident(bench, set, "baseline", EP_TASK_TEXTBOOK, error));
    EP_TRY(add_main_host(bench, error));
    EP_TRY(add_host(bench, set, "process", HOST_PLAIN, error));
    if (is_opencl && ep_describe_kernels(set->context).has_own_memory)
        EP_TRY(add_transfers(bench, error));
    EP_TRY(add_host(bench, set, "single_pooled", HOST_ONE_POOLED, error));
    EP_TRY(add_host(bench, set, "single_allocated", HOST_ONE_FRESH, error));
    if (is_opencl)
        EP_TRY(add_native(bench, error));
    explain_rows(bench->results);
    return is_opencl ? add_timeline(bench, error) : EP_OK;
}

static ep_status measure(ep_context *context, const options *options, ep_error *error)
{
    const double open_seconds = report_seconds();
    bench bench = {.options = options, .results = json_object()};
    ep_status status = frame_set_open_sized(&bench.set, context, options, error);
    if (status == EP_OK)
        status = add_cold_start(&bench, open_seconds, error);
    if (status == EP_OK)
        status = add_rows(&bench, error);
    frame_set_close(&bench.set);
    if (status == EP_OK && options->operands[0])
        status = time_folder_stages(context, options, bench.results, error);
    if (status == EP_OK)
        add_conditions(&bench);
    report_set("bench", bench.results);
    return status;
}

outcome bench_command(const options *options)
{
    const char *folder = options->operands[0];
    struct stat status;
    if (folder && (stat(folder, &status) != 0 || !S_ISDIR(status.st_mode)))
        return wrong_usage("%s is not a folder", folder);
    return run_on_context(options, measure);
}
