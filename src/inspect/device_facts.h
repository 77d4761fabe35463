/*
 * What `doctor` shows of the OpenCL devices, as plain data. A list holds no handles, and points
 * only at constants, so a forked child can fill it in for its parent.
 */
#ifndef EP_INSPECT_DEVICE_FACTS_H
#define EP_INSPECT_DEVICE_FACTS_H

#include "base/time_limit.h"
#include "edgepipe.h"

enum {
    EP_INSPECT_MAX_DEVICES = 16,
    EP_INSPECT_MAX_PROBLEMS = 16,
    EP_INSPECT_NAME_SIZE = 256,
};

typedef struct ep_device_facts {
    char name[EP_INSPECT_NAME_SIZE], version[EP_INSPECT_NAME_SIZE], driver[EP_INSPECT_NAME_SIZE];
    char platform_name[EP_INSPECT_NAME_SIZE], platform_version[EP_INSPECT_NAME_SIZE];
    const char *type;     /* "gpu", "cpu" or "other" */
    const char *family;   /* "Mali", "Adreno", "PowerVR" or "other" */
    char extensions[512]; /* only those that matter to edgepipe, separated by spaces */
    bool has_unified_memory;
    unsigned compute_units;
    size_t max_group;
    uint64_t memory_bytes, max_buffer_bytes;
} ep_device_facts;

/* Why a platform, or one of its devices, was passed over. */
typedef struct ep_platform_problem {
    char platform[EP_INSPECT_NAME_SIZE], message[EP_INSPECT_NAME_SIZE];
    bool has_crashing_compiler;
} ep_platform_problem;

typedef struct ep_device_list {
    int library_count;                       /* how many OpenCL libraries loaded */
    char load_failure[EP_INSPECT_NAME_SIZE]; /* why the first that did not load failed */
    bool has_loaded_libmali;                 /* directly, and not through an ICD loader */
    int platform_count, device_count, problem_count;
    ep_device_facts devices[EP_INSPECT_MAX_DEVICES];
    ep_platform_problem problems[EP_INSPECT_MAX_PROBLEMS];

    bool has_gpu;
    int picked;           /* the device that the parameters ask for, or -1 */
    ep_error why_no_pick; /* if it is -1 */
} ep_device_list;

/* Loads OpenCL and lists every usable device. A broken driver can hang or crash in this call. */
void ep_inspect_devices(const ep_params *params, ep_device_list *list);

/* The list of a machine without OpenCL, for when ep_inspect_devices() did not return. */
void ep_inspect_no_devices(const ep_params *params, ep_device_list *list);

/* How long the library itself gives a driver to list its devices. */
ep_allowance ep_inspect_listing_allowance(const ep_params *params);

#endif
