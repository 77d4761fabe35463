#include "pipeline/params.h"

#include "base/threads.h"
#include "options/values.h"

const char *ep_version(void)
{
    return EP_VERSION;
}

ep_params ep_params_or_defaults(const ep_params *given)
{
    ep_params params;
    ep_params_init(&params);
    return given ? *given : params;
}

ep_status ep_params_resolve(const ep_params *given, ep_params *params, ep_plan *plan,
                            ep_error *error)
{
    *params = ep_params_or_defaults(given);
    EP_TRY(ep_params_check(params, error));
    if (!params->threads) {
        const int threads = ep_default_threads(params->sysfs_root);
        params->threads = EP_MIN(threads, EP_MAX_THREADS);
    }
    if (!params->sysfs_root)
        params->sysfs_root = "/sys";
    return ep_plan_make(params, plan, error);
}
