/*
 * `edgepipe bench`. explain.c says what each row measures. It times a named device beside
 * native code, and then what a program gets with the user's options, which under `auto` takes a
 * second context.
 */
#include "base/text.h"
#include "base/wait.h"
#include "cli/bench/comparison.h"
#include "cli/bench/explain.h"
#include "cli/bench/stages.h"
#include "cli/commands.h"
#include "cli/measuring/machine.h"
#include "cli/messages.h"
#include "cli/open_context.h"
#include "cli/report.h"
#include "cli/standard_streams.h"
#include "inspect/device_facts.h"
#include "inspect/tuning.h"

#include <math.h>
#include <string.h>

static const char *const WAY_ROWS[EP_WAY_COUNT] = {"host", "process", "dmabuf"};

typedef struct bench {
    const options *options;
    bool is_auto;
    frame_set set;
    json_t *results, *machine;
    contest contest;
    findings findings;
    auto_choice choices[EP_WAY_COUNT];
    char device[512], cold_start[256], conditions[256];
} bench;

static void show_progress(const char *row)
{
    if (status_line_is_shown())
        status_line_show(*row ? ep_path_of("measuring %s", row).text : "");
}

static void add_row(bench *bench, const char *key, const timing *timing)
{
    const double milliseconds = timing->cost.wall_ms, rate = 1e3 / milliseconds;
    const double pixels = (double)bench->set.width * bench->set.height;
    const double copy = row_figure(bench->results, "copy", "ms_per_frame");
    /* clang-format off */
    json_t *row = json_pack("{s:I, s:f, s:f, s:f, s:f, s:f, s:f, s:f}",
        "frames", (json_int_t)timing->frames,
        "ms_per_frame", milliseconds,
        "cpu_ms_per_frame", timing->cost.cpu_ms,
        "spread", timing->spread,
        "frames_per_second", rate,
        "megapixels_per_second", pixels * rate / 1e6,
        "gigabytes_per_second", 2 * pixels * rate / 1e9, /* one read and one write */
        "share_of_copy", copy > 0 ? copy / milliseconds : 1);
    /* clang-format on */
    if (timing->p50_ms > 0) {
        json_object_set_new(row, "latency_p50_ms", json_real(timing->p50_ms));
        json_object_set_new(row, "latency_p99_ms", json_real(timing->p99_ms));
    }
    json_object_set_new(bench->results, key, row);
}

static ep_status add_resident(bench *bench, const char *key, ep_task task, ep_error *error)
{
    timing timing;
    show_progress(key);
    EP_TRY(
        frame_set_time(&bench->set, task, bench->options->frames, CONTEST_SECONDS, &timing, error));
    add_row(bench, key, &timing);
    return EP_OK;
}

static ep_status add_transfers(bench *bench, ep_error *error)
{
    const frame_set *set = &bench->set;
    const int frames = bench->options->frames ? bench->options->frames : 2000;
    const int turns = turns_for(frames);
    stopwatch watch = {0};
    for (int turn = 0; turn < turns; turn++) {
        const int count = frames / turns + (turn < frames % turns);
        double seconds;
        stopwatch_start(&watch);
        EP_TRY(ep_time_transfers(set->context, set->frames[0], count, &seconds, error));
        stopwatch_stop(&watch, (uint64_t)count, seconds);
    }
    const timing timing = stopwatch_read(&watch);
    add_row(bench, "transfers", &timing);
    return EP_OK;
}

static ep_status add_timeline(bench *bench, ep_error *error)
{
    ep_timeline timeline;
    /* The first trip warms the new queue's paths in the driver. */
    for (int trip = 0; trip < 2; trip++)
        EP_TRY(ep_time_stages(bench->set.context, bench->set.frames[0], &timeline, error));
    json_t *stages = json_array();
    for (int i = 0; i < timeline.count; i++) {
        const ep_stage *stage = &timeline.stages[i];
        json_array_append_new(
            stages, json_pack("{s:s, s:f, s:f, s:f, s:f}", "name", stage->name, "queued_ms",
                              1e3 * stage->queued, "submit_ms", 1e3 * stage->submitted, "start_ms",
                              1e3 * stage->started, "end_ms", 1e3 * stage->ended));
    }
    json_object_set_new(bench->results, "stages", stages);
    return EP_OK;
}

/* These get no rows, and only show what limits native code. */
static ep_status time_native_parts(bench *bench, ep_error *error)
{
    const ep_params params = native_params(&bench->options->params);
    const int frames = bench->options->frames;
    ep_context *context;
    frame_set set;
    timing copy = {0}, resident = {0};
    EP_TRY(ep_open(&params, &context, error));
    ep_status status = frame_set_open_sized(&set, context, bench->options, error);
    if (status == EP_OK)
        status = frame_set_time(&set, EP_TASK_COPY, frames, CONTEST_SECONDS, &copy, error);
    if (status == EP_OK)
        status = frame_set_time(&set, EP_TASK_FILTER, frames, CONTEST_SECONDS, &resident, error);
    bench->findings.native = (device_times){copy.cost.wall_ms, resident.cost.wall_ms, 0, 0};
    frame_set_close(&set);
    ep_close(&context);
    return status;
}

