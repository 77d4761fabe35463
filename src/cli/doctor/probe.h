/* Everything that touches a driver runs in a child process, which can hang or crash alone. */
#ifndef EP_CLI_DOCTOR_PROBE_H
#define EP_CLI_DOCTOR_PROBE_H

#include "base/files.h"
#include "opencl/devices.h"

typedef struct inventory {
    ep_cl_survey survey; /* its handles and functions belonged to the child */
    struct {
        size_t max_group;
        char extensions[512]; /* those that matter here */
    } details[EP_CL_MAX_DEVICES];
} inventory;

/*
 * Lists the devices of the vendor in one .icd file or, if that is NULL, all of them. A driver that
 * never answers gives EP_ERROR_HUNG, and one that crashes EP_ERROR_DEVICE.
 */
ep_status probe_devices(const ep_params *params, const char *icd_file, inventory *inventory,
                        ep_error *error);

typedef struct self_check {
    char name[EP_CL_NAME_SIZE], variant[32], kernels[1024];
    ep_error result;
} self_check;

/* Filters a few frames on the `given` device, and compares them with portable C's. */
void probe_pixels(const ep_params *given, self_check *check);

#endif
