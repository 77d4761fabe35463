/*
 * The thermal gate on simulated boards, beside a rule that only pauses. An argument gives the
 * number of random boards. Of 1000, the worst does 97% of the frames that pausing alone does, or
 * 89% where that overheats the board by 2 degrees or more. One that idles within 10 degrees of the
 * limit, which these do not, may do 8% fewer.
 */
#include "support/contexts.h"
#include "support/simulated_board.h"

#include <stdlib.h>

static const double LIMIT = 80, START = 1000;

typedef struct scenario {
    physics physics;
    double first_celsius;
    double frame_seconds;
    double period; /* of a camera; 0 if frames come as fast as they go */
    int batch, callers, frames_a_pass;
    double seconds;
} scenario;

typedef struct outcome {
    double frames, longest_gap, peak;
    ep_info info;
} outcome;

static struct {
    scenario scenario;
    void (*pass)(void);
    ep_gate gate;
    int left_in_batch;
    bool is_paused;
    int notices;
    outcome outcome;
} trial;

static int random_boards = 150;

static void count_notice(void *user, ep_log_level level, const char *message)
{
    (void)user, (void)message;
    trial.notices += level == EP_LOG_NOTICE;
}

static void pass_gate(void)
{
    const ep_hooks hooks = {.log = count_notice};
    if (ep_gate_pass(&trial.gate, trial.scenario.frames_a_pass, &hooks, NULL) != EP_OK)
        abort();
}

/* The rule of release 0.2. */
static void only_pause(void)
{
    while (trial.left_in_batch <= 0) {
        trial.is_paused =
            trial.is_paused ? sensor_reading() > LIMIT - 5 : sensor_reading() >= LIMIT;
        if (trial.is_paused)
            sleep_until(world.now + 0.05);
        else
            trial.left_in_batch = trial.scenario.batch;
    }
    trial.left_in_batch -= trial.scenario.frames_a_pass;
}

/* `wake_up` is this caller's, in `world`. */
static void *call_until_the_end(void *wake_up)
{
    const scenario *given = &trial.scenario;
    const double end = START + given->seconds;
    own_number = (int)((double *)wake_up - world.wake_ups);
    if (own_number > 0)
        sem_wait(&world.turns[own_number]);
    while (world.now < end) {
        trial.pass();
        const double start = fmax(world.now, world.busy_until);
        if (start >= end)
            break;
        trial.outcome.longest_gap = fmax(trial.outcome.longest_gap, start - world.busy_until);
        trial.outcome.frames += given->frames_a_pass;
        world.busy_until = start + given->frames_a_pass * given->frame_seconds;
        sleep_until(world.busy_until);
        if (given->period > 0)
            sleep_until(ceil(world.now / given->period) * given->period);
    }
    sleep_until(INFINITY);
    return NULL;
}

static void run_callers(int count)
{
    pthread_t threads[MOST_CALLERS];
    world.callers = count;
    for (int i = 0; i < count; i++) {
        world.wake_ups[i] = world.now;
        sem_init(&world.turns[i], 0, 0);
    }
    for (int i = 1; i < count; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, call_until_the_end, &world.wake_ups[i]),
                         0);
    call_until_the_end(&world.wake_ups[0]);
    for (int i = 1; i < count; i++)
        pthread_join(threads[i], NULL);
}

/* Goes on from where the board and the gate are. */
static outcome run_for(double seconds)
{
    trial.scenario.seconds = world.now - START + seconds;
    trial.outcome = (outcome){0};
    world.peak = world.celsius;
    run_callers(trial.scenario.callers);
    trial.outcome.peak = world.peak;
    ep_gate_report(&trial.gate, &trial.outcome.info);
    return trial.outcome;
}

static outcome simulate(scenario given, void (*pass)(void))
{
    static const ep_devfreq GPU;
    static const ep_thermal THERMAL = {.zone_count = 1};
    const ep_params params = {.batch = given.batch, .max_celsius = LIMIT, .cool_timeout = 600};
    ep_gate_init(&trial.gate, &GPU, &THERMAL, &params);
    trial.scenario = given;
    trial.pass = pass;
    trial.left_in_batch = trial.notices = 0;
    trial.is_paused = false;
    world.physics = given.physics;
    world.now = world.busy_until = START;
    world.celsius = given.first_celsius;
    return run_for(given.seconds);
}

static double between(double low, double high)
{
    return low + (high - low) * drand48();
}

static double between_by_ratio(double low, double high)
{
    return exp(between(log(low), log(high)));
}

static scenario any_scenario(double least_flat_out, double most_flat_out)
{
    scenario made = {.callers = 1, .frames_a_pass = 1};
    made.physics.time_constant = between_by_ratio(5, 60);
    made.physics.ambient = between(20, 65);
    made.physics.flat_out = between(least_flat_out, most_flat_out);
    made.physics.sensor_offset = drand48() < 0.5 ? 0 : drand48();
    made.first_celsius = between(made.physics.ambient, 65);
    made.frame_seconds = between_by_ratio(0.0003, 0.06);
    made.batch = 1 << (int)between(0, 7);
    /* Threads take turns slowly, so they get the longer frames. */
    if (made.frame_seconds > 0.01 && drand48() < 0.5)
        made.callers = (int)between(2, MOST_CALLERS + 1);
    else if (drand48() < 0.25)
        made.frames_a_pass = (int)between(2, 33);
    made.seconds = 30 + 3 * made.physics.time_constant;
    return made;
}

