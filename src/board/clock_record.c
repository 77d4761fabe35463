#include "board/clock_record.h"

#include "base/record.h"

enum {
    CLOCKS_FORMAT = 1
};

static const long long MAX_HERTZ = 100000000000;

ep_path ep_clock_record_path(const ep_params *params)
{
    return ep_path_of("%s/clocks", params->state_dir ? params->state_dir : "/run/edgepipe");
}

ep_clock_record ep_clock_record_of(const ep_devfreq *gpu, const ep_clocks *clocks)
{
    ep_clock_record record = {.clocks = *clocks};
    ep_read_text("/proc/sys/kernel/random/boot_id", record.boot_id, sizeof record.boot_id);
    snprintf(record.devfreq, sizeof record.devfreq, "%s", gpu->name);
    return record;
}

void ep_clock_record_write(FILE *file, const ep_clock_record *record)
{
    fprintf(file,
            "edgepipe-clocks %d\nboot_id %s\ndevfreq %s\ngovernor %s\nmin_freq %lld\n"
            "max_freq %lld\nset_freq %lld\n\n",
            CLOCKS_FORMAT, record->boot_id, record->devfreq, record->clocks.governor,
            record->clocks.min, record->clocks.max, record->clocks.pinned);
}

ep_status ep_clock_record_parse(const void *bytes, size_t size, ep_clock_record *record,
                                ep_error *error)
{
    ep_record fields;
    ep_clocks *clocks = &record->clocks;
    EP_TRY(ep_record_parse(bytes, size, "clocks", CLOCKS_FORMAT, &fields, error));
    if (!ep_record_text(&fields, "boot_id", record->boot_id, sizeof record->boot_id) ||
        !ep_record_text(&fields, "devfreq", record->devfreq, sizeof record->devfreq) ||
        !ep_record_text(&fields, "governor", clocks->governor, sizeof clocks->governor) ||
        !ep_record_integer(&fields, "set_freq", 0, MAX_HERTZ, &clocks->pinned) ||
        !ep_record_integer(&fields, "max_freq", 0, MAX_HERTZ, &clocks->max) ||
        !ep_record_integer(&fields, "min_freq", 0, clocks->max, &clocks->min))
        return ep_fail(error, EP_ERROR_IO, "it is damaged");
    return EP_OK;
}
