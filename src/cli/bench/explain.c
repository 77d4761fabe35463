#include "cli/bench/explain.h"

#include "cli/report.h"
#include "cli/standard_streams.h"

const row_name ROW_NAMES[] = {
    {"host", "memory to memory with a full queue: what a program gets"},
    {"gpu_host", "the same as host, on the GPU"},
    {"native_host", "the same as host, with native code on the CPU"},
    {"process", "one plain call at a time, on the caller's own buffers"},
    {"gpu_process", "the same as process, on the GPU"},
    {"native_process", "the same as process, with native code"},
    {"dmabuf", "the same as process, from one dma-buf to another"},
    {"gpu_dmabuf", "from one dma-buf to another, on the GPU"},
    {"native_dmabuf", "from one dma-buf to another, with native code"},
    {"single_pooled", "one frame at a time, copied into the pool"},
    {"single_allocated", "the same, with memory allocated for each frame"},
    {"resident", "the filter alone, on frames that are already on the device"},
    {"baseline", "a textbook's kernels, for comparison"},
    {"transfers", "uploads and downloads alone"},
    {"copy", "a plain copy of a frame, to show the memory's speed"},
    {0},
};

static double figure_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

double row_figure(const json_t *results, const char *row, const char *figure)
{
    return figure_of(json_object_get(results, row), figure);
}

static void show_heading(const char *heading)
{
    show("%s", "");
    show("%s", heading);
}

static json_t *verdict_in(json_t *results)
{
    if (!json_object_get(results, "verdict"))
        json_object_set_new(results, "verdict", json_object());
    return json_object_get(results, "verdict");
}

static bool wants_tuning(const auto_choice *choices, const contest *contest)
{
    bool is_wrong = false;
    for (unsigned way = 0; way <= EP_WAY_PLAIN && contest->gpu[way].frames; way++)
        is_wrong |= is_wrong_choice(way, choices[way].is_gpu, contest->gpu[way].cost,
                                    contest->native[way].cost);
    return is_wrong;
}

static json_t *explain_way(ep_way way, const auto_choice *choice, const contest *contest,
                           const json_t *results)
{
    const char *row = way == EP_WAY_QUEUE ? "host" : "process";
    show("  For %s, auto uses %s: %.0f frames a second.", way_in_words(way),
         choice->is_gpu ? "the GPU" : "native code", row_figure(results, row, "frames_per_second"));
    if (contest->gpu[way].frames) {
        show("    The GPU gives %.0f, and native code %.0f.", 1e3 / contest->gpu[way].cost.wall_ms,
             1e3 / contest->native[way].cost.wall_ms);
        show_wrapped("    Why: ", "%s", choice->reason);
    }
    return json_pack("{s:s, s:o}", "device", choice->is_gpu ? "gpu" : "cpu", "reason",
                     json_text(choice->reason));
}

void explain_auto(const auto_choice *choices, const contest *contest, json_t *results)
{
    const bool is_wrong = wants_tuning(choices, contest);
    show("Verdict: %s",
         is_wrong ? "run `edgepipe tune` with these options; auto misses the better device."
                  : "the default, --device auto, is right here.");
    json_t *ways = json_pack("{s:b}", "needs_tune", (int)is_wrong);
    for (unsigned way = 0; way <= EP_WAY_PLAIN; way++)
        json_object_set_new(ways, ep_way_name(way),
                            explain_way(way, &choices[way], contest, results));
    json_object_set_new(verdict_in(results), "auto", ways);
}

static void name_opencl(char *name, size_t size, const findings *findings, const ep_params *params)
{
    if (params->device_index >= 0)
        snprintf(name, size, "opencl:%d", params->device_index);
    else
        snprintf(name, size, "%s", findings->is_gpu ? "gpu" : "opencl");
}

