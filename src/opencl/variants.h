/* The kernel variants, and how each kind of device launches them until it is tuned. */
#ifndef EP_OPENCL_VARIANTS_H
#define EP_OPENCL_VARIANTS_H

#include "filter/plan.h"
#include "opencl/devices.h"

typedef struct ep_cl_variant {
    const char *name;
    bool two_pass;
    int tile_width; /* pixels across a work-item */
} ep_cl_variant;

typedef struct ep_cl_tuning {
    const ep_cl_variant *variant;
    int rows_per_item;             /* the most; see ep_cl_tile_rows() */
    int group_width, group_height; /* in work-items; shrunk at launch to the kernel's limit */
} ep_cl_tuning;

/* NULL past the last. */
const ep_cl_variant *ep_cl_variant_at(int index);
const ep_cl_variant *ep_cl_variant_named(const char *name);

/* Whether it can compute the plan. */
bool ep_cl_variant_serves(const ep_cl_variant *variant, const ep_plan *plan);

/* Whether the device may be given it. A CPU's variants would swamp a GPU's registers. */
bool ep_cl_variant_suits(const ep_cl_variant *variant, const ep_cl_device *device);

ep_cl_tuning ep_cl_default_tuning(const ep_cl_device *device, const ep_plan *plan);

/*
 * Tall tiles repeat fewer rows of their neighbours' work, so they are as tall as the tuning allows,
 * unless the plane would then have too few of them to keep the device busy.
 */
int ep_cl_tile_rows(const ep_cl_tuning *tuning, const ep_cl_device *device, int width, int height);

#endif
