#include "cli/measuring/stopwatch.h"

#include "base/common.h"

#include <stdlib.h>
#include <time.h>

enum {
    TURNS = 5,
    FRAMES_IN_A_TURN = 32, /* with fewer, a queue is mostly filling or draining */
};

static double cpu_seconds(void)
{
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    return (double)used.tv_sec + 1e-9 * (double)used.tv_nsec;
}

void stopwatch_start(stopwatch *watch)
{
    watch->cpu_start = cpu_seconds();
}

void stopwatch_stop(stopwatch *watch, uint64_t frames, double seconds)
{
    const uint64_t turn = watch->turns++ % MAX_TURNS;
    watch->cpu_ms[turn] = 1e3 * (cpu_seconds() - watch->cpu_start) / (double)frames;
    watch->wall_ms[turn] = 1e3 * seconds / (double)frames;
    watch->frames += frames;
    watch->seconds += seconds;
}

void stopwatch_add_latency(stopwatch *watch, double seconds)
{
    watch->latencies_ms[watch->latency_count++ % MAX_LATENCIES] = 1e3 * seconds;
}

static int compare_values(const void *left, const void *right)
{
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static double sort_for_median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare_values);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}

timing stopwatch_read(stopwatch *watch)
{
    const size_t turns = EP_MIN(watch->turns, MAX_TURNS);
    const size_t latencies = EP_MIN(watch->latency_count, MAX_LATENCIES);
    timing timing = {
        .frames = watch->frames,
        .seconds = watch->seconds,
        .cost = {sort_for_median(watch->wall_ms, turns), sort_for_median(watch->cpu_ms, turns)}};
    timing.spread = (watch->wall_ms[turns - 1] - watch->wall_ms[0]) / timing.cost.wall_ms;
    if (latencies > 0) {
        timing.p50_ms = sort_for_median(watch->latencies_ms, latencies);
        timing.p99_ms = watch->latencies_ms[latencies * 99 / 100];
    }
    return timing;
}

int turns_for(int frames)
{
    return frames ? EP_MAX(EP_MIN(frames, 2), EP_MIN(frames / FRAMES_IN_A_TURN, TURNS)) : TURNS;
}
