/* The kernels: their pixels, their binaries and their launches. Each runs in a child. */
#ifndef EP_CLI_DOCTOR_KERNEL_CLAIMS_H
#define EP_CLI_DOCTOR_KERNEL_CLAIMS_H

#include "cli/doctor/claim.h"

claim_test check_family, check_gradients, check_native_code;
claim_test time_build, time_load;
claim_test time_bandwidth, time_launches, check_watchdog;

#endif