/* No rule can do with coarser work: a pass or a first batch that overheats, or needs a long rest.
 */
static bool can_be_paced(const scenario *given)
{
    const physics *board = &given->physics;
    const double pass = given->frames_a_pass * given->frame_seconds;
    const double per_second = (board->flat_out - LIMIT) / board->time_constant;
    const double duty = (LIMIT - 2 - board->ambient) / (board->flat_out - board->ambient);
    return per_second * pass < 0.5 && per_second * given->batch * given->frame_seconds < 10 &&
           pass / duty < 0.2;
}

static scenario hot_scenario(void)
{
    for (;;) {
        const scenario made = any_scenario(80, 140);
        if (can_be_paced(&made))
            return made;
    }
}

TEST(a_hot_board_gets_steady_frames_below_its_limit)
{
    srand48(1);
    double least_share = INFINITY, least_of_all = INFINITY, longest_gap = 0, peak = 0;
    for (int i = 0; i < random_boards; i++) {
        const scenario given = hot_scenario();
        const outcome paused = simulate(given, only_pause), paced = simulate(given, pass_gate);
        const double share = paced.frames / paused.frames;
        /* A rule that reads too seldom gains frames by overheating the board. */
        if (paused.peak < LIMIT + 2)
            least_share = fmin(least_share, share);
        least_of_all = fmin(least_of_all, share);
        longest_gap = fmax(longest_gap, paced.longest_gap);
        peak = fmax(peak, paced.peak);
    }
    print_message("%d boards: longest gap %.3f s, peak %.2f C, least share %.3f (of all: %.3f)\n",
                  random_boards, longest_gap, peak, least_share, least_of_all);
    assert_true(longest_gap < 0.3);
    assert_true(peak < LIMIT + 1);
    assert_true(least_share >= 0.95);
}

static void assert_loses_nothing(scenario given)
{
    const outcome paused = simulate(given, only_pause), paced = simulate(given, pass_gate);
    assert_true(paced.frames == paused.frames && paced.info.paced_seconds == 0);
    assert_int_equal(trial.notices, 0);
}

TEST(a_board_that_settles_two_degrees_below_or_more_loses_nothing)
{
    srand48(2);
    for (int i = 0; i < random_boards / 5; i++) {
        assert_loses_nothing(any_scenario(65, 74));
        assert_loses_nothing(any_scenario(76, 78));
    }
}

TEST(a_camera_that_adds_little_heat_loses_nothing)
{
    for (int ambient = 40; ambient <= 76; ambient += 6)
        for (int time_constant = 5; time_constant <= 60; time_constant *= 3)
            assert_loses_nothing((scenario){{time_constant, ambient, ambient + 60, 0},
                                            .first_celsius = ambient,
                                            .frame_seconds = 0.0015,
                                            .period = 1.0 / 30,
                                            .batch = 16,
                                            .callers = 1,
                                            .frames_a_pass = 1,
                                            .seconds = 300});
}

static const scenario USUAL = {{20, 40, 120, 0}, .first_celsius = 40, .frame_seconds = 0.005,
                               .batch = 16,      .callers = 1,        .frames_a_pass = 1,
                               .seconds = 60};

TEST(the_time_that_frames_were_held_back_is_reported)
{
    const outcome paced = simulate(USUAL, pass_gate);
    const double idle = USUAL.seconds - paced.frames * USUAL.frame_seconds;
    assert_true(idle > 20 && fabs(paced.info.paced_seconds - idle) < 0.03 * idle);
    assert_true(paced.info.pauses == 0 && trial.notices == 1);
}

TEST(full_speed_returns_when_the_board_is_cooled)
{
    simulate(USUAL, pass_gate);
    world.physics.ambient = 20;
    world.physics.flat_out = 70;
    const double paced_seconds = run_for(5).info.paced_seconds;
    assert_true(run_for(60).info.paced_seconds == paced_seconds);
}

TEST(a_failing_sensor_leaves_the_spacing_as_it_is)
{
    simulate(USUAL, pass_gate);
    const outcome before = run_for(2);
    world.has_sensor_failed = true;
    const outcome blind = run_for(2);
    world.has_sensor_failed = false;
    assert_true(fabs(blind.frames / before.frames - 1) < 0.25);
    assert_true(run_for(30).info.pauses == 0);
}

TEST(the_pause_remains_where_spacing_is_not_enough)
{
    scenario given = USUAL;
    given.physics = (physics){10, 70, 200, 0};
    given.frame_seconds = 0.05;
    given.batch = 1;
    const outcome paced = simulate(given, pass_gate);
    assert_true(paced.info.pauses > 1 && paced.info.paced_seconds > 0 && paced.peak < LIMIT + 1);
}

int main(int count, char **arguments)
{
    if (count > 1)
        random_boards = (int)strtol(arguments[1], NULL, 10);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hot_board_gets_steady_frames_below_its_limit),
        cmocka_unit_test(a_board_that_settles_two_degrees_below_or_more_loses_nothing),
        cmocka_unit_test(a_camera_that_adds_little_heat_loses_nothing),
        cmocka_unit_test(the_time_that_frames_were_held_back_is_reported),
        cmocka_unit_test(full_speed_returns_when_the_board_is_cooled),
        cmocka_unit_test(a_failing_sensor_leaves_the_spacing_as_it_is),
        cmocka_unit_test(the_pause_remains_where_spacing_is_not_enough),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
