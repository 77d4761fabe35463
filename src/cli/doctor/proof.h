/* `doctor --full`: tries each claim in turn, within five minutes. */
#ifndef EP_CLI_DOCTOR_PROOF_H
#define EP_CLI_DOCTOR_PROOF_H

#include "cli/doctor/claim.h"
#include "inspect/device_facts.h"

#include <jansson.h>

/* By when the survey before it must have ended, in seconds since the command began. */
#define SURVEY_DEADLINE 135

/* What that survey found. */
typedef struct survey {
    const ep_device_list *list;
    bool has_hung, has_heap;
} survey;

/* Shows the results as they come, and gives them for the report. */
json_t *try_claims(const options *options, const survey *survey);

#endif
