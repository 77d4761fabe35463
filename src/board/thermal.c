#include "board/thermal.h"

#include <dirent.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_COOLERS = 32
};

typedef bool zone_test(ep_thermal *thermal, const ep_zone *zone, const void *argument);

static bool has_type(ep_thermal *thermal, const ep_zone *zone, const void *pattern)
{
    (void)thermal;
    return fnmatch(pattern, zone->type, 0) == 0;
}

static ep_path cooler_file(const ep_thermal *thermal, const char *cooler, const char *file)
{
    return ep_path_of("%s/%s/%s", thermal->folder.text, cooler, file);
}

/*
 * The GPU's cooling device is of type devfreq-<name>. Kernels up to 5.10 give those of the GPU, NPU
 * and memory a number instead of a name, so there the GPU's is the one with a state for each of its
 * clock steps.
 */
static bool is_gpu_cooler(const ep_thermal *thermal, const char *cooler, const ep_devfreq *gpu)
{
    char type[NAME_MAX];
    long long last_state;
    ep_read_text(cooler_file(thermal, cooler, "type").text, type, sizeof type);
    if (gpu->name[0] && fnmatch("thermal-devfreq-*", type, 0) == 0)
        return !ep_read_integer(cooler_file(thermal, cooler, "max_state").text, &last_state) ||
               last_state == gpu->frequency_count - 1;
    return fnmatch("devfreq-*.gpu*", type, 0) == 0 || (gpu->name[0] && strstr(type, gpu->name));
}

/* A zone links to its cooling devices as cdevN. */
static bool cools_gpu(ep_thermal *thermal, const ep_zone *zone, const void *gpu)
{
    for (int i = 0; i < MAX_COOLERS; i++) {
        char link[sizeof thermal->cooler];
        snprintf(link, sizeof link, "%s/cdev%d", zone->entry, i);
        if (is_gpu_cooler(thermal, link, gpu)) {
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
static bool watch_zones(ep_thermal *thermal, zone_test *test, const void *argument)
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

void ep_thermal_find(const char *sysfs_root, const ep_devfreq *gpu, ep_thermal *thermal)
{
    *thermal = (ep_thermal){.folder = ep_path_of("%s/class/thermal", sysfs_root)};
    watch_zones(thermal, has_type, "gpu[-_]thermal");
    /* With no GPU driver there is no link, so take the zone that Rockchip's kernels would link. */
    if (!watch_zones(thermal, cools_gpu, gpu) &&
        !watch_zones(thermal, has_type, "little-core-thermal"))
        watch_zones(thermal, has_type, "soc[-_]thermal");
}

double ep_thermal_celsius(const ep_thermal *thermal, int zone)
{
    long long millidegrees;
    const ep_path path = ep_path_of("%s/%s/temp", thermal->folder.text, thermal->zones[zone].entry);
    return ep_read_integer(path.text, &millidegrees) ? (double)millidegrees / 1000 : NAN;
}

/* Each state above 0 takes away one more of the GPU's steps. */
static long long cooling_state(const ep_thermal *thermal)
{
    long long state;
    const bool is_known =
        thermal->cooler[0] &&
        ep_read_integer(cooler_file(thermal, thermal->cooler, "cur_state").text, &state);
    return is_known && state > 0 ? state : 0;
}

bool ep_thermal_is_throttling(const ep_thermal *thermal)
{
    return cooling_state(thermal) > 0;
}

long long ep_thermal_cap(const ep_thermal *thermal, const ep_devfreq *gpu)
{
    const long long step = gpu->frequency_count - 1 - cooling_state(thermal);
    return gpu->frequencies[EP_MAX(step, 0)];
}
