#include "opencl/devices.h"

#include "opencl/guard.h"
#include "opencl/vendors.h"

#include <CL/cl_ext.h>
#include <ctype.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char DOING[] = "listing devices";
static const double SURVEY_SECONDS = 10;
static const long LAST_CRASHING_MESA = 22;

/* Names go into files of lines, and onto terminals. */
static void copy_as_one_line(const char *from, char *text, size_t size)
{
    snprintf(text, size, "%.*s", (int)size - 1, from);
    for (; *text; text++)
        if (iscntrl((unsigned char)*text))
            *text = ' ';
}

ep_status ep_cl_device_text(const ep_cl_device *device, cl_device_info property, char *text,
                            size_t size, ep_error *error)
{
    char whole[EP_CL_LONGEST_TEXT] = "";
    EP_TRY(EP_CL(&device->api, DOING, error, clGetDeviceInfo, device->id, property,
                 sizeof whole - 1, whole, NULL));
    copy_as_one_line(whole, text, size);
    return EP_OK;
}

static ep_status platform_text(const ep_cl_device *device, cl_platform_info property,
                               char text[EP_NAME_SIZE], ep_error *error)
{
    char whole[1024] = "";
    EP_TRY(EP_CL(&device->api, DOING, error, clGetPlatformInfo, device->platform, property,
                 sizeof whole - 1, whole, NULL));
    copy_as_one_line(whole, text, EP_NAME_SIZE);
    return EP_OK;
}

/* By the device's name: Arm's platform is only called "ARM Platform", and Mesa's "rusticl". */
static ep_cl_family family_of(const char *name)
{
    if (strcasestr(name, "Mali") || strcasestr(name, "Immortalis"))
        return EP_FAMILY_MALI;
    if (strcasestr(name, "Adreno"))
        return EP_FAMILY_ADRENO;
    return strcasestr(name, "PowerVR") ? EP_FAMILY_POWERVR : EP_FAMILY_OTHER;
}

/* A simulator claims every type at once, and is no GPU. */
static void settle_type(ep_cl_device *device)
{
    const bool is_cpu = device->type & CL_DEVICE_TYPE_CPU,
               is_gpu = device->type & CL_DEVICE_TYPE_GPU;
    device->type = is_cpu   ? CL_DEVICE_TYPE_CPU
                   : is_gpu ? CL_DEVICE_TYPE_GPU
                            : CL_DEVICE_TYPE_ACCELERATOR;
    device->facts.type = is_cpu ? "cpu" : is_gpu ? "gpu" : "other";
}

bool ep_cl_is_rusticl(const ep_cl_device *device)
{
    return strcasestr(device->facts.platform_name, "rusticl") != NULL;
}

/* A crash in a driver's compiler would take the whole process with it. */
static ep_status check_driver(const ep_cl_device *device, ep_error *error)
{
    const long release = strtol(device->facts.driver, NULL, 10);
    if (ep_cl_is_rusticl(device) && device->family == EP_FAMILY_MALI && release > 0 &&
        release <= LAST_CRASHING_MESA)
        return ep_fail(error, EP_ERROR_NO_DEVICE, "Mesa %s %s %s; Mesa 25.0 works",
                       device->facts.driver, EP_CRASHING_DRIVER, device->facts.name);
    return EP_OK;
}

static ep_status describe_device(ep_cl_device *device, ep_error *error)
{
    ep_device_facts *facts = &device->facts;
    cl_bool available = CL_FALSE, little_endian = CL_FALSE, unified = CL_FALSE;
    const struct {
        cl_device_info property;
        void *value;
        size_t size;
    } numbers[] = {
        {CL_DEVICE_AVAILABLE, &available, sizeof available},
        {CL_DEVICE_ENDIAN_LITTLE, &little_endian, sizeof little_endian},
        {CL_DEVICE_TYPE, &device->type, sizeof device->type},
        {CL_DEVICE_HOST_UNIFIED_MEMORY, &unified, sizeof unified},
        {CL_DEVICE_MAX_COMPUTE_UNITS, &facts->compute_units, sizeof facts->compute_units},
        {CL_DEVICE_MAX_WORK_ITEM_SIZES, device->max_item_sizes, sizeof device->max_item_sizes},
        {CL_DEVICE_GLOBAL_MEM_SIZE, &facts->memory_bytes, sizeof facts->memory_bytes},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, &facts->max_buffer_bytes, sizeof facts->max_buffer_bytes},
    };
    for (size_t i = 0; i < EP_COUNT(numbers); i++)
        EP_TRY(EP_CL(&device->api, DOING, error, clGetDeviceInfo, device->id, numbers[i].property,
                     numbers[i].size, numbers[i].value, NULL));
    EP_TRY(ep_cl_device_text(device, CL_DEVICE_NAME, facts->name, EP_NAME_SIZE, error));
    EP_TRY(ep_cl_device_text(device, CL_DEVICE_VERSION, facts->version, EP_NAME_SIZE, error));
    EP_TRY(ep_cl_device_text(device, CL_DRIVER_VERSION, facts->driver, EP_NAME_SIZE, error));
    if (!available || !little_endian)
        return ep_fail(error, EP_ERROR_NO_DEVICE, "%s is %s", facts->name,
                       available ? "big-endian" : "not available");
    settle_type(device);
    facts->has_unified_memory = unified;
    device->family = family_of(facts->name);
    return check_driver(device, error);
}

