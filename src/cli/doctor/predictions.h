/* What the manual expects of a figure. */
#ifndef EP_CLI_DOCTOR_PREDICTIONS_H
#define EP_CLI_DOCTOR_PREDICTIONS_H

#include "cli/doctor/claim.h"

/* `low` may be 0 and `high` infinite; they are equal for a rough figure. */
typedef struct prediction {
    double low, high;
} prediction;

/* False if nothing was predicted for this machine. */
bool predict(const subject *subject, const char *claim, const char *figure, prediction *found);

#endif
