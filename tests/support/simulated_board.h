/*
 * A board in simulated time, for a program that wraps the clock, the sleep and the sensor. Its
 * device does one frame at a time, and heats it while busy. Callers are threads that run one at a
 * time, in the order in which their sleeps end, so every run is the same.
 */
#ifndef EP_TESTS_SIMULATED_BOARD_H
#define EP_TESTS_SIMULATED_BOARD_H

#include "board/gate.h"

#include <math.h>
#include <semaphore.h>

enum {
    MOST_CALLERS = 8
};

typedef struct physics {
    double time_constant;
    double ambient, flat_out; /* the temperatures at which it would settle, idle and busy */
    double sensor_offset;     /* the sensor steps by a degree, at this fraction of one */
} physics;

static struct {
    physics physics;
    double now, celsius, peak, busy_until;
    bool has_sensor_failed;
    int callers;
    double wake_ups[MOST_CALLERS]; /* infinite for one that has left */
    sem_t turns[MOST_CALLERS];
} world;

static _Thread_local int own_number;

static inline void settle_towards(double celsius, double until)
{
    if (until <= world.now)
        return;
    const double left = exp((world.now - until) / world.physics.time_constant);
    world.celsius = celsius + (world.celsius - celsius) * left;
    world.peak = fmax(world.peak, world.celsius);
    world.now = until;
}

/* Of callers that wake together, the one after this goes first. */
static inline void sleep_until(double time)
{
    world.wake_ups[own_number] = time;
    int next = own_number;
    for (int i = world.callers - 1; i > 0; i--)
        if (world.wake_ups[(own_number + i) % world.callers] <= world.wake_ups[next])
            next = (own_number + i) % world.callers;
    if (isinf(world.wake_ups[next]))
        return;
    settle_towards(world.physics.flat_out, fmin(world.busy_until, world.wake_ups[next]));
    settle_towards(world.physics.ambient, world.wake_ups[next]);
    if (next == own_number)
        return;
    sem_post(&world.turns[next]);
    if (!isinf(time))
        sem_wait(&world.turns[own_number]);
}

static inline double sensor_reading(void)
{
    const double offset = world.physics.sensor_offset;
    return world.has_sensor_failed ? NAN : floor(world.celsius - offset) + offset;
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *now);
int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *until,
                           struct timespec *left);
double __wrap_ep_thermal_celsius(const ep_thermal *thermal, int zone);
long long __wrap_ep_devfreq_read(const ep_devfreq *gpu, const char *file);

int __wrap_clock_gettime(clockid_t clock, struct timespec *now)
{
    (void)clock;
    now->tv_sec = (time_t)world.now;
    now->tv_nsec = (long)((world.now - (double)now->tv_sec) * 1e9);
    return 0;
}

/* It wakes late by Linux's timer slack. */
int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *until,
                           struct timespec *left)
{
    (void)clock, (void)flags, (void)left;
    sleep_until((double)until->tv_sec + (double)until->tv_nsec * 1e-9 + 50e-6);
    return 0;
}

double __wrap_ep_thermal_celsius(const ep_thermal *thermal, int zone)
{
    (void)thermal, (void)zone;
    return sensor_reading();
}

long long __wrap_ep_devfreq_read(const ep_devfreq *gpu, const char *file)
{
    (void)gpu, (void)file;
    return 0;
}

#endif
