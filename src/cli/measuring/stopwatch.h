/* Adds up a measurement that is taken in turns, and says what a typical turn cost. */
#ifndef EP_CLI_MEASURING_STOPWATCH_H
#define EP_CLI_MEASURING_STOPWATCH_H

#include "base/timings.h"

enum {
    MAX_TURNS = 64, /* of these and of the latencies, the latest are kept */
    MAX_LATENCIES = 1 << 14,
};

typedef struct timing {
    uint64_t frames; /* 0 where nothing was measured */
    double seconds;
    ep_cost cost;          /* the medians of the turns */
    double spread;         /* the slowest turn's time less the fastest's, over the median */
    double p50_ms, p99_ms; /* from submit to receive; 0 where they are not measured */
} timing;

/* It starts as zeros. */
typedef struct stopwatch {
    uint64_t frames, turns, latency_count;
    double seconds, cpu_start;
    double wall_ms[MAX_TURNS], cpu_ms[MAX_TURNS], latencies_ms[MAX_LATENCIES];
} stopwatch;

/* A turn is charged the whole process's CPU time between these two. */
void stopwatch_start(stopwatch *watch);
void stopwatch_stop(stopwatch *watch, uint64_t frames, double seconds);

void stopwatch_add_latency(stopwatch *watch, double seconds);

/* Call it last, after at least one turn. */
timing stopwatch_read(stopwatch *watch);

/* How many turns a measurement of this many frames takes; 0 frames is one that goes by time. */
int turns_for(int frames);

static inline double mean_milliseconds(const timing *timing)
{
    return 1e3 * timing->seconds / (double)timing->frames;
}

#endif
