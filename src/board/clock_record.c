#include "board/clock_record.h"

#include "base/record.h"

enum {
    CLOCKS_FORMAT = 2
};

static const long long MAX_HERTZ = 100000000000;

static const char *const UNCONFIRMED_KEYS[EP_LIMIT_COUNT] = {"min_unconfirmed", "max_unconfirmed"};

ep_path ep_clock_record_path(const ep_params *params)
{
    return ep_path_of("%s/clocks", params->state_dir ? params->state_dir : "/run/edgepipe");
}

ep_clock_record ep_clock_record_of(const ep_devfreq *gpu)
{
    ep_clock_record record = {0};
    ep_read_text("/proc/sys/kernel/random/boot_id", record.boot_id, sizeof record.boot_id);
    snprintf(record.devfreq, sizeof record.devfreq, "%s", gpu->name);
    return record;
}

void ep_clock_record_write(FILE *file, const ep_clock_record *record)
{
    const ep_clocks *clocks = &record->clocks;
    fprintf(file, "edgepipe-clocks %d\nboot_id %s\ndevfreq %s\ngovernor %s\n", CLOCKS_FORMAT,
            record->boot_id, record->devfreq, clocks->governor);
    for (ep_limit limit = 0; limit < EP_LIMIT_COUNT; limit++)
        fprintf(file, "%s %lld\n%s %d\n", ep_limit_file(limit), clocks->limits[limit],
                UNCONFIRMED_KEYS[limit], record->is_unconfirmed[limit]);
    fprintf(file, "set_freq %lld\n\n", clocks->pinned);
}

static bool parse_limit(const ep_record *fields, bool is_version_1, ep_limit limit,
                        ep_clock_record *record)
{
    long long *hertz = &record->clocks.limits[limit], is_unconfirmed = 0;
    if (!ep_record_integer(fields, ep_limit_file(limit), 0, MAX_HERTZ, hertz) ||
        (!is_version_1 &&
         !ep_record_integer(fields, UNCONFIRMED_KEYS[limit], 0, *hertz > 0, &is_unconfirmed)))
        return false;
    record->is_unconfirmed[limit] = is_unconfirmed;
    return true;
}

ep_status ep_clock_record_parse(const void *bytes, size_t size, ep_clock_record *record,
                                ep_error *error)
{
    ep_record fields;
    ep_clocks *clocks = &record->clocks;
    const bool is_version_1 = ep_record_parse(bytes, size, "clocks", 1, &fields, NULL) == EP_OK;
    if (!is_version_1)
        EP_TRY(ep_record_parse(bytes, size, "clocks", CLOCKS_FORMAT, &fields, error));
    if (!ep_record_text(&fields, "boot_id", record->boot_id, sizeof record->boot_id) ||
        !ep_record_text(&fields, "devfreq", record->devfreq, sizeof record->devfreq) ||
        !ep_record_text(&fields, "governor", clocks->governor, sizeof clocks->governor) ||
        !ep_record_integer(&fields, "set_freq", 0, MAX_HERTZ, &clocks->pinned) ||
        !parse_limit(&fields, is_version_1, EP_MIN_FREQ, record) ||
        !parse_limit(&fields, is_version_1, EP_MAX_FREQ, record))
        return ep_fail(error, EP_ERROR_IO, "it is damaged");
    return EP_OK;
}
