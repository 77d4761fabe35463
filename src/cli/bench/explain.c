#include "cli/bench/explain.h"

#include "cli/standard_streams.h"

static const struct {
    const char *key, *meaning;
} ROWS[] = {
    {"copy", "a plain copy of a frame, to show the memory's speed"},
    {"resident", "the filter alone, on frames that are already on the device"},
    {"baseline", "a textbook's kernels, for comparison"},
    {"host", "memory to memory with a full queue: what a program can get"},
    {"process", "one plain call at a time, on the caller's own buffers"},
    {"transfers", "uploads and downloads alone"},
    {"single_pooled", "one frame at a time, copied into the pool"},
    {"single_allocated", "the same, with memory allocated for each frame"},
    {"native_host", "the same as host, with native code on the CPU"},
};

void explain_rows(const json_t *results)
{
    show("%s", "");
    for (size_t i = 0; i < EP_COUNT(ROWS); i++)
        if (json_object_get(results, ROWS[i].key))
            show("  %-17s %s", ROWS[i].key, ROWS[i].meaning);
}

static double milliseconds_of(const json_t *results, const char *row)
{
    return json_real_value(json_object_get(json_object_get(results, row), "ms_per_frame"));
}

static void name_opencl(char *name, size_t size, const findings *findings, const ep_params *params)
{
    if (params->device_index >= 0)
        snprintf(name, size, "opencl:%d", params->device_index);
    else
        snprintf(name, size, "%s", findings->is_gpu ? "gpu" : "opencl");
}

static void explain_folder(const json_t *folder)
{
    const char *stage, *slowest = NULL;
    json_t *value;
    json_object_foreach ((json_t *)folder, stage, value)
        if (json_is_object(value) &&
            (!slowest || milliseconds_of(folder, stage) > milliseconds_of(folder, slowest)))
            slowest = stage;
    if (slowest)
        show("For this folder, the slowest stage is \"%s\".", slowest);
}

void explain_verdict(findings *findings, const options *options, json_t *results)
{
    const double native_host = milliseconds_of(results, "native_host");
    *(native_host > 0 ? &findings->opencl : &findings->native) =
        (device_times){milliseconds_of(results, "copy"), milliseconds_of(results, "resident"),
                       milliseconds_of(results, "host"), milliseconds_of(results, "transfers")};
    if (native_host > 0)
        findings->native.host = native_host;
    const verdict verdict = verdict_of(findings);
    const double opencl = findings->opencl.host, native = findings->native.host;
    char device[32] = "cpu";
    if (verdict.prefers_opencl)
        name_opencl(device, sizeof device, findings, &options->params);

    show("A report has the host rate as bench.host.frames_per_second. Its top-level");
    show("frames_per_second covers the whole command, with all the other rows.");
    show("%s", "");
    show("Verdict: use --device %s here, for %.0f frames a second.", device,
         1e3 / (verdict.prefers_opencl ? opencl : native));
    if (opencl > 0)
        show("%s gives %.0f.", verdict.prefers_opencl ? "Native code" : "OpenCL",
             1e3 / (verdict.prefers_opencl ? native : opencl));
    else
        show("No GPU was measured; `edgepipe doctor` shows whether there is one.");
    show("What limits --device %s is %s.", device, verdict.limit->words);
    explain_folder(json_object_get(results, "folder"));
    json_object_set_new(results, "verdict",
                        json_pack("{s:s, s:s}", "device", device, "limit", verdict.limit->key));
}
