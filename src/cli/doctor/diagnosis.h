#ifndef EP_CLI_DOCTOR_DIAGNOSIS_H
#define EP_CLI_DOCTOR_DIAGNOSIS_H

#include "cli/doctor/probe.h"
#include "cli/report.h"

/* Shows why no GPU was found and how to fix that, and returns the same as JSON for the report. */
json_t *diagnose_missing_gpu(const ep_params *params, const ep_driver_facts *drivers);

/* The same after listing the devices hung or crashed. It tries each vendor alone to find which. */
json_t *diagnose_broken_driver(const ep_params *params, const ep_error *failure);

#endif
