/*
 * The lock and the clocks. The first of each pair runs in a child, which is killed with its context
 * open, and the second in the parent afterwards.
 */
#ifndef EP_CLI_DOCTOR_BOARD_CLAIMS_H
#define EP_CLI_DOCTOR_BOARD_CLAIMS_H

#include "cli/doctor/claim.h"

claim_test take_the_lock, expect_the_lock_free;
claim_test lower_the_clock, expect_the_clocks_back;

/* Whether some process has the lock now. */
bool lock_is_held(const ep_params *params, ep_board_facts *board);

#endif
