#include "cli/commands.h"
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

outcome precompile_command(const options *options)
{
    return process_with_opencl(options, save_kernels);
}
