#include "inspect/device_facts.h"

#include "base/text.h"
#include "opencl/devices.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

static_assert((int)EP_INSPECT_MAX_DEVICES >= EP_CL_MAX_DEVICES, "every device must fit");
static_assert((int)EP_INSPECT_MAX_PROBLEMS >= EP_CL_MAX_PLATFORMS, "every problem must fit");

static const char *const FAMILY_NAMES[] = {[EP_FAMILY_MALI] = "Mali",
                                           [EP_FAMILY_ADRENO] = "Adreno",
                                           [EP_FAMILY_POWERVR] = "PowerVR",
                                           [EP_FAMILY_OTHER] = "other"};

static void copy_name(char to[EP_INSPECT_NAME_SIZE], const char *from)
{
    snprintf(to, EP_INSPECT_NAME_SIZE, "%s", from);
}

static void list_extensions(const ep_cl_device *device, char *relevant, size_t size)
{
    static const char *const MARKS[] = {"cl_arm_",    "dma_buf",  "fp16", "image2d_from_buffer",
                                        "il_program", "subgroups"};
    char all[8192];
    if (ep_cl_device_text(device, CL_DEVICE_EXTENSIONS, all, sizeof all, NULL) != EP_OK)
        return;
    for (char *rest = all, *name; (name = strsep(&rest, " "));) {
        size_t mark = 0;
        while (mark < EP_COUNT(MARKS) && !strstr(name, MARKS[mark]))
            mark++;
        if (mark < EP_COUNT(MARKS))
            ep_append(relevant, size, "%s%s", *relevant ? " " : "", name);
    }
}

static void describe_device(const ep_cl_device *device, ep_device_facts *facts)
{
    *facts = (ep_device_facts){.type = ep_cl_type_name(device),
                               .family = FAMILY_NAMES[device->family],
                               .has_unified_memory = device->unified_memory,
                               .compute_units = device->compute_units,
                               .memory_bytes = device->memory_bytes,
                               .max_buffer_bytes = device->max_buffer_bytes};
    copy_name(facts->name, device->name);
    copy_name(facts->version, device->version);
    copy_name(facts->driver, device->driver);
    copy_name(facts->platform_name, device->platform_name);
    copy_name(facts->platform_version, device->platform_version);
    if (EP_CL(&device->api, "listing devices", NULL, clGetDeviceInfo, device->id,
              CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof facts->max_group, &facts->max_group,
              NULL) == EP_OK)
        list_extensions(device, facts->extensions, sizeof facts->extensions);
}

static void describe_problem(const ep_cl_problem *problem, ep_platform_problem *described)
{
    copy_name(described->platform, problem->platform);
    copy_name(described->message, problem->message);
    described->has_crashing_compiler = strstr(problem->message, EP_CL_CRASHING_DRIVER) != NULL;
}

static void pick(const ep_params *params, const ep_cl_survey *survey, ep_device_list *list)
{
    const ep_params any_gpu = {.device = EP_DEVICE_GPU};
    int gpu;
    list->has_gpu = ep_cl_pick_device(survey, &any_gpu, &gpu, NULL) == EP_OK;
    if (ep_cl_pick_device(survey, params, &list->picked, &list->why_no_pick) != EP_OK)
        list->picked = -1;
}

static void describe_survey(const ep_params *params, const ep_cl_survey *survey,
                            ep_device_list *list)
{
    *list = (ep_device_list){.library_count = survey->library_count,
                             .has_loaded_libmali = survey->has_loaded_libmali,
                             .platform_count = survey->platform_count,
                             .device_count = survey->device_count,
                             .problem_count = survey->problem_count};
    copy_name(list->load_failure, survey->load_failure);
    for (int i = 0; i < survey->device_count; i++)
        describe_device(&survey->devices[i], &list->devices[i]);
    for (int i = 0; i < survey->problem_count; i++)
        describe_problem(&survey->problems[i], &list->problems[i]);
    pick(params, survey, list);
}

void ep_inspect_devices(const ep_params *params, ep_device_list *list)
{
    ep_cl_survey survey;
    ep_cl_survey_devices(&survey);
    describe_survey(params, &survey, list);
}

void ep_inspect_no_devices(const ep_params *params, ep_device_list *list)
{
    describe_survey(params, &(ep_cl_survey){0}, list);
}

ep_allowance ep_inspect_listing_allowance(const ep_params *params)
{
    return ep_cl_survey_allowance(params);
}