static ep_status add_opencl_rows(bench *bench, ep_error *error)
{
    const ep_params *params = &bench->options->params;
    /* The textbook has no Canny and no colour. */
    if (params->canny_low < 0 && !params->color)
        EP_TRY(add_resident(bench, "baseline", EP_TASK_TEXTBOOK, error));
    if (ep_describe_kernels(bench->set.context).has_own_memory)
        EP_TRY(add_transfers(bench, error));
    EP_TRY(add_timeline(bench, error));
    return time_native_parts(bench, error);
}

/* A named device's rows are also what a program gets, and have no prefix. */
static ep_status add_contest(bench *bench, ep_error *error)
{
    const contest_rules rules = {ALL_WAYS, bench->options->frames, CONTEST_SECONDS, 0};
    const contest *result = &bench->contest;
    show_progress("each way in");
    EP_TRY(contest_hold(&bench->set, &bench->options->params, &rules, &bench->contest, error));
    for (unsigned way = 0; way < EP_WAY_COUNT && result->native[way].frames; way++) {
        const bool has_opencl = result->gpu[way].frames > 0;
        const char *row = WAY_ROWS[way];
        if (has_opencl)
            add_row(bench, bench->is_auto ? ep_path_of("gpu_%s", row).text : row,
                    &result->gpu[way]);
        add_row(bench, has_opencl || bench->is_auto ? ep_path_of("native_%s", row).text : row,
                &result->native[way]);
    }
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

    ep_append(bench->device, sizeof bench->device, "%s, %s; %dx%d, %d frames in rotation",
              info.device_name, info.variant, set->width, set->height, set->count);
    ep_append(bench->cold_start, sizeof bench->cold_start,
              "%.1f ms to open%s%s, %.3f ms for the first frame", 1e3 * open_seconds,
              info.kernel_origin ? " with kernels from " : "",
              info.kernel_origin ? info.kernel_origin : "", 1e3 * first);
    bench->findings.is_gpu = strcmp(info.device_type, "gpu") == 0;
    json_object_set_new(bench->results, "size",
                        json_pack("{s:i, s:i}", "width", set->width, "height", set->height));
    json_object_set_new(
        bench->results, "cold_start",
        json_pack("{s:f, s:f}", "open_ms", 1e3 * open_seconds, "first_frame_ms", 1e3 * first));
    return frame_set_acquire(set, error);
}

static void add_machine(bench *bench, const ep_params *params)
{
    static ep_device_list list;
    list.picked = -1;
    if (frame_set_is_on_opencl(&bench->set))
        ep_inspect_devices(params, &list);
    bench->machine =
        report_machine(params->sysfs_root, list.picked < 0 ? NULL : &list.devices[list.picked]);
}

/* Under `auto` it is the GPU if that can be had at once, and otherwise native code. */
static ep_status open_named(const bench *bench, ep_params *params, ep_context **context,
                            ep_error *error)
{
    if (!bench->is_auto)
        return open_context(params, context, error);
    const bool must_wait =
        params->lock_file || params->governor || params->min_mhz || params->max_mhz;
    params->device = EP_DEVICE_GPU;
    if (!must_wait)
        params->lock_timeout = 0;
    const ep_status status = open_context(params, context, error);
    if (status == EP_OK || status == EP_CANCELLED || (status == EP_ERROR_LOCK && must_wait))
        return status;
    if (status != EP_ERROR_NO_DEVICE)
        say_lines(QUIET, "warning: the GPU is left out: ", error->message);
    params->device = EP_DEVICE_CPU;
    return open_context(params, context, error);
}

static ep_status measure_devices(bench *bench, ep_error *error)
{
    ep_params params = bench->options->params;
    ep_context *context;
    EP_TRY(open_named(bench, &params, &context, error));
    const double open_seconds = report_seconds();
    EP_TRY(frame_set_open_sized(&bench->set, context, bench->options, error));
    add_machine(bench, &params);
    EP_TRY(add_cold_start(bench, open_seconds, error));
    EP_TRY(add_resident(bench, "copy", EP_TASK_COPY, error));
    EP_TRY(add_resident(bench, "resident", EP_TASK_FILTER, error));
    if (frame_set_is_on_opencl(&bench->set))
        EP_TRY(add_opencl_rows(bench, error));
    return add_contest(bench, error);
}

static void note_conditions(bench *bench)
{
    ep_info info;
    ep_get_info(bench->set.context, &info);
    char clock[32] = "unknown", heat[32] = "unknown";
    if (info.highest_mhz)
        snprintf(clock, sizeof clock, "%d to %d MHz", info.lowest_mhz, info.highest_mhz);
    if (!isnan(info.peak_celsius))
        snprintf(heat, sizeof heat, "%.1f C", info.peak_celsius);
    snprintf(bench->conditions, sizeof bench->conditions,
             "GPU governor %s, clock %s, peak temperature %s",
             *info.governor ? info.governor : "unknown", clock, heat);
    bench->findings.is_throttled |=
        info.throttled_batches > 0 || info.pauses > 0 || info.paced_seconds > 0;
}

