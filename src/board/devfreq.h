/* The GPU's entry under class/devfreq. Frequencies are in Hz. */
#ifndef EP_BOARD_DEVFREQ_H
#define EP_BOARD_DEVFREQ_H

#include "base/files.h"

enum {
    EP_GOVERNOR_SIZE = 32,
    EP_MAX_FREQUENCIES = 64,
};

#define EP_PINNED_FILE "userspace/set_freq"

typedef struct ep_devfreq {
    char name[NAME_MAX + 1]; /* empty if the board has none */
    ep_path folder;
    char governors[256];                       /* separated by spaces */
    long long frequencies[EP_MAX_FREQUENCIES]; /* ascending */
    int frequency_count;
} ep_devfreq;

/* What to set. An empty governor is left alone, and so are both limits if max is 0. */
typedef struct ep_clocks {
    char governor[EP_GOVERNOR_SIZE];
    long long min, max;
    long long pinned; /* the userspace governor's own setting, which it forgets; or 0 */
} ep_clocks;

void ep_devfreq_find(const char *sysfs_root, ep_devfreq *gpu);

bool ep_devfreq_offers_governor(const ep_devfreq *gpu, const char *governor);

/* Gives an empty string, or 0, if it cannot be read. */
void ep_devfreq_governor(const ep_devfreq *gpu, char governor[EP_GOVERNOR_SIZE]);
long long ep_devfreq_read(const ep_devfreq *gpu, const char *file);

/* Checks, without writing, that everything in `clocks` could be written. */
ep_status ep_devfreq_check_access(const ep_devfreq *gpu, const ep_clocks *clocks, ep_error *error);

ep_status ep_devfreq_write(const ep_devfreq *gpu, const char *file, long long hertz,
                           ep_error *error);

/* Goes on after a failure, so that as much as possible is set. */
ep_status ep_devfreq_set(const ep_devfreq *gpu, const ep_clocks *clocks, ep_error *error);

static inline int ep_to_mhz(long long hertz)
{
    return (int)((hertz + 500000) / 1000000);
}

#endif
