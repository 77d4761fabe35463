/* The thermal zones that bear on the GPU: its own, and those that throttle it. */
#ifndef EP_BOARD_THERMAL_H
#define EP_BOARD_THERMAL_H

#include "board/devfreq.h"

enum {
    EP_MAX_ZONES = 4
};

typedef struct ep_zone {
    char entry[32]; /* thermal_zoneN */
    char type[32];
} ep_zone;

typedef struct ep_thermal {
    ep_path folder;
    ep_zone zones[EP_MAX_ZONES];
    int zone_count;
    char cooler[64]; /* the GPU's cooling device, relative to the folder; empty if none */
} ep_thermal;

void ep_thermal_find(const char *sysfs_root, const ep_devfreq *gpu, ep_thermal *thermal);

/* NaN if the sensor cannot be read. */
double ep_thermal_celsius(const ep_thermal *thermal, int zone);

/* Whether the kernel is holding the GPU's clock down. */
bool ep_thermal_is_throttling(const ep_thermal *thermal);

/* The highest of the GPU's steps that its cooling device allows now, in Hz. */
long long ep_thermal_cap(const ep_thermal *thermal, const ep_devfreq *gpu);

#endif
