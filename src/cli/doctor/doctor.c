/* `edgepipe doctor`: what is here, whether it computes the right pixels, and if not, why. */
#include "cli/commands.h"
#include "cli/doctor/diagnosis.h"
#include "cli/doctor/survey_board.h"
#include "pipeline/params.h"

#include <math.h>

static const char *const FAMILY_NAMES[] = {"Mali", "Adreno", "PowerVR", "other"};

static json_t *check_device(const ep_params *params, self_check *check)
{
    probe_pixels(params, check);
    const bool has_passed = check->result.status == EP_OK;
    if (check->kernels[0])
        show("  kernels      %s", check->kernels);
    show("  self-check   %s", has_passed ? "passed" : "FAILED");
    if (!has_passed)
        report_error(&check->result);
    return json_text(has_passed ? "passed" : check->result.message);
}

static json_t *survey_device(const ep_params *given, const inventory *inventory, int index)
{
    const ep_cl_device *device = &inventory->survey.devices[index];
    const char *extensions = inventory->details[index].extensions;
    const size_t max_group = inventory->details[index].max_group;
    show("opencl:%d  %s", index, device->name);
    show("  type         %s, family %s", ep_cl_type_name(device), FAMILY_NAMES[device->family]);
    show("  platform     %s, %s", device->platform_name, device->platform_version);
    show("  driver       %s, %s", device->driver, device->version);
    show("  limits       %u units, work-group %zu, %.0f MiB of %s memory, %.0f MiB a buffer",
         device->compute_units, max_group, (double)device->memory_bytes / EP_MIB,
         device->unified_memory ? "shared" : "its own", (double)device->max_buffer_bytes / EP_MIB);
    show("  extensions   %s", *extensions ? extensions : "none of note");

    ep_params params = *given;
    self_check check;
    params.device = EP_DEVICE_OPENCL;
    params.device_index = index;
    /* clang-format off */
    return json_pack("{s:o, s:s, s:s, s:o, s:o, s:o, s:i, s:I, s:I, s:b, s:o, s:o}",
                     "name", json_text(device->name),
                     "type", ep_cl_type_name(device),
                     "family", FAMILY_NAMES[device->family],
                     "platform", json_text(device->platform_name),
                     "platform_version", json_text(device->platform_version),
                     "driver", json_text(device->driver),
                     "compute_units", (int)device->compute_units,
                     "max_work_group", (json_int_t)max_group,
                     "memory_bytes", (json_int_t)device->memory_bytes,
                     "unified_memory", (int)device->unified_memory,
                     "extensions", json_text(extensions),
                     "self_check", check_device(&params, &check));
    /* clang-format on */
}

static void survey_opencl(const ep_params *params, inventory *inventory, json_t *findings)
{
    const ep_cl_survey *survey = &inventory->survey;
    ep_error error;
    const ep_status status = probe_devices(params, NULL, inventory, &error);
    json_t *devices = json_array();
    for (int i = 0; i < survey->device_count; i++)
        json_array_append_new(devices, survey_device(params, inventory, i));
    json_object_set_new(findings, "devices", devices);
    for (int i = 0; i < survey->problem_count; i++)
        show("Platform \"%s\" is passed over: %s", survey->problems[i].platform,
             survey->problems[i].message);

    ep_params gpu_only = *params;
    ep_cl_device gpu;
    gpu_only.device = EP_DEVICE_GPU;
    if (status == EP_CANCELLED || ep_cl_pick_device(survey, &gpu_only, &gpu, NULL) == EP_OK)
        return;
    show("No OpenCL GPU");
    json_object_set_new(findings, "no_gpu",
                        status == EP_OK ? diagnose_missing_gpu(params, survey)
                                        : diagnose_broken_driver(params, &error));
}

/* Reports the device that other commands would use with these options. */
static void name_choice(const ep_params *params, const ep_cl_survey *survey, ep_info info)
{
    ep_cl_device device;
    ep_error error;
    if (params->device != EP_DEVICE_CPU &&
        ep_cl_pick_device(survey, params, &device, &error) == EP_OK) {
        info.device_name = device.name;
        info.backend = "opencl";
        info.device_type = ep_cl_type_name(&device);
        info.variant = "";
    } else if (params->device != EP_DEVICE_CPU && params->device != EP_DEVICE_AUTO) {
        report_error(&error);
        return;
    }
    show("A run would use %s.", info.device_name);
    report_context(&info);
}

outcome doctor_command(const options *options)
{
    static inventory inventory;
    const ep_params hooked = process_params(&options->params);
    ep_params params;
    ep_plan plan;
    ep_error error;
    if (ep_params_resolve(&hooked, &params, &plan, &error) != EP_OK)
        return wrong_usage("%s", error.message);

    self_check native;
    ep_info info = {.device_name = native.name,
                    .backend = "cpu",
                    .device_type = "cpu",
                    .variant = native.variant,
                    .governor = "",
                    .peak_celsius = NAN};
    json_t *findings = json_object();
    survey_board(&params, &info, findings);
    if (params.device != EP_DEVICE_CPU)
        survey_opencl(&params, &inventory, findings);
    const ep_params on_cpu = native_params(&params);
    show("cpu       native code");
    json_object_set_new(findings, "native_self_check", check_device(&on_cpu, &native));
    name_choice(&params, &inventory.survey, info);
    report_set("doctor", findings);
    return report_outcome();
}