static void note_problem(ep_cl_survey *survey, const char *platform, const char *message,
                         bool is_empty)
{
    if (survey->drivers.problem_count == EP_MAX_PLATFORMS)
        return;
    ep_platform_problem *problem = &survey->drivers.problems[survey->drivers.problem_count++];
    copy_as_one_line(platform, problem->platform, sizeof problem->platform);
    copy_as_one_line(message, problem->message, sizeof problem->message);
    problem->is_empty = is_empty;
}

/* `device` comes with its library and platform set. */
static ep_status survey_platform(ep_cl_survey *survey, ep_cl_device *device, ep_error *error)
{
    cl_device_id ids[EP_MAX_DEVICES];
    cl_uint count = 0;
    EP_TRY(platform_text(device, CL_PLATFORM_NAME, device->facts.platform_name, error));
    EP_TRY(platform_text(device, CL_PLATFORM_VERSION, device->facts.platform_version, error));
    const cl_int code = device->api.clGetDeviceIDs(device->platform, CL_DEVICE_TYPE_ALL,
                                                   EP_MAX_DEVICES, ids, &count);
    if (code == CL_DEVICE_NOT_FOUND || (code == CL_SUCCESS && count == 0)) {
        note_problem(survey, device->facts.platform_name, "it has no device", true);
        return EP_OK;
    }
    EP_TRY(ep_cl_check(code, "clGetDeviceIDs", DOING, error));
    for (cl_uint i = 0; i < count && i < EP_MAX_DEVICES; i++) {
        device->id = ids[i];
        if (describe_device(device, error) != EP_OK)
            note_problem(survey, device->facts.platform_name, error->message, false);
        else if (survey->device_count < EP_MAX_DEVICES)
            survey->devices[survey->device_count++] = *device;
    }
    return EP_OK;
}

/* False if the library does not load. */
static bool survey_library(ep_cl_survey *survey, const char *library)
{
    ep_cl_api api;
    ep_error error;
    if (ep_cl_load(library, &api, &error) != EP_OK) {
        if (!survey->drivers.load_failure[0])
            copy_as_one_line(error.message, survey->drivers.load_failure,
                             sizeof survey->drivers.load_failure);
        return false;
    }
    survey->drivers.library_count++;
    cl_platform_id platforms[EP_MAX_PLATFORMS];
    cl_uint count = 0;
    const cl_int code = api.clGetPlatformIDs(EP_MAX_PLATFORMS, platforms, &count);
    if (code == CL_PLATFORM_NOT_FOUND_KHR)
        return true;
    if (ep_cl_check(code, "clGetPlatformIDs", DOING, &error) != EP_OK) {
        note_problem(survey, library, error.message, false);
        return true;
    }
    for (cl_uint i = 0; i < count && i < EP_MAX_PLATFORMS; i++) {
        ep_cl_device device = {
            .api = api, .platform = platforms[i], .facts.platform_name = "unnamed"};
        survey->drivers.platform_count++;
        if (survey_platform(survey, &device, &error) != EP_OK)
            note_problem(survey, device.facts.platform_name, error.message, false);
    }
    return true;
}

static int rank(const ep_cl_device *device)
{
    if (device->type == CL_DEVICE_TYPE_GPU)
        return device->family == EP_FAMILY_MALI ? 3 : 2;
    return device->type == CL_DEVICE_TYPE_CPU ? 1 : 0;
}

static const ep_cl_device *best_device(const ep_cl_survey *survey)
{
    const ep_cl_device *best = NULL;
    for (int i = 0; i < survey->device_count; i++)
        if (!best || rank(&survey->devices[i]) > rank(best))
            best = &survey->devices[i];
    return best;
}

