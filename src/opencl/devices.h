/* Finding OpenCL devices, and choosing one. */
#ifndef EP_OPENCL_DEVICES_H
#define EP_OPENCL_DEVICES_H

#include "base/opencl_facts.h"
#include "base/time_limit.h"
#include "opencl/api.h"

enum {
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
    ep_device_facts facts;
    cl_device_type type; /* exactly one of CPU, GPU and ACCELERATOR */
    ep_cl_family family;
    size_t max_item_sizes[8]; /* by dimension; drivers have three */
} ep_cl_device;

typedef struct ep_cl_survey {
    ep_driver_facts drivers;
    int device_count;
    ep_cl_device devices[EP_MAX_DEVICES];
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

#endif
