#include "cli/commands.h"
#include "cli/messages.h"
#include "cli/open_context.h"
#include "pipeline/internal.h"

static ep_status save_kernels(ep_context *context, const options *options, ep_error *error)
{
    const ep_opencl *opencl = ep_context_opencl(context);
    const char *folder = options->operands[0];
    ep_path saved;
    EP_TRY(ep_opencl_save_binary(opencl, folder, &saved, error));
    say(NORMAL, "saved %s for %s as %s", opencl->base.variant, opencl->base.name, saved.text);
    /* The tuning result chooses the variant, so the binary is only found where that is too. */
    if (opencl->is_tuned) {
        EP_TRY(ep_opencl_save_tuning(opencl, folder, &saved, error));
        say(NORMAL, "saved its tuning result as %s", saved.text);
    }
    return EP_OK;
}

outcome precompile_command(const options *given)
{
    /* A binary is only read back from the driver for a cache. Where there is none, DIR serves. */
    options options = *given;
    ep_cl_store store;
    ep_cl_store_init(&store, &options.params);
    if (!store.folders[EP_PLACE_CACHE].text[0])
        options.params.cache_dir = options.operands[0];
    return run_on_opencl(&options, EP_OPEN_CHECKED, save_kernels);
}
