/* `edgepipe doctor`: what is here, whether it computes the right pixels, and if not, why. */
#include "cli/commands.h"
#include "cli/doctor/child.h"
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/proof.h"
#include "cli/doctor/survey_board.h"
#include "cli/measuring/own_frames.h"
#include "cli/open_context.h"
#include "cli/report.h"
#include "cli/signals.h"
#include "cli/standard_streams.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* The results so far, from which the closing recommendation is made. */
typedef struct examination {
    int heap; /* or -1 */
    ep_device_list list;
    ep_status listing; /* how listing the OpenCL devices ended */
    self_check devices[EP_MAX_DEVICES], native;
} examination;

static json_t *check_device(const ep_params *params, self_check *check)
{
    probe_pixels(params, -1, check);
    const bool has_passed = check->result.status == EP_OK;
    if (check->kernels[0])
        show_wrapped("  kernels      ", "%s", check->kernels);
    show_wrapped("  self-check   ", "%s", has_passed ? "passed" : "FAILED");
    if (!has_passed)
        report_error(&check->result);
    return json_text(has_passed ? "passed" : check->result.message);
}

static json_t *survey_heap(const ep_params *params, examination *seen)
{
    ep_error error;
    const bool is_open = open_heap(params->sysfs_root, &seen->heap, &error) == EP_OK;
    show_wrapped("  dma-heap     ", "%s",
                 is_open ? "found, so imported buffers are checked too" : error.message);
    return json_boolean(is_open);
}

/* Null without a heap, and for a device that is wrong even on its own memory. */
static json_t *check_import(const ep_params *params, int heap, const self_check *on_pool)
{
    if (heap < 0 || on_pool->result.status != EP_OK)
        return json_null();
    self_check check;
    probe_pixels(params, heap, &check);
    if (check.result.status != EP_OK) {
        show("  dma-buf      FAILED; do not import buffers on this device");
        report_error(&check.result);
        return json_pack("{s:o, s:n}", "check", json_text(check.result.message), "copied");
    }
    show_wrapped("  dma-buf      ", "passed, %s",
                 check.is_copied ? "through a copy" : "with no copy");
    return json_pack("{s:s, s:b}", "check", "passed", "copied", (int)check.is_copied);
}

static json_t *survey_device(const ep_params *given, examination *seen, int index)
{
    const ep_device_facts *device = &seen->list.devices[index];
    const char *extensions = device->extensions;
    show_wrapped(ep_path_of("opencl:%d  ", index).text, "%s", device->name);
    show_wrapped("  type         ", "%s, family %s", device->type, device->family);
    show_wrapped("  platform     ", "%s, %s", device->platform_name, device->platform_version);
    show_wrapped("  driver       ", "%s, %s", device->driver, device->version);
    show_wrapped("  limits       ",
                 "%u units, work-group %zu, %.0f MiB of %s memory, %.0f MiB a buffer",
                 device->compute_units, device->max_group, (double)device->memory_bytes / EP_MIB,
                 device->has_unified_memory ? "shared" : "its own",
                 (double)device->max_buffer_bytes / EP_MIB);
    show_wrapped("  extensions   ", "%s", *extensions ? extensions : "none of note");

    ep_params params = *given;
    params.device = EP_DEVICE_OPENCL;
    params.device_index = index;
    /* clang-format off */
    json_t *facts = json_pack("{s:o, s:s, s:s, s:o, s:o, s:o, s:i, s:I, s:I, s:b, s:o, s:o}",
                              "name", json_text(device->name),
                              "type", device->type,
                              "family", device->family,
                              "platform", json_text(device->platform_name),
                              "platform_version", json_text(device->platform_version),
                              "driver", json_text(device->driver),
                              "compute_units", (int)device->compute_units,
                              "max_work_group", (json_int_t)device->max_group,
                              "memory_bytes", (json_int_t)device->memory_bytes,
                              "unified_memory", (int)device->has_unified_memory,
                              "extensions", json_text(extensions),
                              "self_check", check_device(&params, &seen->devices[index]));
    /* clang-format on */
    json_object_set_new(facts, "dma_buf", check_import(&params, seen->heap, &seen->devices[index]));
    return facts;
}

