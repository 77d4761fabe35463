/* The GPU's entry under class/devfreq. Frequencies are in Hz. */
#ifndef EP_BOARD_DEVFREQ_H
#define EP_BOARD_DEVFREQ_H

#include "base/files.h"

enum {
    EP_GOVERNOR_SIZE = 32,
    EP_MAX_FREQUENCIES = 64,
};

typedef enum ep_limit {
    EP_MIN_FREQ,
    EP_MAX_FREQ,
    EP_LIMIT_COUNT,
} ep_limit;

typedef struct ep_devfreq {
    char name[NAME_MAX + 1]; /* empty if the board has none */
    ep_path folder;
    char governors[256];                       /* those loaded at first, separated by spaces */
    long long frequencies[EP_MAX_FREQUENCIES]; /* ascending */
    int frequency_count;
} ep_devfreq;

/* What to set. An empty governor is left alone, and so is any value of 0. */
typedef struct ep_clocks {
    char governor[EP_GOVERNOR_SIZE];
    long long limits[EP_LIMIT_COUNT];
    long long pinned; /* the userspace governor's own setting, which it forgets */
} ep_clocks;

void ep_devfreq_find(const char *sysfs_root, ep_devfreq *gpu);

/* Asks the kernel anew, since governors can be loaded at any time. */
bool ep_devfreq_offers_governor(const ep_devfreq *gpu, const char *governor);

/* Gives an empty string, or 0, if it cannot be read. */
void ep_devfreq_governor(const ep_devfreq *gpu, char governor[EP_GOVERNOR_SIZE]);
long long ep_devfreq_read(const ep_devfreq *gpu, const char *file);

/* The limit in effect, which is the tightest of the user's and the drivers' requests. */
long long ep_devfreq_limit(const ep_devfreq *gpu, ep_limit limit);

/* The step at which a limit has no effect, and whether `hertz` is tighter than that. */
long long ep_devfreq_loosest(const ep_devfreq *gpu, ep_limit limit);
bool ep_devfreq_is_limiting(const ep_devfreq *gpu, ep_limit limit, long long hertz);

/* The userspace governor's setting, or 0. Fails if this user could not put it back. */
ep_status ep_devfreq_read_pinned(const ep_devfreq *gpu, long long *hertz, ep_error *error);

/* Checks, without writing, that everything in `clocks` could be written. */
ep_status ep_devfreq_check_access(const ep_devfreq *gpu, const ep_clocks *clocks, ep_error *error);

ep_status ep_devfreq_set_governor(const ep_devfreq *gpu, const char *governor, ep_error *error);
ep_status ep_devfreq_set_limit(const ep_devfreq *gpu, ep_limit limit, long long hertz,
                               ep_error *error);

/* Goes on after a failure, so that as much as possible is set. */
ep_status ep_devfreq_set(const ep_devfreq *gpu, const ep_clocks *clocks, ep_error *error);

static inline const char *ep_limit_file(ep_limit limit)
{
    return limit == EP_MIN_FREQ ? "min_freq" : "max_freq";
}

static inline int ep_to_mhz(long long hertz)
{
    return (int)((hertz + 500000) / 1000000);
}

#endif