void explain_devices(const findings *findings, const ep_params *params, json_t *results)
{
    const verdict verdict = verdict_of(findings);
    const double opencl = findings->opencl.host, native = findings->native.host;
    char device[32] = "cpu";
    if (verdict.prefers_opencl)
        name_opencl(device, sizeof device, findings, params);

    if (params->device != EP_DEVICE_AUTO)
        show("Verdict: use --device %s here, for %.0f frames a second.", device,
             1e3 / (verdict.prefers_opencl ? opencl : native));
    if (opencl == 0)
        show("  No GPU was measured; `edgepipe doctor` shows whether there is one.");
    else if (params->device != EP_DEVICE_AUTO)
        show("  %s gives %.0f.", verdict.prefers_opencl ? "Native code" : "OpenCL",
             1e3 / (verdict.prefers_opencl ? native : opencl));
    show_wrapped("  ", "What limits the queue on --device %s is %s.", device, verdict.limit->words);
    if (findings->is_throttled)
        show("  THROTTLED: the board was too hot, so these figures understate it.");
    json_object_update_new(verdict_in(results),
                           json_pack("{s:s, s:s}", "device", device, "limit", verdict.limit->key));
}

static void show_row(const char *key, const json_t *row)
{
    char latency[32] = "";
    if (json_object_get(row, "latency_p50_ms"))
        snprintf(latency, sizeof latency, " %8.3f %8.3f", figure_of(row, "latency_p50_ms"),
                 figure_of(row, "latency_p99_ms"));
    show("%-16s %9.4f %5.0f%% %9.4f %9.1f %7.1f%s", key, figure_of(row, "ms_per_frame"),
         100 * figure_of(row, "spread"), figure_of(row, "cpu_ms_per_frame"),
         figure_of(row, "frames_per_second"), figure_of(row, "gigabytes_per_second"), latency);
}

static void show_rows(const json_t *results)
{
    show_heading("                  ms/frame spread    CPU ms  frames/s    GB/s   p50 ms   p99 ms");
    for (const row_name *row = ROW_NAMES; row->key; row++)
        if (json_object_get(results, row->key))
            show_row(row->key, json_object_get(results, row->key));
    show("%s", "");
    for (const row_name *row = ROW_NAMES; row->key; row++)
        if (json_object_get(results, row->key))
            show("  %-17s %s", row->key, row->meaning);
    show_heading("Every measurement's pixels were checked. A report has the host rate as");
    show("bench.host.frames_per_second; the top-level one covers the whole command.");
}

static void show_rates(const json_t *rates)
{
    if (rates)
        show_heading("The host row over time");
    for (size_t i = 0; i < json_array_size(rates); i++) {
        const json_t *rate = json_array_get(rates, i);
        char heat[32] = "";
        if (json_is_real(json_object_get(rate, "peak_celsius")))
            snprintf(heat, sizeof heat, ", peak %.1f C", figure_of(rate, "peak_celsius"));
        show("  at %6.1f s: %9.1f frames/s%s", figure_of(rate, "seconds"),
             figure_of(rate, "frames_per_second"), heat);
    }
}

static void show_events(const json_t *stages)
{
    if (stages)
        show_heading("One frame's events    queued    submit     start       end (ms)");
    for (size_t i = 0; i < json_array_size(stages); i++) {
        const json_t *stage = json_array_get(stages, i);
        show("  %-16s %9.3f %9.3f %9.3f %9.3f", json_string_value(json_object_get(stage, "name")),
             figure_of(stage, "queued_ms"), figure_of(stage, "submit_ms"),
             figure_of(stage, "start_ms"), figure_of(stage, "end_ms"));
    }
}

static void show_folder(json_t *folder)
{
    const char *name, *slowest = "";
    json_t *stage;
    double whole = 0;
    json_object_foreach (folder, name, stage) {
        whole += figure_of(stage, "ms_per_frame");
        if (figure_of(stage, "ms_per_frame") > row_figure(folder, slowest, "ms_per_frame"))
            slowest = name;
    }
    show("%s", "");
    show("The stages of a job, over %.0f images, one at a time", figure_of(folder, "images"));
    json_object_foreach (folder, name, stage)
        if (json_is_object(stage))
            show("  %-8s %9.3f ms %5.1f%%", name, figure_of(stage, "ms_per_frame"),
                 100 * figure_of(stage, "ms_per_frame") / whole);
    show("For this folder, the slowest stage is \"%s\".", slowest);
}

void explain_results(const json_t *results)
{
    show_rows(results);
    show_rates(json_object_get(results, "sustained"));
    show_events(json_object_get(results, "stages"));
    if (json_object_get(results, "folder"))
        show_folder(json_object_get(results, "folder"));
}
