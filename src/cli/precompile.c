#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/open_context.h"
#include "inspect/tuning.h"

static ep_status save_kernels(ep_context *context, const options *options, ep_error *error)
{
    ep_info info;
    ep_get_info(context, &info);
    const char *folder = options->operands[0];
    ep_path saved;
    EP_TRY(ep_save_binary(context, folder, &saved, error));
    say(NORMAL, "saved %s for %s as %s", info.variant, info.device_name, saved.text);
    /* The tuning result chooses the variant, so the binary is only found where that is too. */
    if (info.is_tuned) {
        EP_TRY(ep_save_tuning(context, folder, &saved, error));
        say(NORMAL, "saved its tuning result as %s", saved.text);
    }
    return EP_OK;
}

outcome precompile_command(const options *given)
{
    /* A binary is only read back from the driver for a cache. Where there is none, DIR serves. */
    options options = *given;
    if (!ep_has_kernel_cache(&options.params))
        options.params.cache_dir = options.operands[0];
    return run_on_opencl(&options, ep_open, save_kernels);
}
