#ifndef EP_CLI_DOCTOR_SURVEY_BOARD_H
#define EP_CLI_DOCTOR_SURVEY_BOARD_H

#include "cli/report.h"
#include "inspect/board_facts.h"

/* Shows the facts and adds them to `findings`. Afterwards `info` may point into `board`. */
void survey_board(const ep_board_facts *board, ep_info *info, json_t *findings);

#endif
