/*
 * Builds every variant that the GPU may be given, through the library itself, for the filter BLUR
 * SIGMA EDGES BORDER (as numbers). After each build it prints a line that describes it, so that
 * whatever the compiler printed before that line belongs to it.
 */
#include "pipeline/internal.h"

#include <stdlib.h>

static void describe(const ep_opencl *opencl, const ep_cl_variant *untuned)
{
    const ep_cl_tuning *tuning = &opencl->tuning;
    const ep_cl_variant *variant = tuning->variant;
    fflush(stdout);
    fprintf(stderr, "\nBUILT %s tile=%d rows=%d radius=%d default=%d\n", variant->name,
            variant->tile_width, tuning->rows_per_item, opencl->plan.radius, variant == untuned);
}

static ep_status build_all(const ep_params *params, ep_context **context, ep_error *error)
{
    EP_TRY(ep_open_as(params, EP_OPEN_UNCHECKED, context, error));
    const ep_opencl *opencl = ep_context_opencl(*context);
    const ep_cl_variant *untuned = opencl->tuning.variant;
    describe(opencl, untuned);
    ep_cl_tuning tuning = opencl->tuning;
    for (int i = 0; (tuning.variant = ep_cl_variant_at(i)); i++) {
        if (tuning.variant == untuned || !ep_cl_variant_serves(tuning.variant, &opencl->plan) ||
            !ep_cl_variant_suits(tuning.variant, &opencl->device))
            continue;
        EP_TRY(ep_context_tune(*context, &tuning, error));
        describe(opencl, untuned);
    }
    return EP_OK;
}

int main(int argc, char **argv)
{
    ep_params params;
    ep_params_init(&params);
    params.device = EP_DEVICE_GPU;
    params.no_lock = true;
    params.cache_dir = ""; /* a cached binary would hide the compiler's output */
    params.build_timeout = EP_FOREVER;
    if (argc == 5) {
        params.blur = (int)strtol(argv[1], NULL, 10);
        params.sigma = strtod(argv[2], NULL);
        params.edges = (ep_edges)strtol(argv[3], NULL, 10);
        params.border = (ep_border)strtol(argv[4], NULL, 10);
    }
    ep_context *context = NULL;
    ep_error error;
    const ep_status status = build_all(&params, &context, &error);
    if (status != EP_OK)
        fprintf(stderr, "%s\n", error.message);
    ep_close(&context);
    return status != EP_OK;
}
