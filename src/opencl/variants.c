#include "opencl/variants.h"

#include <string.h>

enum {
    GPU_TILE = 8,  /* what fits in a GPU thread's registers */
    CPU_TILE = 64, /* what fills a CPU's vectors */
    MAX_FUSED_RADIUS = 2,
    LEAST_FITTED_ROWS = 8,
};

/* In order of preference. */
static const ep_cl_variant VARIANTS[] = {
    {"fused-8", false, GPU_TILE},
    {"fused-64", false, CPU_TILE},
    {"two-pass-8", true, GPU_TILE},
    {"two-pass-64", true, CPU_TILE},
};

const ep_cl_variant *ep_cl_variant_at(int index)
{
    return index < (int)EP_COUNT(VARIANTS) ? &VARIANTS[index] : NULL;
}

const ep_cl_variant *ep_cl_variant_named(const char *name)
{
    for (size_t i = 0; i < EP_COUNT(VARIANTS); i++)
        if (strcmp(VARIANTS[i].name, name) == 0)
            return &VARIANTS[i];
    return NULL;
}

bool ep_cl_variant_serves(const ep_cl_variant *variant, const ep_plan *plan)
{
    return variant->two_pass || plan->radius <= MAX_FUSED_RADIUS;
}

bool ep_cl_variant_suits(const ep_cl_variant *variant, const ep_cl_device *device)
{
    return variant->tile_width == (device->type == CL_DEVICE_TYPE_CPU ? CPU_TILE : GPU_TILE);
}

static ep_cl_tuning default_shape(const ep_cl_device *device)
{
    if (device->type == CL_DEVICE_TYPE_CPU)
        return (ep_cl_tuning){.rows_per_item = 32, .group_width = 1, .group_height = 1};
    if (device->family == EP_FAMILY_MALI)
        return (ep_cl_tuning){.rows_per_item = 36, .group_width = 16, .group_height = 2};
    if (!device->facts.has_unified_memory)
        return (ep_cl_tuning){.rows_per_item = 32, .group_width = 32, .group_height = 4};
    return (ep_cl_tuning){.rows_per_item = 16, .group_width = 16, .group_height = 4};
}

ep_cl_tuning ep_cl_default_tuning(const ep_cl_device *device, const ep_plan *plan)
{
    ep_cl_tuning tuning = default_shape(device);
    tuning.variant = VARIANTS;
    while (!ep_cl_variant_serves(tuning.variant, plan) ||
           !ep_cl_variant_suits(tuning.variant, device))
        tuning.variant++;
    return tuning;
}

static size_t threads_to_fill(const ep_cl_device *device)
{
    const size_t for_each_core = device->type == CL_DEVICE_TYPE_CPU ? 4 : 384;
    return for_each_core * ep_cl_core_count(device);
}

int ep_cl_tile_rows(const ep_cl_tuning *tuning, const ep_cl_device *device, int width, int height)
{
    const size_t tiles = ep_divide_up((size_t)width, (size_t)tuning->variant->tile_width);
    const int filling = (int)(tiles * (size_t)height / threads_to_fill(device));
    return EP_MIN(tuning->rows_per_item, EP_MAX(filling, LEAST_FITTED_ROWS));
}
