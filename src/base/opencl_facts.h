/* What OpenCL says of itself, as plain data: the back end acts on it, and `doctor` shows it. */
#ifndef EP_BASE_OPENCL_FACTS_H
#define EP_BASE_OPENCL_FACTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    EP_MAX_DEVICES = 16,
    EP_MAX_PLATFORMS = 16,
    EP_NAME_SIZE = 256,
};

typedef struct ep_device_facts {
    char name[EP_NAME_SIZE], version[EP_NAME_SIZE], driver[EP_NAME_SIZE];
    char platform_name[EP_NAME_SIZE], platform_version[EP_NAME_SIZE];
    const char *type; /* "gpu", "cpu" or "other" */
    bool has_unified_memory;
    uint32_t compute_units;
    uint64_t memory_bytes, max_buffer_bytes;

    /* Only ep_inspect_devices() fills in the rest. */
    const char *family;   /* "Mali", "Adreno", "PowerVR" or "other" */
    char extensions[512]; /* only those that matter to edgepipe, separated by spaces */
    size_t max_group;
} ep_device_facts;

/* Part of a problem's message, by which `doctor` knows it. */
#define EP_CRASHING_DRIVER "crashes when it compiles for"

/* Why a platform, or one of its devices, was passed over. */
typedef struct ep_platform_problem {
    char platform[EP_NAME_SIZE], message[EP_NAME_SIZE];
    bool is_empty; /* the platform works, and has no device */
} ep_platform_problem;

typedef struct ep_driver_facts {
    int library_count;               /* how many OpenCL libraries loaded */
    char load_failure[EP_NAME_SIZE]; /* why the first that did not load failed */
    bool has_loaded_libmali;         /* directly, and not through an ICD loader */
    int platform_count, problem_count;
    ep_platform_problem problems[EP_MAX_PLATFORMS];
} ep_driver_facts;

#endif
