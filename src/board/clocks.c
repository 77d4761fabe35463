#include "board/clocks.h"

#include "base/atomic_file.h"
#include "base/text.h"
#include "board/clock_limits.h"

#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

bool ep_wants_clocks(const ep_params *params)
{
    return params->governor || params->min_mhz || params->max_mhz;
}

/* 0 MHz gives 0 Hz. */
static ep_status find_frequency(const ep_devfreq *gpu, int mhz, long long *hertz, ep_error *error)
{
    char offered[512] = "";
    *hertz = 0;
    for (int i = 0; i < gpu->frequency_count; i++) {
        if (ep_to_mhz(gpu->frequencies[i]) == mhz)
            *hertz = gpu->frequencies[i];
        ep_append(offered, sizeof offered, " %d", ep_to_mhz(gpu->frequencies[i]));
    }
    if (mhz && !*hertz)
        return ep_fail(error, EP_ERROR_CLOCK, "the GPU %s has no %d MHz step; it offers%s",
                       gpu->name, mhz, *offered ? offered : " none");
    return EP_OK;
}

static ep_status refuse_governor(const ep_devfreq *gpu, const char *governor, ep_error *error)
{
    ep_describe(error, EP_ERROR_CLOCK, "the GPU %s has no governor \"%s\"; it offers %s", gpu->name,
                governor, gpu->governors);
    if (error && strcmp(governor, "performance") == 0 && gpu->frequency_count > 0)
        ep_append(error->message, sizeof error->message,
                  "; a minimum of %d MHz (--min-freq) has the same effect",
                  ep_to_mhz(ep_devfreq_loosest(gpu, EP_MAX_FREQ)));
    return EP_ERROR_CLOCK;
}

static ep_status read_request(const ep_devfreq *gpu, const ep_params *params, ep_clocks *asked,
                              ep_error *error)
{
    *asked = (ep_clocks){0};
    if (!gpu->name[0])
        return ep_fail(error, EP_ERROR_CLOCK, "cannot set clocks: no GPU in %s/class/devfreq",
                       params->sysfs_root);
    if (params->governor) {
        if (!params->governor[0] || strlen(params->governor) >= sizeof asked->governor)
            return refuse_governor(gpu, params->governor, error);
        snprintf(asked->governor, sizeof asked->governor, "%s", params->governor);
    }
    EP_TRY(find_frequency(gpu, params->min_mhz, &asked->limits[EP_MIN_FREQ], error));
    return find_frequency(gpu, params->max_mhz, &asked->limits[EP_MAX_FREQ], error);
}

ep_status ep_clocks_check(const ep_devfreq *gpu, const ep_params *params, ep_error *error)
{
    ep_clocks asked;
    EP_TRY(read_request(gpu, params, &asked, error));
    return ep_devfreq_check_access(gpu, &asked, error);
}

static ep_status save_record(ep_clock_change *change, ep_error *error)
{
    ep_atomic_file file;
    ep_status status = ep_atomic_open(&file, change->record_path.text, 0644, error);
    if (status == EP_OK) {
        /*
         * The record must be readable whatever the umask, since the next run may be another user's.
         */
        fchmod(file.lock, 0644);
        ep_clock_record_write(file.stream, &change->record);
        status = ep_atomic_commit(&file, error);
    }
    if (status == EP_OK) {
        ep_lock_drop(&change->record_lock);
        ep_lock_hold(&change->record_lock, file.lock);
        file.lock = -1;
    }
    ep_atomic_close(&file);
    return status;
}

