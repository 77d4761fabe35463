/*
 * What `doctor` shows of the OpenCL devices, as plain data. A list holds no handles, and points
 * only at constants, so a forked child can fill it in for its parent.
 */
#ifndef EP_INSPECT_DEVICE_FACTS_H
#define EP_INSPECT_DEVICE_FACTS_H

#include "base/opencl_facts.h"
#include "base/time_limit.h"
#include "edgepipe.h"

typedef struct ep_device_list {
    ep_driver_facts drivers;
    int device_count;
    ep_device_facts devices[EP_MAX_DEVICES];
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
