#include "board/thermal.h"

#include <dirent.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_COOLERS = 32
};

typedef bool zone_test(ep_thermal *thermal, const ep_zone *zone, const char *argument);

static bool has_type(ep_thermal *thermal, const ep_zone *zone, const char *pattern)
{
    (void)thermal;
    return fnmatch(pattern, zone->type, 0) == 0;
}

/* A zone links to its cooling devices as cdevN, and the GPU's is of type devfreq-<name>. */
static bool cools_gpu(ep_thermal *thermal, const ep_zone *zone, const char *gpu_name)
{
    for (int i = 0; i < MAX_COOLERS; i++) {
        char link[sizeof thermal->cooler], type[NAME_MAX];
        snprintf(link, sizeof link, "%s/cdev%d", zone->entry, i);
        if (!ep_read_text(ep_path_of("%s/%s/type", thermal->folder.text, link).text, type,
                          sizeof type))
            continue;
        if (fnmatch("devfreq-*.gpu*", type, 0) == 0 || (*gpu_name && strstr(type, gpu_name))) {
            memcpy(thermal->cooler, link, sizeof link);
            return true;
        }
    }
    return false;
}

static void watch(ep_thermal *thermal, const ep_zone *zone)
{
    for (int i = 0; i < thermal->zone_count; i++)
        if (strcmp(thermal->zones[i].entry, zone->entry) == 0)
            return;
    if (thermal->zone_count < EP_MAX_ZONES)
        thermal->zones[thermal->zone_count++] = *zone;
}

/* False if no zone passes the test. */
static bool watch_zones(ep_thermal *thermal, zone_test *test, const char *argument)
{
    DIR *listing = opendir(thermal->folder.text);
    if (!listing)
        return false;
    bool found = false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        ep_zone zone;
        if (fnmatch("thermal_zone*", entry->d_name, 0) != 0)
            continue;
        snprintf(zone.entry, sizeof zone.entry, "%.31s", entry->d_name);
        ep_read_text(ep_path_of("%s/%s/type", thermal->folder.text, zone.entry).text, zone.type,
                     sizeof zone.type);
        if (test(thermal, &zone, argument)) {
            watch(thermal, &zone);
            found = true;
        }
    }
    closedir(listing);
    return found;
}

void ep_thermal_find(const char *sysfs_root, const char *gpu_name, ep_thermal *thermal)
{
    *thermal = (ep_thermal){.folder = ep_path_of("%s/class/thermal", sysfs_root)};
    watch_zones(thermal, has_type, "gpu[-_]thermal");
    /* With no GPU driver there is no link, so take the zone that Rockchip's kernels would link. */
    if (!watch_zones(thermal, cools_gpu, gpu_name) &&
        !watch_zones(thermal, has_type, "little-core-thermal"))
        watch_zones(thermal, has_type, "soc[-_]thermal");
}

double ep_thermal_celsius(const ep_thermal *thermal, int zone)
{
    long long millidegrees;
    const ep_path path = ep_path_of("%s/%s/temp", thermal->folder.text, thermal->zones[zone].entry);
    return ep_read_integer(path.text, &millidegrees) ? (double)millidegrees / 1000 : NAN;
}

bool ep_thermal_is_throttling(const ep_thermal *thermal)
{
    long long state;
    return thermal->cooler[0] &&
           ep_read_integer(
               ep_path_of("%s/%s/cur_state", thermal->folder.text, thermal->cooler).text, &state) &&
           state > 0;
}