/* The folder is locked meanwhile, so that runs with different lock files cannot both make one. */
static ep_status create_record(ep_clock_change *change, ep_error *error)
{
    const char *path = change->record_path.text;
    const ep_path folder = ep_path_parent(path);
    EP_TRY(ep_make_folders(folder.text, 0755, error));
    ep_atomic_sweep(folder.text);
    const int claim = open(folder.text, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (claim < 0)
        return ep_fail_io(error, "open", folder.text);
    const ep_status status =
        flock(claim, LOCK_EX | LOCK_NB) == 0 && access(path, F_OK) != 0
            ? save_record(change, error)
            : ep_fail(error, EP_ERROR_CLOCK,
                      "cannot set clocks: %s belongs to another run that has changed them; remove "
                      "it if that run is gone",
                      path);
    ep_unlock_and_close(claim);
    return status;
}

static ep_status change_governor(ep_clock_change *change, const char *governor, ep_error *error)
{
    const ep_devfreq *gpu = change->gpu;
    ep_clocks original = change->record.clocks;
    ep_devfreq_governor(gpu, original.governor);
    if (!original.governor[0])
        return ep_fail(error, EP_ERROR_CLOCK, "cannot read the governor of %s", gpu->name);
    if (strcmp(original.governor, "userspace") == 0 && strcmp(governor, "userspace") != 0)
        EP_TRY(ep_devfreq_read_pinned(gpu, &original.pinned, error));
    change->record.clocks = original;
    EP_TRY(save_record(change, error));

    /* Only loaded governors are listed, and writing the name of another one loads it. */
    const ep_status status = ep_devfreq_set_governor(gpu, governor, error);
    return ep_devfreq_offers_governor(gpu, governor) ? status
                                                     : refuse_governor(gpu, governor, error);
}

/* Records the user's value of a limit that is about to be written. */
static ep_status save_estimate(ep_clock_change *change, ep_limit limit, ep_limit_estimate estimate,
                               ep_error *error)
{
    ep_clock_record *record = &change->record;
    long long *original = &record->clocks.limits[limit];
    ep_clocks written = {0};
    written.limits[limit] = estimate.hertz;
    EP_TRY(ep_devfreq_check_access(change->gpu, &written, error));

    *original = estimate.hertz;
    if (!estimate.cap && ep_devfreq_is_limiting(change->gpu, limit, estimate.hertz)) {
        record->is_unconfirmed[limit] = true;
        EP_TRY(save_record(change, error));
        EP_TRY(ep_limit_confirm(change->gpu, change->thermal, limit, original, error));
        record->is_unconfirmed[limit] = false;
        if (*original != estimate.hertz)
            estimate.cap = estimate.hertz;
    }
    if (estimate.cap)
        ep_log(&change->hooks, EP_LOG_WARNING,
               "the GPU's earlier %s cannot be known, because another limit of %d MHz hides it; "
               "it will be set to %d MHz afterwards",
               ep_limit_file(limit), ep_to_mhz(estimate.cap), ep_to_mhz(*original));
    return save_record(change, error);
}

static ep_status save_limit(ep_clock_change *change, ep_limit limit, ep_error *error)
{
    ep_limit_estimate estimate;
    EP_TRY(ep_limit_watch(change->gpu, change->thermal, limit, &change->hooks, &estimate, error));
    return save_estimate(change, limit, estimate, error);
}

/*
 * A maximum below the new minimum is raised only if the user set it. If it is a thermal cap,
 * writing max_freq would not move it.
 */
static ep_status change_minimum(ep_clock_change *change, ep_clocks wanted, ep_error *error)
{
    const long long min = wanted.limits[EP_MIN_FREQ];
    if (ep_devfreq_limit(change->gpu, EP_MAX_FREQ) < min) {
        ep_limit_estimate max;
        EP_TRY(
            ep_limit_watch(change->gpu, change->thermal, EP_MAX_FREQ, &change->hooks, &max, error));
        if (max.hertz < min) {
            EP_TRY(save_estimate(change, EP_MAX_FREQ, max, error));
            wanted.limits[EP_MAX_FREQ] = EP_MAX(min, change->record.clocks.limits[EP_MAX_FREQ]);
        }
    }
    EP_TRY(save_limit(change, EP_MIN_FREQ, error));
    return ep_devfreq_set(change->gpu, &wanted, error);
}

/*
 * Newer kernels let the maximum win over a higher minimum. On older ones, which do not, the minimum
 * is lowered too.
 */
static ep_status change_maximum(ep_clock_change *change, ep_clocks wanted, ep_error *error)
{
    const long long max = wanted.limits[EP_MAX_FREQ];
    EP_TRY(save_limit(change, EP_MAX_FREQ, error));
    if (!wanted.limits[EP_MIN_FREQ]) {
        const ep_status status = ep_devfreq_set(change->gpu, &wanted, error);
        if (ep_to_mhz(ep_devfreq_limit(change->gpu, EP_MIN_FREQ)) <= ep_to_mhz(max))
            return status;
        wanted.limits[EP_MIN_FREQ] = max;
    }
    EP_TRY(save_limit(change, EP_MIN_FREQ, error));
    return ep_devfreq_set(change->gpu, &wanted, error);
}

static ep_status apply(ep_clock_change *change, const ep_clocks *asked, ep_error *error)
{
    const ep_clocks limits = {.limits = {asked->limits[EP_MIN_FREQ], asked->limits[EP_MAX_FREQ]}};
    EP_TRY(create_record(change, error));
    if (asked->governor[0])
        EP_TRY(change_governor(change, asked->governor, error));
    if (asked->limits[EP_MAX_FREQ])
        return change_maximum(change, limits, error);
    return asked->limits[EP_MIN_FREQ] ? change_minimum(change, limits, error) : EP_OK;
}

ep_status ep_clocks_change(const ep_devfreq *gpu, const ep_thermal *thermal,
                           const ep_params *params, ep_clock_change *change, ep_error *error)
{
    ep_clocks asked;
    ep_error cause;
    EP_TRY(read_request(gpu, params, &asked, error));
    *change = (ep_clock_change){.gpu = gpu,
                                .thermal = thermal,
                                .hooks = ep_hooks_of(params),
                                .record = ep_clock_record_of(gpu),
                                .record_path = ep_clock_record_path(params)};
    const ep_status status = apply(change, &asked, &cause);
    if (status == EP_ERROR_IO)
        return ep_fail(error, EP_ERROR_CLOCK,
                       "the clocks are not changed without a record to undo them: %s; run as root, "
                       "or name a state folder that you can write",
                       cause.message);
    return status == EP_OK ? EP_OK : ep_pass_on(error, &cause);
}

ep_status ep_clocks_restore(ep_clock_change *change, ep_error *error)
{
    if (!change->record_lock.is_held)
        return EP_OK;
    const ep_status status = ep_devfreq_set(change->gpu, &change->record.clocks, error);
    if (status == EP_OK)
        unlink(change->record_path.text);
    ep_lock_drop(&change->record_lock);
    return status;
}
