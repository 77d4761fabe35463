/* Times the kernels' variants and launch shapes against the default. */
#ifndef EP_CLI_BENCH_TUNER_H
#define EP_CLI_BENCH_TUNER_H

#include "cli/bench/duel.h"
#include "cli/measuring/frame_set.h"
#include "inspect/tuning.h"

#include <jansson.h>

/* Both times are infinite once it is rejected. */
typedef struct candidate {
    ep_tuning tuning;
    double milliseconds;
    double score; /* its time, less the drift that the default's showed beside it */
    ep_error rejection;
} candidate;

typedef struct tuner {
    frame_set set;
    ep_info info;
    candidate untuned, challenger;
    duel_verdict verdict;
    bool has_verdict;
    json_t *results;
} tuner;

/* Needs `set`, `info` and `results`, and finds the rest. It fails if nothing works. */
ep_status tuner_measure(tuner *tuner, ep_error *error);

bool is_rejected(const candidate *candidate);
json_t *json_candidate(const candidate *candidate);

#endif
