/* Finding OpenCL devices, and choosing one. */
#ifndef EP_OPENCL_DEVICES_H
#define EP_OPENCL_DEVICES_H

#include "base/time_limit.h"
#include "opencl/api.h"

enum {
    EP_CL_MAX_DEVICES = 16,
    EP_CL_MAX_PLATFORMS = 16,
    EP_CL_NAME_SIZE = 256,
    EP_CL_LONGEST_TEXT = 16384,
};

typedef enum ep_cl_family {
    EP_FAMILY_MALI,
    EP_FAMILY_ADRENO,
    EP_FAMILY_POWERVR,
    EP_FAMILY_OTHER,
} ep_cl_family;

typedef struct ep_cl_device {
    ep_cl_api api;
    cl_platform_id platform;
    cl_device_id id;
    char platform_name[EP_CL_NAME_SIZE], platform_version[EP_CL_NAME_SIZE];
    char name[EP_CL_NAME_SIZE], version[EP_CL_NAME_SIZE], driver[EP_CL_NAME_SIZE];
    cl_device_type type; /* exactly one of CPU, GPU and ACCELERATOR */
    ep_cl_family family;
    cl_bool unified_memory;
    cl_uint compute_units;
    size_t max_item_sizes[8]; /* by dimension; drivers have three */
    cl_ulong memory_bytes, max_buffer_bytes;
} ep_cl_device;

/* Part of a problem's message, by which `doctor` knows it. */
#define EP_CL_CRASHING_DRIVER "crashes when it compiles for"

typedef struct ep_cl_problem {
    char platform[EP_CL_NAME_SIZE];
    char message[EP_CL_NAME_SIZE];
    bool is_empty; /* the platform works, and has no device */
} ep_cl_problem;

typedef struct ep_cl_survey {
    int library_count;       /* that loaded */
    bool has_loaded_libmali; /* by its own name */
    char load_failure[EP_CL_NAME_SIZE];
    int platform_count, device_count, problem_count;
    ep_cl_device devices[EP_CL_MAX_DEVICES];
    ep_cl_problem problems[EP_CL_MAX_PLATFORMS];
} ep_cl_survey;

/* Loads OpenCL and lists every usable device. A broken driver can keep it from returning. */
void ep_cl_survey_devices(ep_cl_survey *survey);

/* How long a driver gets to list its devices. */
ep_allowance ep_cl_survey_allowance(const ep_params *params);

/* The number of the device that `params` ask for. */
ep_status ep_cl_pick_device(const ep_cl_survey *survey, const ep_params *params, int *picked,
                            ep_error *error);

/* Surveys within the time limit, logs the problems, and picks. */
ep_status ep_cl_choose_device(const ep_params *params, ep_cl_device *device, ep_error *error);

/* A text property, cut to fit. */
ep_status ep_cl_device_text(const ep_cl_device *device, cl_device_info property, char *text,
                            size_t size, ep_error *error);

/* Its compute units, or 1 where the driver's figure cannot be true. */
size_t ep_cl_core_count(const ep_cl_device *device);

/* Whether its driver is Mesa's. */
bool ep_cl_is_rusticl(const ep_cl_device *device);

/* "gpu", "cpu" or "other". */
const char *ep_cl_type_name(const ep_cl_device *device);

#endif
