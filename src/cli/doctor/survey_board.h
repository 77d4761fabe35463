#ifndef EP_CLI_DOCTOR_SURVEY_BOARD_H
#define EP_CLI_DOCTOR_SURVEY_BOARD_H

#include "cli/report.h"

/* Shows the clocks, temperatures, lock and stored kernels, and adds them to `findings`. */
void survey_board(const ep_params *params, ep_info *info, json_t *findings);

#endif