static void survey_opencl(const ep_params *params, examination *seen, json_t *findings)
{
    const ep_device_list *list = &seen->list;
    ep_error error;
    const ep_status status = seen->listing = probe_devices(params, NULL, &seen->list, &error);
    json_t *devices = json_array();
    for (int i = 0; i < list->device_count; i++)
        json_array_append_new(devices, survey_device(params, seen, i));
    json_object_set_new(findings, "devices", devices);
    for (int i = 0; i < list->drivers.problem_count; i++)
        show_wrapped("", "Platform \"%s\" is passed over: %s", list->drivers.problems[i].platform,
                     list->drivers.problems[i].message);

    if (status == EP_CANCELLED || list->has_gpu)
        return;
    show("No OpenCL GPU");
    json_object_set_new(findings, "no_gpu",
                        status == EP_OK ? diagnose_missing_gpu(params, &list->drivers)
                                        : diagnose_broken_driver(params, &error));
}

static void recommend_native(const examination *seen, const ep_info *info, bool must_ask)
{
    if (seen->native.result.status != EP_OK) {
        show("No device can be recommended: native code failed its self-check.");
        return;
    }
    show_wrapped("", "%s would use %s.", must_ask ? "With --device cpu, a run" : "A run",
                 info->device_name);
    report_context(info);
}

/* `auto` may still prefer native code to a GPU that works. */
static void recommend_working(const ep_params *params, const examination *seen,
                              const ep_info *native)
{
    const ep_device_facts *device = &seen->list.devices[seen->list.picked];
    self_check choice = {0};
    if (params->device == EP_DEVICE_AUTO)
        probe_choice(params, &choice);
    if (choice.reason[0])
        show_wrapped("", "For files and streams, auto goes by this: %s.", choice.reason);
    else if (params->device == EP_DEVICE_AUTO && signals_caught())
        return;
    ep_info info = *native;
    memcpy(info.reason, choice.reason, sizeof info.reason);
    if (choice.is_native) {
        recommend_native(seen, &info, false);
        return;
    }
    info.device_name = device->name;
    info.backend = "opencl";
    info.device_type = device->type;
    info.variant = "";
    show_wrapped("", "A run would use %s.", info.device_name);
    report_context(&info);
}

/* Names the device that other commands would use with these options, if it passed its check. */
static void recommend(const ep_params *params, const examination *seen, const ep_info *native)
{
    const ep_device_list *list = &seen->list;
    const int index = list->picked;
    if (params->device == EP_DEVICE_CPU) {
        recommend_native(seen, native, false);
    } else if (index < 0) {
        if (params->device == EP_DEVICE_AUTO)
            recommend_native(seen, native, seen->listing != EP_OK);
        else
            report_error(&list->why_no_pick);
    } else if (seen->devices[index].result.status != EP_OK) {
        show("Do not use opencl:%d: it failed its self-check.", index);
        recommend_native(seen, native, true);
    } else {
        recommend_working(params, seen, native);
    }
}

static void add_claims(const options *options, const examination *seen, json_t *findings)
{
    const int index = seen->list.picked;
    const survey survey = {&seen->list,
                           index >= 0 && seen->devices[index].result.status == EP_ERROR_HUNG,
                           seen->heap >= 0};
    json_object_set_new(findings, "claims", try_claims(options, &survey));
}

outcome doctor_command(const options *options)
{
    static examination seen;
    seen.list.picked = -1;
    ep_params params = with_callbacks(&options->params);
    params.overlay =
        -1; /* no device has a part in it, and the self-check has no picture to paint */
    ep_board_facts board;
    ep_error error;
    if (!options->full && (options->seconds > 0 || options->video.width))
        return wrong_usage("--seconds and --size go with --full");
    if (ep_inspect_board(&params, &board, &error) != EP_OK)
        return wrong_usage("%s", error.message);
    params.sysfs_root = board.sysfs_root; /* the diagnosis needs it, even if it is the default */

    ep_info info = {.device_name = seen.native.name,
                    .backend = "cpu",
                    .device_type = "cpu",
                    .variant = seen.native.variant,
                    .gpu_failure = "",
                    .governor = "",
                    .peak_celsius = NAN};
    json_t *findings = json_object();
    survey_board(&board, &info, findings);
    json_object_set_new(findings, "has_dma_heap", survey_heap(&params, &seen));
    set_children_deadline(options->full ? SURVEY_DEADLINE : INFINITY);
    if (params.device != EP_DEVICE_CPU)
        survey_opencl(&params, &seen, findings);
    set_children_deadline(options->full ? SURVEY_DEADLINE + 10 : INFINITY);
    const ep_params on_cpu = native_params(&params);
    show("cpu       native code");
    json_object_set_new(findings, "native_self_check", check_device(&on_cpu, &seen.native));
    json_object_set_new(findings, "native_dma_buf", check_import(&on_cpu, seen.heap, &seen.native));
    if (options->full)
        add_claims(options, &seen, findings);
    if (seen.heap >= 0)
        close(seen.heap);
    recommend(&params, &seen, &info);
    report_set("doctor", findings);
    return report_outcome();
}
