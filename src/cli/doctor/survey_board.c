#include "cli/doctor/survey_board.h"

#include "base/text.h"
#include "cli/standard_streams.h"

#include <math.h>

static json_t *survey_clocks(const ep_board_facts *board, ep_info *info)
{
    const ep_clock_facts *clocks = &board->clocks;
    if (!clocks->devfreq[0]) {
        show_wrapped("  clocks       ", "no GPU in %s/class/devfreq", board->sysfs_root);
        return json_null();
    }
    char steps[512] = "";
    json_t *offered = json_array();
    for (int i = 0; i < clocks->step_count; i++) {
        ep_append(steps, sizeof steps, " %d", clocks->steps_mhz[i]);
        json_array_append_new(offered, json_integer(clocks->steps_mhz[i]));
    }
    info->governor = clocks->governor;
    info->lowest_mhz = info->highest_mhz = clocks->current_mhz;
    show_wrapped("  clocks       ", "%s: %d MHz, within %d to %d, governor %s", clocks->devfreq,
                 clocks->current_mhz, clocks->min_mhz, clocks->max_mhz, clocks->governor);
    show_wrapped("               ", "it offers%s MHz; %s", steps, clocks->governors);
    if (clocks->pending_record.text[0])
        show_wrapped("               ", "changed by a run that has not restored them yet: %s",
                     clocks->pending_record.text);
    return json_pack("{s:o, s:i, s:i, s:o, s:o}", "devfreq", json_text(clocks->devfreq), "min_mhz",
                     clocks->min_mhz, "max_mhz", clocks->max_mhz, "available_mhz", offered,
                     "available_governors", json_text(clocks->governors));
}

static json_t *survey_zones(const ep_board_facts *board, ep_info *info)
{
    json_t *zones = json_array();
    if (board->zone_count == 0)
        show_wrapped("  temperature  ", "unknown: no GPU zone in %s/class/thermal",
                     board->sysfs_root);
    for (int i = 0; i < board->zone_count; i++) {
        const ep_zone_facts *zone = &board->zones[i];
        if (isnan(zone->celsius))
            show_wrapped("  temperature  ", "%s: unknown", zone->type);
        else
            show_wrapped("  temperature  ", "%s: %.1f C", zone->type, zone->celsius);
        info->peak_celsius = fmax(info->peak_celsius, zone->celsius);
        json_array_append_new(zones, json_pack("{s:o, s:o}", "zone", json_text(zone->type),
                                               "celsius", json_measure(zone->celsius)));
    }
    if (board->is_throttling)
        show("               the kernel is throttling the GPU");
    return zones;
}

static json_t *survey_binaries(const ep_board_facts *board)
{
    json_t *folders = json_array();
    for (int i = 0; i < board->folder_count; i++) {
        const ep_folder_facts *folder = &board->folders[i];
        show_wrapped("  binaries     ", "%d, and %d tuning results, in %s", folder->binaries,
                     folder->tunings, folder->path.text);
        json_array_append_new(folders,
                              json_pack("{s:o, s:i, s:i}", "folder", json_text(folder->path.text),
                                        "binaries", folder->binaries, "tunings", folder->tunings));
    }
    return folders;
}

void survey_board(const ep_board_facts *board, ep_info *info, json_t *findings)
{
    info->memory_bytes = board->spare_bytes;
    show("Board");
    json_object_set_new(findings, "clocks", survey_clocks(board, info));
    json_object_set_new(findings, "temperatures", survey_zones(board, info));
    show("  memory       %.0f MiB can be spared", (double)board->spare_bytes / EP_MIB);
    show_wrapped("  lock         ", "%s: %s", board->lock_path, board->lock_state);
    json_object_set_new(findings, "lock", json_text(board->lock_state));
    json_object_set_new(findings, "binaries", survey_binaries(board));
}
