#ifndef EP_CLI_RUN_SCORES_H
#define EP_CLI_RUN_SCORES_H

#include "cli/run/file_pairs.h"

typedef struct score {
    int width, height; /* of what was measured, after --crop and --resize */
    double sharpness;
} score;

/* Prints the line of `edgepipe score` for one page. */
void score_print(const options *options, const file_pair *pair, score score);

#endif
