/*
 * Builds the kernels that the GPU is given, through the library itself. Each argument is a filter:
 * "BLUR SIGMA EDGES BORDER GAIN THRESHOLD CANNY [RANGE [SCORE]]" (as numbers; CANNY is both of its
 * thresholds), or "" for the default. After a leading "+", the variants that `tune` may choose
 * follow the untuned one. After each build it prints a line that describes it, so that whatever the
 * compiler printed before that line belongs to it.
 */
#include "inspect/tuning.h"
#include "pipeline/context.h"

#include <stdlib.h>

static void describe(const ep_context *context, bool is_default)
{
    const ep_filter *filter = ep_selection_only(&context->selection);
    const ep_cl_tuning *tuning = &((const ep_cl_filter *)filter)->tuning;
    fflush(stdout);
    fprintf(stderr, "\nBUILT %s tile=%d rows=%d radius=%d default=%d\n", tuning->variant->name,
            tuning->variant->tile_width, tuning->rows_per_item, filter->plan.radius, is_default);
}

static ep_status build(const ep_params *params, bool with_rivals, ep_context **context,
                       ep_error *error)
{
    EP_TRY(ep_open_unchecked(params, context, error));
    describe(*context, true);
    if (!with_rivals)
        return EP_OK;
    const ep_kernel_facts facts = ep_describe_kernels(*context);
    ep_tuning tuning = facts.untuned;
    for (int i = 0; i < facts.variant_count; i++) {
        tuning.variant = facts.variants[i];
        if (tuning.variant == facts.untuned.variant)
            continue;
        EP_TRY(ep_use_tuning(*context, &tuning, error));
        describe(*context, false);
    }
    return EP_OK;
}

static ep_params params_for(char *filter)
{
    ep_params params;
    ep_params_init(&params);
    params.device = EP_DEVICE_GPU;
    params.no_lock = true;
    params.cache_dir = ""; /* a cached binary would hide the compiler's output */
    params.build_timeout = EP_FOREVER;
    if (*filter) {
        params.blur = (int)strtol(filter, &filter, 10);
        params.sigma = strtod(filter, &filter);
        params.edges = (ep_edges)strtol(filter, &filter, 10);
        params.border = (ep_border)strtol(filter, &filter, 10);
        params.gain = strtod(filter, &filter);
        params.threshold = (int)strtol(filter, &filter, 10);
        params.canny_low = params.canny_high = strtod(filter, &filter);
        params.range = (ep_range)strtol(filter, &filter, 10);
        params.score = strtol(filter, NULL, 10) != 0;
    }
    return params;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const bool with_rivals = argv[i][0] == '+';
        const ep_params params = params_for(argv[i] + with_rivals);
        ep_context *context = NULL;
        ep_error error;
        const ep_status status = build(&params, with_rivals, &context, &error);
        ep_close(&context);
        if (status != EP_OK) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
    }
    return 0;
}
