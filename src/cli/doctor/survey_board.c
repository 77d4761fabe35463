#include "cli/doctor/survey_board.h"

#include "base/text.h"
#include "board/clock_record.h"
#include "board/clock_recovery.h"
#include "board/lock.h"
#include "board/memory.h"
#include "board/thermal.h"
#include "cli/report.h"
#include "cli/standard_streams.h"
#include "opencl/store.h"

#include <dirent.h>
#include <fnmatch.h>
#include <math.h>
#include <unistd.h>

static json_t *survey_clocks(const ep_params *params, const ep_devfreq *gpu, ep_info *info)
{
    static char governor[EP_GOVERNOR_SIZE];
    if (!gpu->name[0]) {
        show("  clocks       no GPU in %s/class/devfreq", params->sysfs_root);
        return json_null();
    }
    char steps[512] = "";
    json_t *offered = json_array();
    for (int i = 0; i < gpu->frequency_count; i++) {
        ep_append(steps, sizeof steps, " %d", ep_to_mhz(gpu->frequencies[i]));
        json_array_append_new(offered, json_integer(ep_to_mhz(gpu->frequencies[i])));
    }
    ep_devfreq_governor(gpu, governor);
    info->governor = governor;
    info->lowest_mhz = info->highest_mhz = ep_to_mhz(ep_devfreq_read(gpu, "cur_freq"));
    const int lowest = ep_to_mhz(ep_devfreq_read(gpu, "min_freq"));
    const int highest = ep_to_mhz(ep_devfreq_read(gpu, "max_freq"));
    const ep_path record = ep_clock_record_path(params);
    show("  clocks       %s: %d MHz, within %d to %d, governor %s", gpu->name, info->lowest_mhz,
         lowest, highest, governor);
    show("               it offers%s MHz; %s", steps, gpu->governors);
    if (access(record.text, F_OK) == 0)
        show("               changed by a run that has not restored them yet: %s", record.text);
    return json_pack("{s:o, s:i, s:i, s:o, s:o}", "devfreq", json_text(gpu->name), "min_mhz",
                     lowest, "max_mhz", highest, "available_mhz", offered, "available_governors",
                     json_text(gpu->governors));
}

static json_t *survey_zones(const ep_params *params, const ep_thermal *thermal, ep_info *info)
{
    json_t *zones = json_array();
    if (thermal->zone_count == 0)
        show("  temperature  unknown: no GPU zone in %s/class/thermal", params->sysfs_root);
    for (int i = 0; i < thermal->zone_count; i++) {
        const double celsius = ep_thermal_celsius(thermal, i);
        if (isnan(celsius))
            show("  temperature  %s: unknown", thermal->zones[i].type);
        else
            show("  temperature  %s: %.1f C", thermal->zones[i].type, celsius);
        info->peak_celsius = fmax(info->peak_celsius, celsius);
        json_array_append_new(zones,
                              json_pack("{s:o, s:o}", "zone", json_text(thermal->zones[i].type),
                                        "celsius", json_measure(celsius)));
    }
    if (ep_thermal_is_throttling(thermal))
        show("               the kernel is throttling the GPU");
    return zones;
}

static int count_files(const char *folder, const char *pattern)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(listing));)
        count += fnmatch(pattern, entry->d_name, 0) == 0;
    closedir(listing);
    return count;
}

static json_t *survey_binaries(const ep_params *params)
{
    ep_cl_store store;
    json_t *folders = json_array();
    ep_cl_store_init(&store, params);
    for (int place = 0; place < EP_PLACE_COUNT; place++) {
        const char *folder = store.folders[place].text;
        if (!*folder)
            continue;
        const int binaries = count_files(folder, "*" EP_CL_BINARY_EXTENSION);
        const int tunings = count_files(folder, "*" EP_CL_TUNING_EXTENSION);
        show("  binaries     %d, and %d tuning results, in %s", binaries, tunings, folder);
        json_array_append_new(folders, json_pack("{s:o, s:i, s:i}", "folder", json_text(folder),
                                                 "binaries", binaries, "tunings", tunings));
    }
    return folders;
}

void survey_board(const ep_params *params, ep_info *info, json_t *findings)
{
    ep_devfreq gpu;
    ep_thermal thermal;
    char lock[128];
    ep_devfreq_find(params->sysfs_root, &gpu);
    ep_thermal_find(params->sysfs_root, &gpu, &thermal);
    ep_clocks_recover(&gpu, &thermal, params);
    ep_lock_describe(ep_lock_path(params), lock, sizeof lock);
    info->memory_bytes = ep_spare_memory(params->sysfs_root, UINT64_MAX);

    show("Board");
    json_object_set_new(findings, "clocks", survey_clocks(params, &gpu, info));
    json_object_set_new(findings, "temperatures", survey_zones(params, &thermal, info));
    show("  memory       %.0f MiB can be spared", (double)info->memory_bytes / EP_MIB);
    show("  lock         %s: %s", ep_lock_path(params), lock);
    json_object_set_new(findings, "lock", json_text(lock));
    json_object_set_new(findings, "binaries", survey_binaries(params));
}
