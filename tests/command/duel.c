/* `tune` keeps the default against noise and drift, and gives it up for a clear gain. */
#include "cli/bench/duel.h"
#include "support/contexts.h"

enum {
    SEEDS = 10000
};

typedef struct machine {
    double jitter; /* each timing is longer by up to this fraction */
    double stalls; /* the fraction of timings that take three times as long */
    double drift;  /* each round is longer than the last by this fraction, as when it heats up */
} machine;

static double uniform(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (double)(*seed >> 40) / (1 << 24);
}

static double disturbed(double milliseconds, const machine *machine, uint64_t *seed)
{
    const double stall = uniform(seed) < machine->stalls ? 3 : 1;
    return milliseconds * stall * (1 + machine->jitter * uniform(seed));
}

/* Of SEEDS duels, against a default that takes 1 ms. */
static int duels_won(double challenger_ms, machine machine)
{
    int won = 0;
    for (uint64_t i = 0; i < SEEDS; i++) {
        uint64_t seed = i;
        duel_round rounds[DUEL_ROUNDS];
        double slowness = 1;
        for (int round = 0; round < DUEL_ROUNDS; round++) {
            rounds[round].default_ms = disturbed(slowness, &machine, &seed);
            rounds[round].challenger_ms = disturbed(slowness * challenger_ms, &machine, &seed);
            slowness *= 1 + machine.drift;
        }
        won += judge_duel(rounds).is_clear_gain;
    }
    return won;
}

TEST(noise_alone_keeps_the_default)
{
    assert_int_equal(duels_won(1, (machine){.jitter = 0.05}), 0);
    assert_int_equal(duels_won(1, (machine){.stalls = 0.2, .drift = -0.05}), 0);
    assert_in_range(duels_won(1, (machine){.jitter = 1, .stalls = 0.2}), 0, SEEDS * 13 / 4096);
}

TEST(a_steady_gain_must_reach_the_margin)
{
    assert_int_equal(duels_won(0.98, (machine){0}), 0);
    assert_int_equal(duels_won(0.96, (machine){0}), SEEDS);
}

TEST(a_clear_gain_wins_through_noise_and_drift)
{
    assert_int_equal(duels_won(0.8, (machine){.jitter = 0.2, .drift = 0.1}), SEEDS);
}

TEST(one_stall_is_forgiven_and_two_are_not)
{
    duel_round rounds[DUEL_ROUNDS];
    for (int i = 0; i < DUEL_ROUNDS; i++)
        rounds[i] = (duel_round){.default_ms = 2, .challenger_ms = i == 5 ? 50 : 1};
    const duel_verdict verdict = judge_duel(rounds);
    assert_true(verdict.is_clear_gain);
    assert_int_equal(verdict.wins, DUEL_ROUNDS - 1);
    assert_true(verdict.default_ms == 2 && verdict.challenger_ms == 1);
    rounds[0].challenger_ms = 50;
    assert_false(judge_duel(rounds).is_clear_gain);
}

TEST(a_ratio_ignores_drift_and_one_lucky_round)
{
    const duel_round rounds[] = {{1, 2}, {9, 1}, {2, 4}, {4, 8}, {1, 9}};
    assert_true(median_time_ratio(rounds, 5) == 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_alone_keeps_the_default),
        cmocka_unit_test(a_steady_gain_must_reach_the_margin),
        cmocka_unit_test(a_clear_gain_wins_through_noise_and_drift),
        cmocka_unit_test(one_stall_is_forgiven_and_two_are_not),
        cmocka_unit_test(a_ratio_ignores_drift_and_one_lucky_round),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
