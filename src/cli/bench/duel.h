/* Decides from alternating timings whether a challenger's gain is clear of the noise. */
#ifndef EP_CLI_BENCH_DUEL_H
#define EP_CLI_BENCH_DUEL_H

#include <stdbool.h>

/* Whatever the noise, an equal challenger wins 11 of 12 rounds in at most 13 duels of 4096. */
enum {
    DUEL_ROUNDS = 12,
    DUEL_WINS_NEEDED = 11,
    DUEL_MARGIN_PERCENT = 3, /* of the default's time, which a round's winner must save */
};

/* Two timings that were taken one after the other, and so under much the same conditions. */
typedef struct duel_round {
    double default_ms, challenger_ms;
} duel_round;

typedef struct duel_verdict {
    int wins; /* the challenger's */
    bool is_clear_gain;
    double default_ms, challenger_ms; /* medians */
} duel_verdict;

duel_verdict judge_duel(const duel_round rounds[DUEL_ROUNDS]);

/* The challenger's time over the default's, in a typical one of up to DUEL_ROUNDS rounds. */
double median_time_ratio(const duel_round *rounds, int count);

#endif