static ep_status add_host(bench *bench, const char *key, const host_load *load, ep_error *error)
{
    timing timing;
    show_progress(key);
    EP_TRY(time_host(&bench->set, &bench->set.context, 1, load, &timing, error));
    /* A median would hide the pauses that a sustained run is there to show. */
    if (load->rates)
        timing.cost.wall_ms = mean_milliseconds(&timing);
    add_row(bench, key, &timing);
    return EP_OK;
}

static ep_status add_way(bench *bench, ep_way way, ep_error *error)
{
    const options *options = bench->options;
    host_load load = load_of_style((host_style)way, options->frames, CONTEST_SECONDS);
    if (way == EP_WAY_QUEUE && options->seconds > 0) {
        json_object_set_new(bench->results, "sustained", json_array());
        load = (host_load){HOST_QUEUE, .seconds = options->seconds,
                           .rates = json_object_get(bench->results, "sustained")};
    }
    if (!bench->is_auto && !load.rates)
        return EP_OK;
    EP_TRY(add_host(bench, WAY_ROWS[way], &load, error));
    ep_info info;
    ep_get_info(bench->set.context, &info);
    auto_choice *choice = &bench->choices[way];
    choice->is_gpu = strcmp(info.backend, "opencl") == 0;
    snprintf(choice->reason, sizeof choice->reason, "%s", info.reason);
    return EP_OK;
}

/* The queue comes last, so that the report's device is the one that `host` ran on. */
static ep_status measure_program(bench *bench, ep_error *error)
{
    const options *options = bench->options;
    if (bench->is_auto) {
        note_conditions(bench);
        close_context();
        EP_TRY(open_context(&options->params, &bench->set.context, error));
    }
    const host_load pooled = load_of_style(HOST_ONE_POOLED, options->frames, CONTEST_SECONDS);
    const host_load fresh = load_of_style(HOST_ONE_FRESH, options->frames, CONTEST_SECONDS);
    EP_TRY(add_way(bench, EP_WAY_PLAIN, error));
    EP_TRY(add_host(bench, "single_pooled", &pooled, error));
    EP_TRY(add_host(bench, "single_allocated", &fresh, error));
    EP_TRY(add_way(bench, EP_WAY_QUEUE, error));
    report_done((uint64_t)row_figure(bench->results, "host", "frames"));
    if (options->operands[0])
        EP_TRY(time_folder_stages(bench->set.context, options, bench->results, error));
    note_conditions(bench);
    return EP_OK;
}

static void complete_findings(bench *bench)
{
    findings *findings = &bench->findings;
    const json_t *results = bench->results;
    const timing *opencl = &bench->contest.gpu[EP_WAY_QUEUE];
    *(opencl->frames ? &findings->opencl : &findings->native) =
        (device_times){row_figure(results, "copy", "ms_per_frame"),
                       row_figure(results, "resident", "ms_per_frame"), opencl->cost.wall_ms,
                       row_figure(results, "transfers", "ms_per_frame")};
    findings->native.host = bench->contest.native[EP_WAY_QUEUE].cost.wall_ms;
    findings->has_canny = bench->options->params.canny_low >= 0;
    json_object_set_new(bench->results, "throttled", json_boolean(findings->is_throttled));
}

static void conclude(bench *bench, const json_t *saved)
{
    complete_findings(bench);
    if (bench->is_auto)
        explain_auto(bench->choices, &bench->contest, bench->results);
    explain_devices(&bench->findings, &bench->options->params, bench->results);
    show("%s", "");
    show("Measured on");
    show_machine(bench->machine);
    show_wrapped("  device       ", "%s", bench->device);
    show_wrapped("  cold start   ", "%s", bench->cold_start);
    show_wrapped("  conditions   ", "%s", bench->conditions);
    explain_results(bench->results);
    if (saved)
        comparison_show(saved, bench->options, bench->results);
}

outcome bench_command(const options *options)
{
    const char *folder = options->operands[0];
    struct stat kind;
    json_t *saved = NULL;
    ep_error error;
    if (options->params.overlay >= 0)
        return wrong_usage(FRAME_SET_HAS_NO_OVERLAY);
    if (folder && (stat(folder, &kind) != 0 || !S_ISDIR(kind.st_mode)))
        return wrong_usage("%s is not a folder", folder);
    if (options->compare && comparison_load(options->compare, &saved, &error) != EP_OK)
        return wrong_usage("--compare: %s", error.message);

    bench bench = {options, options->params.device == EP_DEVICE_AUTO, .results = json_object()};
    ep_status status = measure_devices(&bench, &error);
    if (status == EP_OK)
        status = measure_program(&bench, &error);
    show_progress("");
    if (status == EP_OK)
        conclude(&bench, saved);
    else
        report_error(&error);
    frame_set_close(&bench.set);
    close_context();
    report_set("bench", bench.results);
    json_decref(bench.machine);
    json_decref(saved);
    return report_outcome();
}
