/* What a measurement ran on. */
#ifndef EP_CLI_MEASURING_MACHINE_H
#define EP_CLI_MEASURING_MACHINE_H

#include "base/opencl_facts.h"

#include <jansson.h>

/* Adds `machine` and `date` to the report. `device` may be NULL. The caller frees the result. */
json_t *report_machine(const char *sysfs_root, const ep_device_facts *device);

/* Shows a report's `machine`, or does nothing if that is NULL. */
void show_machine(const json_t *machine);

#endif
