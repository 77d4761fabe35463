/* Shows what came of a claim, beside what was predicted. */
#ifndef EP_CLI_DOCTOR_RULINGS_H
#define EP_CLI_DOCTOR_RULINGS_H

#include "cli/doctor/claim.h"

#include <jansson.h>

/* Adds it to `claims`, of which there will be `total`. */
void add_ruling(json_t *claims, size_t total, const subject *subject, const char *name,
                const evidence *evidence);

/* Counts the results. Any that failed are an error of the command's. */
void sum_up_rulings(const json_t *claims);

#endif
