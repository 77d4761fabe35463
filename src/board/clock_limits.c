#include "board/clock_limits.h"

#include <time.h>

enum {
    FEWEST_SAMPLES = 64, /* enough to see a cap move, if it is moving */
    MOST_SAMPLES = 256,  /* how long to wait for a cap to get out of the way */
    CONVINCING = 4,      /* fewer samples than this may be reads that raced with a change */
};

static const struct timespec SAMPLE_INTERVAL = {.tv_nsec = 2000000};

/* In MHz, because the kernel rounds its limits. */
typedef struct sample {
    int reading;
    int ceiling; /* what clips the reading: the cooler for max_freq, and max_freq for min_freq */
} sample;

typedef struct series {
    sample samples[MOST_SAMPLES];
    int count;
    long long highest; /* of the readings, in Hz. The user's value is never below it */
} series;

static int read_ceiling(const ep_devfreq *gpu, const ep_thermal *thermal, ep_limit limit)
{
    return ep_to_mhz(limit == EP_MAX_FREQ ? ep_thermal_cap(thermal, gpu)
                                          : ep_devfreq_limit(gpu, EP_MAX_FREQ));
}

static void add_sample(series *seen, const ep_devfreq *gpu, const ep_thermal *thermal,
                       ep_limit limit)
{
    if (seen->count > 0)
        nanosleep(&SAMPLE_INTERVAL, NULL);
    const int before = read_ceiling(gpu, thermal, limit);
    const long long reading = ep_devfreq_limit(gpu, limit);
    const int after = read_ceiling(gpu, thermal, limit);
    seen->samples[seen->count++] = (sample){ep_to_mhz(reading), EP_MIN(before, after)};
    seen->highest = EP_MAX(seen->highest, reading);
}

/* Whether the reading was at `hertz` while the ceiling left room for more. */
static bool is_held_at(const series *seen, long long hertz)
{
    const int mhz = ep_to_mhz(hertz);
    int count = 0;
    for (int i = 0; i < seen->count; i++)
        count += seen->samples[i].reading == mhz && seen->samples[i].ceiling > mhz;
    return count >= CONVINCING;
}

static bool had_ceiling(const series *seen, int mhz)
{
    for (int i = 0; i < seen->count; i++)
        if (seen->samples[i].ceiling == mhz)
            return true;
    return false;
}

/* The user's limit is constant, so a dip that no ceiling explains comes from a driver. */
static bool has_unexplained_dips(const series *seen)
{
    int count = 0;
    for (int i = 0; i < seen->count; i++)
        count += seen->samples[i].reading < ep_to_mhz(seen->highest) &&
                 !had_ceiling(seen, seen->samples[i].reading);
    return count >= CONVINCING;
}

/* A cap only lowers a reading, so one at the top step is hiding nothing. */
static bool has_reached_top(const series *seen, const ep_devfreq *gpu)
{
    return seen->highest >= ep_devfreq_loosest(gpu, EP_MAX_FREQ);
}

static bool is_conclusive(const series *seen, const ep_devfreq *gpu)
{
    const bool is_at_bottom = seen->highest <= ep_devfreq_loosest(gpu, EP_MIN_FREQ);
    return has_reached_top(seen, gpu) ||
           (is_held_at(seen, seen->highest) && (is_at_bottom || seen->count >= FEWEST_SAMPLES));
}

ep_status ep_limit_watch(const ep_devfreq *gpu, const ep_thermal *thermal, ep_limit limit,
                         const ep_hooks *hooks, ep_limit_estimate *estimate, ep_error *error)
{
    series seen = {0};
    do {
        EP_TRY(ep_check_cancelled(hooks, error));
        add_sample(&seen, gpu, thermal, limit);
    } while (seen.count < MOST_SAMPLES && !is_conclusive(&seen, gpu));

    const bool is_visible = has_reached_top(&seen, gpu) ||
                            (is_held_at(&seen, seen.highest) && !has_unexplained_dips(&seen));
    *estimate = (ep_limit_estimate){.hertz = seen.highest, .cap = is_visible ? 0 : seen.highest};
    /*
     * If the user's value is hidden, the highest reading is a safe guess for a minimum. For a
     * maximum it is not, since restoring it would make a thermal cap permanent.
     */
    if (!is_visible && limit == EP_MAX_FREQ)
        estimate->hertz = ep_devfreq_loosest(gpu, limit);
    return EP_OK;
}

ep_status ep_limit_confirm(const ep_devfreq *gpu, const ep_thermal *thermal, ep_limit limit,
                           long long *hertz, ep_error *error)
{
    const long long loosest = ep_devfreq_loosest(gpu, limit);
    EP_TRY(ep_devfreq_set_limit(gpu, limit, loosest, error));
    series seen = {0};
    while (seen.count < FEWEST_SAMPLES)
        add_sample(&seen, gpu, thermal, limit);

    /* A cooling device that passes through this very step can seem to hold the reading there. */
    const bool may_be_cooler = seen.highest > *hertz && had_ceiling(&seen, ep_to_mhz(*hertz));
    if (is_held_at(&seen, *hertz) && !may_be_cooler)
        *hertz = loosest;
    return EP_OK;
}
