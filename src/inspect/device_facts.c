#include "inspect/device_facts.h"

#include "base/text.h"
#include "opencl/devices.h"

#include <string.h>

static const char *const FAMILY_NAMES[] = {[EP_FAMILY_MALI] = "Mali",
                                           [EP_FAMILY_ADRENO] = "Adreno",
                                           [EP_FAMILY_POWERVR] = "PowerVR",
                                           [EP_FAMILY_OTHER] = "other"};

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
    *facts = device->facts;
    facts->family = FAMILY_NAMES[device->family];
    if (EP_CL(&device->api, "listing devices", NULL, clGetDeviceInfo, device->id,
              CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof facts->max_group, &facts->max_group,
              NULL) == EP_OK)
        list_extensions(device, facts->extensions, sizeof facts->extensions);
}

static void describe_survey(const ep_params *params, const ep_cl_survey *survey,
                            ep_device_list *list)
{
    *list = (ep_device_list){.drivers = survey->drivers, .device_count = survey->device_count};
    for (int i = 0; i < survey->device_count; i++)
        describe_device(&survey->devices[i], &list->devices[i]);
    const ep_params any_gpu = {.device = EP_DEVICE_GPU};
    int gpu;
    list->has_gpu = ep_cl_pick_device(survey, &any_gpu, &gpu, NULL) == EP_OK;
    if (ep_cl_pick_device(survey, params, &list->picked, &list->why_no_pick) != EP_OK)
        list->picked = -1;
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