static bool has_gpu(const ep_cl_survey *survey)
{
    return survey->device_count > 0 && best_device(survey)->type == CL_DEVICE_TYPE_GPU;
}

static void survey_devices(ep_cl_survey *survey, bool wants_only_gpus)
{
    memset(survey, 0, sizeof *survey);
    const char *named = secure_getenv("EDGEPIPE_OPENCL_LIBRARY");
    if (named && *named) {
        survey_library(survey, named);
        return;
    }
    if (wants_only_gpus && ep_cl_vendors_lack_gpu())
        survey->drivers.library_count++;
    else if (!survey_library(survey, "libOpenCL.so.1"))
        survey_library(survey, "libOpenCL.so");
    /* Boards often have libmali, which exports the API itself, and no loader that knows of it. */
    if (!has_gpu(survey))
        survey->drivers.has_loaded_libmali =
            survey_library(survey, "libmali.so.1") || survey_library(survey, "libmali.so");
}

void ep_cl_survey_devices(ep_cl_survey *survey)
{
    survey_devices(survey, false);
}

ep_allowance ep_cl_survey_allowance(const ep_params *params)
{
    /* Whoever allows a slow machine a longer build allows it a longer start too. */
    const double limit = params->build_timeout;
    return (ep_allowance){EP_MIN(limit, EP_MAX(SURVEY_SECONDS, limit / 12)), limit};
}

ep_status ep_cl_pick_device(const ep_cl_survey *survey, const ep_params *params, int *picked,
                            ep_error *error)
{
    const bool needs_gpu = params->device != EP_DEVICE_OPENCL;
    const int index = needs_gpu ? -1 : params->device_index;
    if (survey->drivers.library_count == 0)
        return ep_fail(error, EP_ERROR_NO_DEVICE, "no OpenCL library (%s)",
                       survey->drivers.load_failure);
    if (survey->device_count == 0 || (needs_gpu && !has_gpu(survey)))
        return ep_fail(error, EP_ERROR_NO_DEVICE, "no OpenCL %s found",
                       needs_gpu ? "GPU" : "device");
    if (index >= survey->device_count)
        return ep_fail(error, EP_ERROR_NO_DEVICE, "no OpenCL device %d: the last is number %d",
                       index, survey->device_count - 1);
    *picked = index < 0 ? (int)(best_device(survey) - survey->devices) : index;
    return EP_OK;
}

static void survey_all(void *survey)
{
    survey_devices(survey, false);
}

static void survey_gpus(void *survey)
{
    survey_devices(survey, true);
}

/* A driver's threads do not survive fork(), so a child would wait for them for ever. */
static _Atomic pid_t process_with_drivers;

ep_status ep_cl_choose_device(const ep_params *params, ep_cl_device *device, ep_error *error)
{
    static const ep_guarded_work ALL = {DOING, sizeof(ep_cl_survey), survey_all, NULL},
                                 GPUS = {DOING, sizeof(ep_cl_survey), survey_gpus, NULL};
    if (process_with_drivers && process_with_drivers != getpid())
        return ep_fail(error, EP_ERROR_NO_DEVICE,
                       "OpenCL was loaded before fork(), which its drivers do not survive");
    const ep_hooks hooks = ep_hooks_of(params);
    ep_cl_survey survey = {0};
    EP_TRY(ep_run_guarded(params->device == EP_DEVICE_AUTO ? &GPUS : &ALL, &survey,
                          ep_cl_survey_allowance(params), &hooks, error));
    if (survey.drivers.platform_count > 0)
        process_with_drivers = getpid();
    for (int i = 0; i < survey.drivers.problem_count; i++) {
        const ep_platform_problem *problem = &survey.drivers.problems[i];
        ep_log(&hooks, problem->is_empty ? EP_LOG_DETAIL : EP_LOG_WARNING,
               "passing over the OpenCL platform \"%s\": %s", problem->platform, problem->message);
    }
    int index;
    EP_TRY(ep_cl_pick_device(&survey, params, &index, error));
    *device = survey.devices[index];
    return EP_OK;
}

size_t ep_cl_core_count(const ep_cl_device *device)
{
    /* Some versions of Mesa report 9999 for any Mali. */
    const cl_uint most = device->family == EP_FAMILY_MALI ? 32 : 1024;
    const cl_uint units = device->facts.compute_units;
    return units >= 1 && units <= most ? units : 1;
}
