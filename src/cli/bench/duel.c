#include "cli/bench/duel.h"

#include <stdlib.h>

static int compare_values(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double median(double *values, int count)
{
    qsort(values, (size_t)count, sizeof *values, compare_values);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

duel_verdict judge_duel(const duel_round rounds[DUEL_ROUNDS])
{
    double defaults[DUEL_ROUNDS], challengers[DUEL_ROUNDS];
    int wins = 0;
    for (int i = 0; i < DUEL_ROUNDS; i++) {
        defaults[i] = rounds[i].default_ms;
        challengers[i] = rounds[i].challenger_ms;
        wins += 100 * challengers[i] <= (100 - DUEL_MARGIN_PERCENT) * defaults[i];
    }
    return (duel_verdict){wins, wins >= DUEL_WINS_NEEDED, median(defaults, DUEL_ROUNDS),
                          median(challengers, DUEL_ROUNDS)};
}

double median_time_ratio(const duel_round *rounds, int count)
{
    double ratios[DUEL_ROUNDS];
    for (int i = 0; i < count; i++)
        ratios[i] = rounds[i].challenger_ms / rounds[i].default_ms;
    return median(ratios, count);
}
