#include "pipeline/params.h"

#include "base/threads.h"
#include "board/clocks.h"

#include <math.h>
#include <string.h>

enum {
    MAX_THREADS = 1024,
    /* ep_params as first released. Callers built since then can only have more. */
    FIRST_PARAMS_SIZE = offsetof(ep_params, user) + sizeof(void *),
};

const char *ep_version(void)
{
    return EP_VERSION;
}

/* A new field in the struct's last padding must default to 0, as older callers leave it. */
void ep_params_init_sized(ep_params *params, size_t size)
{
    const ep_params defaults = {.struct_size = size,
                                .gain = 1,
                                .threshold = EP_NO_THRESHOLD,
                                .device_index = -1,
                                .build_timeout = 120,
                                .lock_timeout = 60,
                                .batch = 16,
                                .max_celsius = 80,
                                .cool_timeout = 600,
                                .canny_low = EP_NO_THRESHOLD,
                                .canny_high = EP_NO_THRESHOLD};
    memset(params, 0, size);
    memcpy(params, &defaults, EP_MIN(size, sizeof defaults));
}

static const char *find_fault(const ep_params *params)
{
    if ((unsigned)params->device > EP_DEVICE_CPU || params->device_index < -1)
        return "unknown device";
    if (params->threads < 0 || params->threads > MAX_THREADS)
        return "threads must be from 1 to 1024";
    if (params->max_frames < 0 || params->batch < 1)
        return "batch and max_frames must be positive";
    if (isnan(params->build_timeout) || isnan(params->lock_timeout) ||
        isnan(params->cool_timeout) || isnan(params->max_celsius))
        return "timeouts and the temperature must be numbers";
    if (params->min_mhz < 0 || params->max_mhz < 0)
        return "frequencies must be positive";
    if (params->max_mhz && params->min_mhz > params->max_mhz)
        return "the minimum frequency is above the maximum";
    if (params->no_lock && ep_wants_clocks(params))
        return "clocks are only changed while holding the lock, so it cannot be turned off";
    return NULL;
}

ep_status ep_params_read(const ep_params *given, ep_params *params, ep_error *error)
{
    ep_params_init(params);
    if (given && (given->struct_size < FIRST_PARAMS_SIZE || given->struct_size > sizeof *params))
        return ep_fail(error, EP_ERROR_ARGUMENT,
                       "the parameters are not from ep_params_init(), or need a newer library");
    if (given)
        memcpy(params, given, given->struct_size);
    return EP_OK;
}

ep_status ep_params_resolve(const ep_params *given, ep_params *params, ep_plan *plan,
                            ep_error *error)
{
    EP_TRY(ep_params_read(given, params, error));
    const char *fault = find_fault(params);
    if (fault)
        return ep_fail(error, EP_ERROR_ARGUMENT, "%s", fault);
    if (!params->threads)
        params->threads = EP_MIN(ep_usable_cores(), MAX_THREADS);
    if (!params->sysfs_root)
        params->sysfs_root = "/sys";
    return ep_plan_make(params, plan, error);
}

ep_status ep_params_check(const ep_params *params, ep_error *error)
{
    ep_params resolved;
    ep_plan plan;
    return ep_params_resolve(params, &resolved, &plan, error);
}
