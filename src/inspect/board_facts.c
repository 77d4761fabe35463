#include "inspect/board_facts.h"

#include "board/budget.h"
#include "board/clock_record.h"
#include "board/clock_recovery.h"
#include "board/lock.h"
#include "opencl/store.h"
#include "pipeline/params.h"

#include <assert.h>
#include <dirent.h>
#include <fnmatch.h>
#include <unistd.h>

static_assert((int)EP_INSPECT_MAX_STEPS >= EP_MAX_FREQUENCIES, "every clock step must fit");
static_assert((int)EP_INSPECT_MAX_ZONES >= EP_MAX_ZONES, "every zone must fit");
static_assert((int)EP_INSPECT_MAX_FOLDERS >= EP_PLACE_COUNT, "every folder must fit");
static_assert(sizeof((ep_clock_facts *)0)->governor >= EP_GOVERNOR_SIZE, "the governor must fit");

static void read_clocks(const ep_params *params, const ep_devfreq *gpu, ep_clock_facts *clocks)
{
    snprintf(clocks->devfreq, sizeof clocks->devfreq, "%s", gpu->name);
    snprintf(clocks->governors, sizeof clocks->governors, "%s", gpu->governors);
    ep_devfreq_governor(gpu, clocks->governor);
    clocks->current_mhz = ep_to_mhz(ep_devfreq_read(gpu, "cur_freq"));
    clocks->min_mhz = ep_to_mhz(ep_devfreq_read(gpu, "min_freq"));
    clocks->max_mhz = ep_to_mhz(ep_devfreq_read(gpu, "max_freq"));
    clocks->step_count = gpu->frequency_count;
    for (int i = 0; i < gpu->frequency_count; i++)
        clocks->steps_mhz[i] = ep_to_mhz(gpu->frequencies[i]);
    const ep_path record = ep_clock_record_path(params);
    if (access(record.text, F_OK) == 0)
        clocks->pending_record = record;
}

static void read_zones(const ep_thermal *thermal, ep_board_facts *facts)
{
    facts->zone_count = thermal->zone_count;
    for (int i = 0; i < thermal->zone_count; i++) {
        ep_zone_facts *zone = &facts->zones[i];
        snprintf(zone->type, sizeof zone->type, "%s", thermal->zones[i].type);
        zone->celsius = ep_thermal_celsius(thermal, i);
    }
    facts->is_throttling = ep_thermal_is_throttling(thermal);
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

static void read_folders(const ep_params *params, ep_board_facts *facts)
{
    ep_cl_store store;
    ep_cl_store_init(&store, params);
    for (int place = 0; place < EP_PLACE_COUNT; place++) {
        if (!store.folders[place].text[0])
            continue;
        ep_folder_facts *folder = &facts->folders[facts->folder_count++];
        folder->path = store.folders[place];
        folder->binaries = count_files(folder->path.text, "*" EP_CL_BINARY_EXTENSION);
        folder->tunings = count_files(folder->path.text, "*" EP_CL_TUNING_EXTENSION);
    }
}

ep_status ep_inspect_board(const ep_params *given, ep_board_facts *facts, ep_error *error)
{
    ep_params params;
    ep_plan plan;
    EP_TRY(ep_params_resolve(given, &params, &plan, error));

    ep_devfreq gpu;
    ep_thermal thermal;
    ep_devfreq_find(params.sysfs_root, &gpu);
    ep_thermal_find(params.sysfs_root, &gpu, &thermal);
    ep_clocks_recover(&gpu, &thermal, &params);

    *facts = (ep_board_facts){.sysfs_root = params.sysfs_root,
                              .lock_path = ep_lock_path(&params),
                              .spare_bytes = ep_spare_memory(params.sysfs_root, UINT64_MAX)};
    ep_lock_describe(facts->lock_path, facts->lock_state, sizeof facts->lock_state);
    if (gpu.name[0])
        read_clocks(&params, &gpu, &facts->clocks);
    read_zones(&thermal, facts);
    read_folders(&params, facts);
    return EP_OK;
}
