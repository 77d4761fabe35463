/* Frames as programs bring them, on both devices. Each runs in a child. */
#ifndef EP_CLI_DOCTOR_WAY_CLAIMS_H
#define EP_CLI_DOCTOR_WAY_CLAIMS_H

#include "cli/doctor/claim.h"

claim_test time_flat_out, time_at_30_fps, check_changing_dmabufs;
claim_test store_the_choice, sustain_the_load;

#endif
