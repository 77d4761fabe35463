#ifndef EP_CLI_DOCTOR_DIAGNOSIS_H
#define EP_CLI_DOCTOR_DIAGNOSIS_H

#include "cli/doctor/probe.h"
#include "cli/report.h"

/* Shows why no GPU was found and what to do, and gives the same for the report. */
json_t *diagnose_missing_gpu(const ep_params *params, const ep_device_list *list);

/* The same where listing the devices hung or crashed: each vendor is tried alone. */
json_t *diagnose_broken_driver(const ep_params *params, const ep_error *failure);

#endif
